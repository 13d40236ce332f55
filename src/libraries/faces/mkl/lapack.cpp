// oneapi::mkl::lapack. The scratchpad holds what the libraries' calls have and oneMKL's lack: lists of the matrices,
// pivots of 32 bits, and each matrix's `info`.
#include <oneapi/mkl/lapack.hpp>

#include "libraries/faces/mkl/call.hpp"
#include "libraries/lapack/conversions.hpp"

namespace sheaf::detail::libraries {
namespace {

using mkl::detail::memory;

Index scratchpad_bytes(Index pivots, Index batch) {
  const Index each = checked_sum(checked_product(pivots + 1, sizeof(std::int32_t)), 2 * sizeof(void*));
  return checked_sum(checked_product(each, batch), alignof(void*));
}

void throw_failures(const std::string& function, const std::vector<std::int32_t>& infos, bool is_batch) {
  std::vector<Index> places;
  std::vector<std::exception_ptr> errors;
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (infos[i] == 0) continue;
    const mkl::lapack::computation_error error(
        function + ": the matrix is singular, is not positive definite, or did not converge; info is " +
            std::to_string(infos[i]),
        infos[i]);
    if (!is_batch) throw mkl::lapack::computation_error(error);
    places.push_back(static_cast<Index>(i));
    errors.push_back(std::make_exception_ptr(error));
  }
  if (places.empty()) return;
  const std::string message = function + ": it failed for " + std::to_string(places.size()) +
                              " matrices, of which the first is number " + std::to_string(places[0]);
  throw mkl::lapack::batch_error(message, std::move(places), std::move(errors));
}

// One call of oneMKL's, which is one of the libraries' for each group.
class MklLapackCall {
 public:
  MklLapackCall(const char* name, const sycl::queue& queue, mkl::detail::event_list after)
      : function_(std::string("oneapi::mkl::lapack::") + name), destination_(queue, after) {}

  Operand operand(const memory& given, Index step, Index stride = 0) {
    return {destination_.address_of(given), step, stride, given.capacity, given.type};
  }

  // Those of a list that belong to the group which is to be added next.
  Operand list(const memory& given, Index step) const {
    void* first = given.address != nullptr ? static_cast<void**>(given.address) + matrices_ : nullptr;
    return {.data = first, .step = step, .type = given.type, .is_list = true};
  }

  void* values(const memory& given, const char* name, element type, Index count) {
    const Operand all = operand(given, 1);
    check_vector(all, name, type, count, 1);
    return all.data;
  }

  void add(const LapackCall& call, const Operand& pivots = {}) {
    groups_.push_back({call, pivots});
    matrices_ = checked_sum(matrices_, std::max<Index>(call.batch, 0));
  }

  const std::string& function() const { return function_; }

  sycl::event submit(const memory& scratchpad, Index size) {
    place_in(scratchpad, size);
    for (const auto& [call, pivots] : groups_) {
      check(destination_, call);
      if (has_pivots(call)) check_vector(pivots, "ipiv", element::i64, call.count(), call.batch);
    }
    for (auto& [call, pivots] : groups_) run_group(call, pivots);
    if (matrices_ != 0 && groups_[0].call.solver != Solver::getrs) report_failures();
    return destination_.finish();
  }

 private:
  struct Group {
    LapackCall call;
    Operand pivots;
  };

  static bool has_pivots(const LapackCall& call) { return call.solver <= Solver::getrs; }
  static Index pivots_of(const LapackCall& call) { return has_pivots(call) ? std::max<Index>(call.count(), 0) : 0; }

  static void check_vector(const Operand& given, const char* name, element type, Index count, Index batch) {
    if (count <= 0) return;
    check_operand(given, {name, count, 1, true, true}, batch);
    if (batch == 0 || given.type == type) return;
    throw Error(Error::Kind::invalid_value, std::string(name) + " must be of type " + name_of(type));
  }

