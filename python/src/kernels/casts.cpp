// Conversion between element types. There is a kernel for each way to store a number, which reads any type.
#include <cmath>

#include "kernels/scalar.hpp"

namespace sheaf::python::kernels {
namespace {

// Integers are stored as their low bits, so one kernel serves both signs.
template <class To, class From>
To convert(From x) {
  if constexpr (is_half_type<From>) {
    return convert<To>(static_cast<float>(x));
  } else if constexpr (is_complex_type<From> && is_complex_type<To>) {
    return {static_cast<decltype(To::real)>(x.real), static_cast<decltype(To::real)>(x.imag)};
  } else if constexpr (is_complex_type<From>) {
    if constexpr (std::is_same_v<To, bool>) return x.real != 0 || x.imag != 0;
    return convert<To>(x.real);
  } else if constexpr (is_complex_type<To>) {
    return {static_cast<decltype(To::real)>(x), 0};
  } else if constexpr (std::is_same_v<To, bool>) {
    return x != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // What does not fit is unspecified, but must not be undefined.
    if (sizeof(To) == 8 && x >= From{0x1p63} && x < From{0x1p64}) return static_cast<To>(x);
    return static_cast<To>(std::fabs(x) < From{0x1p63} ? static_cast<std::int64_t>(x) : INT64_MIN);
  } else {
    return static_cast<To>(x);
  }
}

// Reads `source`, or counts if that is null.
struct Numbers {
  const void* source;
  DType type;
  std::uint64_t start, step;
};

template <class To>
struct CastKernel {
  // The type that holds all the values that reach a float16, so that its long conversion is compiled once.
  using Wide = std::conditional_t<is_half_type<To>, double, To>;

  void operator()(std::size_t index) const { destination[index] = static_cast<To>(read(index)); }

  Wide read(std::size_t index) const {
    if (numbers.source == nullptr) {
      const std::uint64_t whole = numbers.start + index * numbers.step;
      if (numbers.type == DType::uint64) return convert<Wide>(whole);
      if (numbers.type == DType::int64) return convert<Wide>(static_cast<std::int64_t>(whole));
      return convert<Wide>(__builtin_bit_cast(double, numbers.start) +
                           static_cast<double>(index) * __builtin_bit_cast(double, numbers.step));
    }
    Wide element;
    with_type(numbers.type, [&]<class T>(T) { element = convert<Wide>(static_cast<const T*>(numbers.source)[index]); });
    return element;
  }

  To* destination;
  Numbers numbers;
};

void store(const sycl::queue& queue, void* destination, DType to, const Numbers& numbers, std::int64_t count) {
  const auto launch = [&]<class To>(To) {
    queue.parallel_for(sycl::range(static_cast<std::size_t>(count)),
                       CastKernel<To>{static_cast<To*>(destination), numbers});
  };
  if (to == DType::bool_) return launch(bool{});
  with_type(to, [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T>) {
      launch(std::make_unsigned_t<T>{});
    } else {
      launch(element);
    }
  });
}

}  // namespace

void cast(const sycl::queue& queue, void* destination, DType to, const void* source, DType from, std::int64_t count) {
  store(queue, destination, to, {source, from, 0, 0}, count);
}

void count_up(const sycl::queue& queue, void* destination, DType to, DType type, Element start, Element step,
              std::int64_t count) {
  store(queue, destination, to, {nullptr, type, from_element<std::uint64_t>(start), from_element<std::uint64_t>(step)},
        count);
}

// All kernels have the same targets, so one stands for the rest. It is only ever compiled.
class Probe;
void submit_probe(const sycl::queue& queue) {
  queue.single_task<Probe>([] {});
}

bool run_on(const sycl::device& device) { return sycl::is_compatible<Probe>(device); }

}  // namespace sheaf::python::kernels
