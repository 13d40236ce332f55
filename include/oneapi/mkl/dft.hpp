// oneMKL's Fourier transforms, of one to three dimensions. See docs/libraries.md.
#pragma once

#include <memory>

#include <oneapi/mkl/detail/arguments.hpp>

namespace oneapi::mkl::dft {

enum class precision { SINGLE, DOUBLE };
enum class domain { REAL, COMPLEX };

enum class config_param {
  FORWARD_DOMAIN,
  DIMENSION,
  LENGTHS,
  PRECISION,
  FORWARD_SCALE,
  BACKWARD_SCALE,
  NUMBER_OF_TRANSFORMS,
  COMPLEX_STORAGE,
  CONJUGATE_EVEN_STORAGE,
  PLACEMENT,
  INPUT_STRIDES,
  OUTPUT_STRIDES,
  FWD_DISTANCE,
  BWD_DISTANCE,
  COMMIT_STATUS,
  FWD_STRIDES,
  BWD_STRIDES,
  WORKSPACE,
  WORKSPACE_PLACEMENT,
  WORKSPACE_BYTES,
  WORKSPACE_ESTIMATE_BYTES,
  WORKSPACE_EXTERNAL_BYTES,
};

enum class config_value {
  COMMITTED,
  UNCOMMITTED,
  COMPLEX_COMPLEX,
  REAL_REAL,
  INPLACE,
  NOT_INPLACE,
  ALLOW,
  AVOID,
  WORKSPACE_INTERNAL,
  WORKSPACE_AUTOMATIC,
  WORKSPACE_EXTERNAL
};

namespace detail {

// A parameter's value: an integer, a real number, an option, or a list of as many integers as the parameter has.
struct setting {
  enum class kind : std::uint8_t { integer, real, option, list };

  kind is;
  std::int64_t integer = 0;
  double real = 0;
  const std::int64_t* list = nullptr;
  std::int64_t length = -1;  // Of the list, if it is known.
};

class SHEAF_API configuration {
 public:
  configuration(precision digits, domain forward, sycl::detail::array_view<std::int64_t> lengths);
  configuration(configuration&&) noexcept;
  configuration& operator=(configuration&&) noexcept;
  ~configuration();

  void set(config_param which, const setting& value);
  setting get(config_param which) const;
  void commit(const sycl::queue& queue);
  // `output` is null for a transform in place.
  sycl::event compute(bool is_forward, const mkl::detail::memory& input, const mkl::detail::memory* output,
                      mkl::detail::event_list after) const;

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace detail

template <precision Precision, domain Domain>
class descriptor {
  using kind = detail::setting::kind;

 public:
  descriptor(std::int64_t length) : impl_(Precision, Domain, {&length, 1}) {}
  descriptor(const std::vector<std::int64_t>& lengths) : impl_(Precision, Domain, lengths) {}

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  void set_value(config_param which, Number value) {
    if constexpr (std::is_integral_v<Number>) {
      impl_.set(which, {kind::integer, static_cast<std::int64_t>(value), static_cast<double>(value)});
    } else {
      impl_.set(which, {kind::real, 0, static_cast<double>(value)});
    }
  }
  void set_value(config_param which, config_value value) { impl_.set(which, {kind::option, static_cast<int>(value)}); }
  void set_value(config_param which, const std::int64_t* values) { impl_.set(which, {kind::list, 0, 0, values}); }
  void set_value(config_param which, const std::vector<std::int64_t>& values) {
    impl_.set(which, {kind::list, 0, 0, values.data(), static_cast<std::int64_t>(values.size())});
  }

  template <class T>
  void get_value(config_param which, T* value) const {
    const detail::setting found = impl_.get(which);
    if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
      if (found.is != kind::list) throw mkl::invalid_argument("oneapi::mkl::dft::get_value: the parameter is no list");
      value->assign(found.list, found.list + found.length);
    } else if constexpr (std::is_floating_point_v<T>) {
      *value = static_cast<T>(found.is == kind::real ? found.real : static_cast<double>(found.integer));
    } else if (found.is == kind::list) {
      for (std::int64_t i = 0; i < found.length; ++i) value[i] = static_cast<T>(found.list[i]);
    } else {
      *value = static_cast<T>(found.integer);
    }
  }

  void commit(const sycl::queue& queue) { impl_.commit(queue); }

  // A plan has its own workspace, so it asks the program for no bytes.
  template <class Memory>
  void set_workspace(const Memory& /*unused*/) {}

 private:
  friend struct sycl::detail::internals;

  detail::configuration impl_;
};

// The data is USM or buffers, of the descriptor's real or complex type. Types may be named, and are not needed.
#define SHEAF_MKL_COMPUTE(name, is_forward)                                                                          \
  template <class Descriptor, class = void>                                                                          \
  sycl::event name(Descriptor& transform, const mkl::detail::data<true>& data, mkl::detail::event_list after = {}) { \
    return sycl::detail::internals::of(transform).compute(is_forward, data, nullptr, after);                         \
  }                                                                                                                  \
  template <class Descriptor, class = void, class = void, class Output,                                              \
            std::enable_if_t<std::is_convertible_v<Output, mkl::detail::data<true>>, int> = 0>                       \
  sycl::event name(Descriptor& transform, const mkl::detail::data<false>& input, Output&& output,                    \
                   mkl::detail::event_list after = {}) {                                                             \
    const mkl::detail::data<true> result(output);                                                                    \
    return sycl::detail::internals::of(transform).compute(is_forward, input, &result, after);                        \
  }
SHEAF_MKL_COMPUTE(compute_forward, true)
SHEAF_MKL_COMPUTE(compute_backward, false)
#undef SHEAF_MKL_COMPUTE

}  // namespace oneapi::mkl::dft
