// Elementwise operations that take a few instructions: arithmetic, comparison, copying and choosing.
#include <cmath>

#include "kernels/map.hpp"

namespace sheaf::python::kernels {
namespace {

template <class T>
T integer_arithmetic(Code code, T x, T y) {
  constexpr Wrapping<T> bits = 8 * sizeof(T);
  const bool shifts_out = static_cast<std::make_unsigned_t<T>>(y) >= bits;
  switch (code) {
    case Code::maximum: return maximum(x, y);
    case Code::minimum: return minimum(x, y);
    case Code::bit_and: return x & y;
    case Code::bit_or: return x | y;
    case Code::bit_xor: return x ^ y;
    case Code::shift_left: return shifts_out ? 0 : static_cast<T>(static_cast<Wrapping<T>>(x) << (y & (bits - 1)));
    case Code::shift_right: return static_cast<T>(shifts_out ? -(x < 0) : x >> (y & (bits - 1)));
    case Code::abs: return x < 0 ? negative(x) : x;
    default: return static_cast<T>((x > 0) - (x < 0));
  }
}

template <class T>
T real_arithmetic(Code code, T x, T y) {
  switch (code) {
    case Code::divide: return x / y;
    case Code::maximum: return maximum(x, y);
    case Code::minimum: return minimum(x, y);
    case Code::copysign: return std::copysign(x, y);
    case Code::abs: return std::fabs(x);
    case Code::sqrt: return std::sqrt(x);
    case Code::ceil: return std::ceil(x);
    case Code::floor: return std::floor(x);
    case Code::trunc: return std::trunc(x);
    case Code::round: return std::rint(x);
    default: return is_nan(x) ? x : static_cast<T>((x > 0) - (x < 0));
  }
}

template <class T>
Complex<T> complex_arithmetic(Code code, Complex<T> x, Complex<T> y) {
  if (code == Code::conj) return {x.real, -x.imag};
  if (code == Code::round) return {std::rint(x.real), std::rint(x.imag)};
  // Smith's division, which does not overflow needlessly.
  if (y.real == 0 && y.imag == 0) return {x.real / T{0}, x.imag / T{0}};
  if (!(std::fabs(y.real) >= std::fabs(y.imag))) x = {x.imag, -x.real}, y = {y.imag, -y.real};
  const T ratio = y.imag / y.real, scale = 1 / (y.real + y.imag * ratio);
  return {(x.real + x.imag * ratio) * scale, (x.imag - x.real * ratio) * scale};
}

struct Arithmetic {
  template <class T>
  T operator()(T x, T y, Absent /*none*/) const {
    if (code == Code::add) return add(x, y);
    if (code == Code::multiply) return multiply(x, y);
    if (code == Code::subtract) return add(x, negative(y));
    if (code == Code::negative) return negative(x);
    if constexpr (is_complex_type<T>) {
      return complex_arithmetic(code, x, y);
    } else if constexpr (std::is_integral_v<T>) {
      return integer_arithmetic(code, x, y);
    } else {
      return real_arithmetic(code, x, y);
    }
  }

  Code code;
};

struct Compare {
  template <class T>
  std::uint8_t operator()(T x, T y, Absent /*none*/) const {
    if constexpr (is_complex_type<T>) {
      const std::uint8_t real = (*this)(x.real, y.real, {}), imag = (*this)(x.imag, y.imag, {});
      return code == Code::equal || code == Code::isfinite ? real & imag : real | imag;
    } else {
      if constexpr (std::is_floating_point_v<T>) {
        if (code == Code::isnan) return std::isnan(x);
        if (code == Code::isinf) return std::isinf(x);
        if (code == Code::isfinite) return std::isfinite(x);
        if (code == Code::signbit) return std::signbit(x);
      }
      return code == Code::equal ? x == y : code == Code::not_equal ? x != y : code == Code::less ? x < y : x <= y;
    }
  }

  Code code;
};

struct Copy {
  template <class T>
  T operator()(T x, Absent /*none*/, Absent /*none*/) const {
    return x;
  }
};

struct Select {
  template <class T>
  T operator()(std::uint8_t condition, T x, T y) const {
    return condition != 0 ? x : y;
  }
};

// Calls `visit` with a type of the same size, for operations that only move elements.
template <class Visit>
void with_bits(DType dtype, const Visit& visit) {
  if (dtype == DType::complex64) return visit(Complex<std::uint32_t>{});  // Its alignment is only 4.
  switch (facts(dtype).size) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    case 8: return visit(std::uint64_t{});
    default: return visit(Complex<std::uint64_t>{});
  }
}

}  // namespace

sycl::range<3> range_of(const Map& map) {
  auto width = static_cast<std::size_t>(map.extent[2]);
  if (map.is_for_gpu) {
    width = (width + gpu_batch - 1) / gpu_batch;
    // Then each of a work-item's elements starts its sub-group on a line of the cache.
    constexpr std::size_t line = 128;
    if (width > 16 * line) width = (width + line - 1) / line * line;
  }
  return {static_cast<std::size_t>(map.extent[0]), static_cast<std::size_t>(map.extent[1]), width};
}

void arithmetic(const sycl::queue& queue, Code code, DType dtype, const Map& map) {
  with_type(dtype, [&]<class T>(T) {
    if constexpr (!is_half_type<T>) launch_map<T, T, T>(queue, map, Arithmetic{code});
  });
}

void compare(const sycl::queue& queue, Code code, DType dtype, const Map& map) {
  with_type(dtype, [&]<class T>(T) {
    if constexpr (!is_half_type<T>) launch_map<std::uint8_t, T, T>(queue, map, Compare{code});
  });
}

void copy(const sycl::queue& queue, DType dtype, const Map& map) {
  with_bits(dtype, [&]<class T>(T) { launch_map<T, T>(queue, map, Copy{}); });
}

void select(const sycl::queue& queue, DType dtype, const Map& map) {
  with_bits(dtype, [&]<class T>(T) { launch_map<T, std::uint8_t, T, T>(queue, map, Select{}); });
}

void copy(const sycl::queue& queue, DType dtype, const DeepCopy& deep) {
  std::size_t count = 1;
  for (int axis = 0; axis < deep.dimensions; ++axis) count *= deep.axes[axis].extent;
  const auto unit = static_cast<std::int64_t>(facts(dtype).alignment);
  queue.parallel_for(sycl::range(count), [deep, unit, size = facts(dtype).size](std::size_t index) {
    char* to = deep.destination;
    const char* from = deep.source;
#pragma nounroll
    for (int axis = deep.dimensions - 1; axis >= 0; --axis) {
      const auto position = static_cast<std::int64_t>(index % deep.axes[axis].extent);
      index /= deep.axes[axis].extent;
      to += position * deep.axes[axis].destination_stride;
      from += position * deep.axes[axis].source_stride;
    }
    const auto move = [&]<class T>(T) {
      *reinterpret_cast<T*>(to) = *reinterpret_cast<const T*>(from);
      if (size != unit) reinterpret_cast<T*>(to)[1] = reinterpret_cast<const T*>(from)[1];
    };
    unit == 8   ? move(std::uint64_t{})
    : unit == 4 ? move(std::uint32_t{})
    : unit == 2 ? move(std::uint16_t{})
                : move(std::uint8_t{});
  });
}

}  // namespace sheaf::python::kernels
