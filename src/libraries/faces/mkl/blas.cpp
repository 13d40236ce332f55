// oneapi::mkl::blas. Each function hands its arguments, in their order, to a builder.
#include <oneapi/mkl/blas.hpp>

#include "libraries/blas/blas.hpp"
#include "libraries/faces/mkl/call.hpp"

namespace sheaf::detail::libraries {
namespace {

class MklBlasCall {
 public:
  MklBlasCall(const char* name, Routine routine, bool is_row_major) : call{routine, is_row_major}, name_(name) {}

  template <class Option, class Given>
  void set(Option& field, Given given, const char* name) const {
    mkl_call("blas", name_, [&] {
      if constexpr (std::is_same_v<Option, Transpose> || std::is_same_v<Option, Triangle>) {
        field = option_of(given, name);
      } else {
        // oneMKL numbers sides and diagonals as the libraries do.
        require_option(given == Given{0} || given == Given{1}, name);
        field = static_cast<Option>(given);
      }
    });
  }

  void set(Operand& field, const mkl::detail::memory& given, Index step, Index stride = 0) {
    field = {given.address, step, stride, given.capacity, given.type};
    uses_.at(use_count_++) = {&field, &given};
  }

  void set_list(Operand& field, const mkl::detail::memory& given, Index step, Index first) {
    set(field, given, step);
    field.is_list = true;
    if (field.data != nullptr) field.data = static_cast<void**>(field.data) + first;
  }

  [[gnu::noinline]] sycl::event run(const sycl::queue& queue, const mkl::detail::extra& extra,
                                    mkl::detail::event_list after) {
    return mkl_call("blas", name_, [&] {
      MklDestination destination(queue, extra.after, after);
      finish(queue, extra);
      if (has_buffers()) check(call);
      for (std::size_t i = 0; i < use_count_; ++i) {
        if (uses_[i].given->require != nullptr) uses_[i].field->data = destination.address_of(*uses_[i].given);
      }
      libraries::run(destination, call);
      return destination.finish();
    });
  }

  // Settles what the arguments leave open.
  void finish(const sycl::queue& queue, const mkl::detail::extra& extra) {
    for (std::size_t i = 0; i < use_count_; ++i) {
      if (!uses_[i].given->has_type) uses_[i].field->type = call.c.type;
    }
    for (scalar* factor : {&call.alpha, &call.beta}) {
      if (!factor->is_indirect || factor->address == nullptr) continue;
      const bool is_usm = sycl::get_pointer_type(factor->address, queue.get_context()) != sycl::usm::alloc::unknown;
      if (!is_usm) *factor = read_scalar(factor->address, factor->type);
    }
    call.first_index = extra.base == mkl::index_base::one ? 1 : 0;
    const auto allows = [&](mkl::blas::compute_mode mode) { return (extra.mode | mode) == extra.mode; };
    if (allows(mkl::blas::compute_mode::float_to_bf16)) call.precision = Precision::bfloat16_factors;
    if (allows(mkl::blas::compute_mode::float_to_tf32)) call.precision = Precision::tf32_factors;
  }

  BlasCall call;

 private:
  struct Use {
    Operand* field;
    const mkl::detail::memory* given;
  };

  bool has_buffers() const {
    return std::any_of(uses_.begin(), uses_.begin() + use_count_, [](const Use& use) { return use.given->require; });
  }

  const char* name_;
  std::array<Use, 3> uses_{};
  std::size_t use_count_ = 0;
};

// The arrays with an entry for each group, which the host reads now.
template <class T>
const T& of_group(const T* values, Index group, const char* name) {
  require_pointer(name, values);
  return values[group];
}

scalar of_group(const mkl::detail::memory& values, Index group, const char* name) {
  if (values.require != nullptr) throw Error(Error::Kind::unsupported, std::string(name) + " cannot be a buffer");
  require_pointer(name, values.address);
  return read_scalar(static_cast<const char*>(values.address) + group * size_of(values.type), values.type);
}

struct MklGroups {
  // `describe` gives the builder the arguments of a group, whose pointers start at `first`.
  template <class Describe>
  sycl::event run(Describe describe) const {
    return run(&describe, [](const void* erased, MklBlasCall& made, Index group, Index first) {
      (*static_cast<const Describe*>(erased))(made, group, first);
    });
  }

  [[gnu::noinline]] sycl::event run(const void* erased,
                                    void (*describe)(const void*, MklBlasCall&, Index, Index)) const {
    return mkl_call("blas", name, [&] {
      require_at_least("group_count", count, 0);
      MklDestination destination(queue, extra.after, after);
      for (const bool only_checks : {true, false}) {
        for (Index group = 0, first = 0; group < count; ++group) {
          MklBlasCall made(name, routine, is_row_major);
          describe(erased, made, group, first);
          made.call.batch = of_group(sizes, group, "group_size");
          made.finish(queue, extra);
          if (only_checks) {
            check(made.call);
          } else {
            libraries::run(destination, made.call);
          }
          first += made.call.batch;
        }
      }
      return destination.finish();
    });
  }