  void place_in(const memory& scratchpad, Index size) {
    Index bytes = 0;
    for (const auto& [call, pivots] : groups_) {
      bytes = checked_sum(bytes, scratchpad_bytes(pivots_of(call), std::max<Index>(call.batch, 0)));
    }
    if (groups_.empty()) return;
    void* start = destination_.address_of(scratchpad);
    require_pointer("scratchpad", start);
    const Index needed = divide_up(bytes, size_of(scratchpad.type));
    if (std::min(size, scratchpad.capacity) < needed) {
      throw mkl::lapack::invalid_argument(function_ + ": scratchpad_size is " + std::to_string(size) +
                                              ", but must be at least " + std::to_string(needed),
                                          needed);
    }
    auto room = static_cast<std::size_t>(bytes);
    lists_ = static_cast<void**>(std::align(alignof(void*), 0, start, room));
    infos_ = reinterpret_cast<std::int32_t*>(lists_ + 2 * matrices_);
    std::int32_t *info = infos_, *pivots = infos_ + matrices_;
    for (Group& group : groups_) {
      const Index batch = std::max<Index>(group.call.batch, 0);
      group.call.info = std::exchange(info, info + batch);
      group.call.pivots = std::exchange(pivots, pivots + batch * pivots_of(group.call));
    }
  }

  void run_group(LapackCall call, const Operand& pivots) {
    if (call.batch == 0) return;
    if (call.solver == Solver::getrs && call.n != 0) read_pivots(destination_, call, pivots);
    const bool needs_lists = call.solver == Solver::gels && destination_.is_nvidia();
    if (!call.a.is_list && (needs_lists || prefers_lists(destination_, call))) {
      make_list(destination_, call.a, call.batch, lists_);
      if (call.solver != Solver::getrf) make_list(destination_, call.b, call.batch, lists_ + call.batch);
    }
    run(destination_, call);
    if (call.solver == Solver::getrf && call.count() != 0) write_pivots(destination_, call, pivots);
  }

  void report_failures() {
    const auto infos = std::make_shared<std::vector<std::int32_t>>(matrices_);
    destination_.submit([&](sycl::handler& group) { group.copy(infos_, infos->data(), infos->size()); });
    destination_.submit([&](sycl::handler& group) {
      group.host_task(
          [infos, function = function_] { throw_failures(function, *infos, function.ends_with("_batch")); });
    });
  }

  std::string function_;
  MklDestination destination_;
  std::vector<Group> groups_;
  Index matrices_ = 0;
  void** lists_ = nullptr;
  std::int32_t* infos_ = nullptr;
};

// What follows a routine's own arguments.
struct Tail {
  const memory& scratchpad;
  Index size;
  mkl::detail::event_list after;
};

template <class Describe>
sycl::event lapack_call(const char* name, const sycl::queue& queue, const Tail& tail, Describe describe) {
  MklLapackCall call(name, queue, tail.after);
  try {
    describe(call);
    return call.submit(tail.scratchpad, tail.size);
  } catch (const Error& error) {
    if (error.kind > Error::Kind::invalid_option) throw_as_mkl("lapack", name, error);
    throw mkl::lapack::invalid_argument(call.function() + ": " + error.what());
  }
}

void check_groups(Index count, std::initializer_list<const void*> arrays) {
  require_at_least("group_count", count, 0);
  if (count == 0) return;
  for (const void* array : arrays) require_pointer("an array with a value for each group", array);
}

Vectors vectors_of(mkl::jobsvd u, mkl::jobsvd vt) {
  using enum mkl::jobsvd;
  require_option(u >= novec && u <= somevec, "jobu");
  require_option(vt >= novec && vt <= somevec, "jobvt");
  if (u == vectorsina || vt == vectorsina || (u == novec) != (vt == novec)) {
    throw Error(Error::Kind::unsupported, "jobu and jobvt must both be novec, or each be somevec or vectors");
  }
  if (u == novec) return Vectors::none;
  return u == somevec ? Vectors::thin : Vectors::all;
}

void require_tall(Index m, Index n) {
  if (m >= 0 && m < n) throw Error(Error::Kind::unsupported, "m must be at least n");
}

sycl::event lu(const char* name, sycl::queue& queue, Index m, Index n, const memory& a, Index lda, Index stride_a,
               const memory& ipiv, Index stride_ipiv, Index batch, const Tail& tail) {
  return lapack_call(name, queue, tail, [&](MklLapackCall& call) {
    call.add({.solver = Solver::getrf, .m = m, .n = n, .batch = batch, .a = call.operand(a, lda, stride_a)},
             call.operand(ipiv, 1, stride_ipiv));
  });
}

sycl::event solve_lu(const char* name, sycl::queue& queue, mkl::transpose trans, Index n, Index nrhs, const memory& a,
                     Index lda, Index stride_a, const memory& ipiv, Index stride_ipiv, const memory& b, Index ldb,
                     Index stride_b, Index batch, const Tail& tail) {
  return lapack_call(name, queue, tail, [&](MklLapackCall& call) {
    call.add({.solver = Solver::getrs,
              .trans = option_of(trans, "trans"),
              .n = n,
              .k = nrhs,
              .batch = batch,
              .a = call.operand(a, lda, stride_a),
              .b = call.operand(b, ldb, stride_b)},
             call.operand(ipiv, 1, stride_ipiv));
  });
}

sycl::event cholesky(const char* name, sycl::queue& queue, mkl::uplo uplo, Index n, const memory& a, Index lda,
                     Index stride_a, Index batch, const Tail& tail) {
  return lapack_call(name, queue, tail, [&](MklLapackCall& call) {
    call.add({.solver = Solver::potrf,
              .uplo = option_of(uplo, "uplo"),
              .n = n,
              .batch = batch,
              .a = call.operand(a, lda, stride_a)});
  });
}

sycl::event form_q(const char* name, sycl::queue& queue, Index m, Index n, Index k, const memory& a, Index lda,
                   const memory& tau, const Tail& tail) {
  return lapack_call(name, queue, tail, [&](MklLapackCall& call) {
    call.add({.solver = Solver::orgqr,
              .m = m,
              .n = n,
              .k = k,
              .a = call.operand(a, lda),
              .values = call.values(tau, "tau", a.type, k)});
  });
}

sycl::event eigenvalues(const char* name, sycl::queue& queue, mkl::job jobz, mkl::uplo uplo, Index n, const memory& a,
                        Index lda, const memory& w, const Tail& tail) {
  return lapack_call(name, queue, tail, [&](MklLapackCall& call) {
    require_option(jobz == mkl::job::novec || jobz == mkl::job::vec, "jobz");
    call.add({.solver = Solver::syevd,
              .uplo = option_of(uplo, "uplo"),
              .vectors = jobz == mkl::job::vec ? Vectors::all : Vectors::none,
              .n = n,
              .a = call.operand(a, lda),
              .values = call.values(w, "w", real_of(a.type), n)});
  });
}

}  // namespace
}  // namespace sheaf::detail::libraries

namespace oneapi::mkl::lapack {

using namespace sheaf::detail::libraries;
using detail::input, detail::inputs, detail::output, detail::outputs, detail::sizes;

Index detail::scratchpad_size(std::size_t element_bytes, Index pivots, Index batch) {
  return scratchpad_size(element_bytes, &pivots, 1, &batch);
}

Index detail::scratchpad_size(std::size_t element_bytes, sizes n, Index group_count, sizes group_sizes) {
  return mkl_call("lapack", "scratchpad_size", [&] {
    check_groups(group_count, {n, group_sizes});
    Index bytes = 0;
    for (Index group = 0; group < group_count; ++group) {
      require_at_least("n", n[group], 0);
      require_at_least("the size of the batch", group_sizes[group], 0);
      bytes = checked_sum(bytes, scratchpad_bytes(n[group], group_sizes[group]));
    }
    return divide_up(bytes, static_cast<Index>(element_bytes));
  });
}

#define SHEAF_ROUTINE(name, ...) \
  sycl::event name(sycl::queue& queue, __VA_ARGS__, output scratchpad, Index size, mkl::detail::event_list after)

SHEAF_ROUTINE(getrf, Index m, Index n, output a, Index lda, output ipiv) {
  return lu(__func__, queue, m, n, a, lda, 0, ipiv, 0, 1, {scratchpad, size, after});
}

SHEAF_ROUTINE(getrf_batch, Index m, Index n, output a, Index lda, Index stride_a, output ipiv, Index stride_ipiv,
              Index batch_size) {
  return lu(__func__, queue, m, n, a, lda, stride_a, ipiv, stride_ipiv, batch_size, {scratchpad, size, after});
}

SHEAF_ROUTINE(getrf_batch, sizes m, sizes n, outputs a, sizes lda, outputs ipiv, Index group_count, sizes group_sizes) {
  return lapack_call(__func__, queue, {scratchpad, size, after}, [&](MklLapackCall& call) {
    check_groups(group_count, {m, n, lda, group_sizes});
    for (Index i = 0; i < group_count; ++i) {
      call.add({.solver = Solver::getrf, .m = m[i], .n = n[i], .batch = group_sizes[i], .a = call.list(a, lda[i])},
               call.list(ipiv, 1));
    }
  });
}

SHEAF_ROUTINE(getrs, transpose trans, Index n, Index nrhs, input a, Index lda, input ipiv, output b, Index ldb) {
  return solve_lu(__func__, queue, trans, n, nrhs, a, lda, 0, ipiv, 0, b, ldb, 0, 1, {scratchpad, size, after});
}

SHEAF_ROUTINE(getrs_batch, transpose trans, Index n, Index nrhs, input a, Index lda, Index stride_a, input ipiv,
              Index stride_ipiv, output b, Index ldb, Index stride_b, Index batch_size) {
  return solve_lu(__func__, queue, trans, n, nrhs, a, lda, stride_a, ipiv, stride_ipiv, b, ldb, stride_b, batch_size,
                  {scratchpad, size, after});
}

SHEAF_ROUTINE(getrs_batch, const transpose* trans, sizes n, sizes nrhs, inputs a, sizes lda, inputs ipiv, outputs b,
              sizes ldb, Index group_count, sizes group_sizes) {
  return lapack_call(__func__, queue, {scratchpad, size, after}, [&](MklLapackCall& call) {
    check_groups(group_count, {trans, n, nrhs, lda, ldb, group_sizes});
    for (Index i = 0; i < group_count; ++i) {
      call.add({.solver = Solver::getrs,
                .trans = option_of(trans[i], "trans"),
                .n = n[i],
                .k = nrhs[i],
                .batch = group_sizes[i],
                .a = call.list(a, lda[i]),
                .b = call.list(b, ldb[i])},
               call.list(ipiv, 1));
    }
  });
}

SHEAF_ROUTINE(potrf, mkl::uplo uplo, Index n, output a, Index lda) {
  return cholesky(__func__, queue, uplo, n, a, lda, 0, 1, {scratchpad, size, after});
}

SHEAF_ROUTINE(potrf_batch, mkl::uplo uplo, Index n, output a, Index lda, Index stride_a, Index batch_size) {
  return cholesky(__func__, queue, uplo, n, a, lda, stride_a, batch_size, {scratchpad, size, after});
}

SHEAF_ROUTINE(geqrf, Index m, Index n, output a, Index lda, output tau) {
  return lapack_call(__func__, queue, {scratchpad, size, after}, [&](MklLapackCall& call) {
    call.add({.solver = Solver::geqrf,
              .m = m,
              .n = n,
              .a = call.operand(a, lda),
              .values = call.values(tau, "tau", a.type, std::min(m, n))});
  });
}

SHEAF_ROUTINE(orgqr, Index m, Index n, Index k, output a, Index lda, input tau) {
  return form_q(__func__, queue, m, n, k, a, lda, tau, {scratchpad, size, after});
}

SHEAF_ROUTINE(ungqr, Index m, Index n, Index k, output a, Index lda, input tau) {
  return form_q(__func__, queue, m, n, k, a, lda, tau, {scratchpad, size, after});
}

SHEAF_ROUTINE(syevd, job jobz, mkl::uplo uplo, Index n, output a, Index lda, output w) {
  return eigenvalues(__func__, queue, jobz, uplo, n, a, lda, w, {scratchpad, size, after});
}

SHEAF_ROUTINE(heevd, job jobz, mkl::uplo uplo, Index n, output a, Index lda, output w) {
  return eigenvalues(__func__, queue, jobz, uplo, n, a, lda, w, {scratchpad, size, after});
}

SHEAF_ROUTINE(gesvd, jobsvd jobu, jobsvd jobvt, Index m, Index n, output a, Index lda, output s, output u, Index ldu,
              output vt, Index ldvt) {
  return lapack_call(__func__, queue, {scratchpad, size, after}, [&](MklLapackCall& call) {
    require_tall(m, n);
    call.add({.solver = Solver::gesvd,
              .vectors = vectors_of(jobu, jobvt),
              .m = m,
              .n = n,
              .a = call.operand(a, lda),
              .b = call.operand(u, ldu),
              .vt = call.operand(vt, ldvt),
              .values = call.values(s, "s", real_of(a.type), n)});
  });
}

SHEAF_ROUTINE(gels_batch, transpose trans, Index m, Index n, Index nrhs, output a, Index lda, Index stride_a, output b,
              Index ldb, Index stride_b, Index batch_size) {
  return lapack_call(__func__, queue, {scratchpad, size, after}, [&](MklLapackCall& call) {
    if (option_of(trans, "trans") != Transpose::none) throw Error(Error::Kind::unsupported, "trans must be nontrans");
    require_tall(m, n);
    call.add({.solver = Solver::gels,
              .m = m,
              .n = n,
              .k = nrhs,
              .batch = batch_size,
              .a = call.operand(a, lda, stride_a),
              .b = call.operand(b, ldb, stride_b)});
  });
}

#undef SHEAF_ROUTINE

}  // namespace oneapi::mkl::lapack