  const char* name;
  Routine routine;
  bool is_row_major;
  const sycl::queue& queue;
  Index count;
  const Index* sizes;
  const mkl::detail::extra& extra;
  mkl::detail::event_list after;
};

}  // namespace
}  // namespace sheaf::detail::libraries

#define SHEAF_MKL_NOTHING(name)
#define SHEAF_MKL_ITS_STRIDE(name) , stride_##name
#define SHEAF_MKL_SET_OPTION(T, name) made.set(made.call.name, name, #name);
#define SHEAF_MKL_SET_SIZE(T, name) made.call.name = name;
#define SHEAF_MKL_SET_SCALAR SHEAF_MKL_SET_SIZE
#define SHEAF_MKL_SET_REAL SHEAF_MKL_SET_SIZE
#define SHEAF_MKL_SET_MATRIX(T, slot, name, ...) made.set(made.call.slot, name, step_##name T(name));
#define SHEAF_MKL_SET_VECTOR SHEAF_MKL_SET_MATRIX

#define SHEAF_MKL_PICK_OPTION(T, name) made.set(made.call.name, lib::of_group(name, group, #name), #name);
#define SHEAF_MKL_PICK_SIZE(T, name) made.call.name = lib::of_group(name, group, #name);
#define SHEAF_MKL_PICK_SCALAR SHEAF_MKL_PICK_SIZE
#define SHEAF_MKL_PICK_REAL SHEAF_MKL_PICK_SIZE
#define SHEAF_MKL_PICK_MATRIX(T, slot, name, ...) \
  made.set_list(made.call.slot, name, lib::of_group(step_##name, group, "ld" #name), first);
#define SHEAF_MKL_PICK_VECTOR(T, slot, name, ...) \
  made.set_list(made.call.slot, name, lib::of_group(step_##name, group, "inc" #name), first);

#define SHEAF_MKL_REST const mkl::detail::extra &extra, mkl::detail::event_list after
#define SHEAF_MKL_DEFINE_AS(name, routine, signature)                                                                  \
  sycl::event name(SHEAF_MKL_SINGLE(signature), SHEAF_MKL_REST) {                                                      \
    lib::MklBlasCall made(#name, lib::Routine::routine, is_row_major);                                                 \
    SHEAF_BLAS_##signature(SHEAF_MKL_SET, SHEAF_MKL_NOTHING) return made.run(queue, extra, after);                     \
  }                                                                                                                    \
  sycl::event name##_batch(SHEAF_MKL_STRIDED(signature), SHEAF_MKL_REST) {                                             \
    lib::MklBlasCall made(#name "_batch", lib::Routine::routine, is_row_major);                                        \
    made.call.batch = batch_size;                                                                                      \
    SHEAF_BLAS_##signature(SHEAF_MKL_SET, SHEAF_MKL_ITS_STRIDE) return made.run(queue, extra, after);                  \
  }                                                                                                                    \
  sycl::event name##_batch(SHEAF_MKL_GROUPED(signature), SHEAF_MKL_REST) {                                             \
    const lib::MklGroups groups{                                                                                       \
        #name "_batch", lib::Routine::routine, is_row_major, queue, group_count, group_size, extra, after};            \
    return groups.run(                                                                                                 \
        [&](lib::MklBlasCall& made, lib::Index group, lib::Index first) { SHEAF_BLAS_##signature(SHEAF_MKL_PICK, ) }); \
  }
#define SHEAF_MKL_DEFINE(name, signature) SHEAF_MKL_DEFINE_AS(name, name, signature)
#define SHEAF_MKL_DEFINE_REDUCTION_AS(name, routine, signature)                                          \
  sycl::event name(SHEAF_MKL_SINGLE(signature), const mkl::detail::data<true>& result, SHEAF_MKL_REST) { \
    lib::MklBlasCall made(#name, lib::Routine::routine, is_row_major);                                   \
    made.set(made.call.c, result, 1);                                                                    \
    SHEAF_BLAS_##signature(SHEAF_MKL_SET, SHEAF_MKL_NOTHING) return made.run(queue, extra, after);       \
  }
#define SHEAF_MKL_DEFINE_REDUCTION(name, signature) SHEAF_MKL_DEFINE_REDUCTION_AS(name, name, signature)
#define SHEAF_MKL_DEFINE_ALL                        \
  SHEAF_BLAS_UPDATES(SHEAF_MKL_DEFINE)              \
  SHEAF_MKL_RENAMED_UPDATES(SHEAF_MKL_DEFINE_AS)    \
  SHEAF_BLAS_REDUCTIONS(SHEAF_MKL_DEFINE_REDUCTION) \
  SHEAF_MKL_DEFINE_REDUCTION_AS(dotu, dot, dot)

namespace oneapi::mkl::blas {

namespace lib = sheaf::detail::libraries;

inline namespace column_major {
constexpr bool is_row_major = false;
SHEAF_MKL_DEFINE_ALL
}  // namespace column_major

namespace row_major {
constexpr bool is_row_major = true;
SHEAF_MKL_DEFINE_ALL
}  // namespace row_major

}  // namespace oneapi::mkl::blas
