// Names for scalars, `vec`s and `marray`s, such as `uint`, `float4` and `mint3`.
#pragma once

#include <cstdint>

#include <sycl/half.hpp>
#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

namespace sycl {

using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

#define SHEAF_EACH_WIDTH(name, container, T) \
  using name##2 = container<T, 2>;           \
  using name##3 = container<T, 3>;           \
  using name##4 = container<T, 4>;           \
  using name##8 = container<T, 8>;           \
  using name##16 = container<T, 16>;

#define SHEAF_ALIASES(name, T)         \
  SHEAF_EACH_WIDTH(name, vec, T)       \
  SHEAF_EACH_WIDTH(m##name, marray, T) \
  SHEAF_EACH_WIDTH(cl_##name, vec, T)  \
  namespace opencl {                   \
  using cl_##name = T;                 \
  }
SHEAF_ALIASES(char, std::int8_t)
SHEAF_ALIASES(uchar, std::uint8_t)
SHEAF_ALIASES(short, std::int16_t)
SHEAF_ALIASES(ushort, std::uint16_t)
SHEAF_ALIASES(int, std::int32_t)
SHEAF_ALIASES(uint, std::uint32_t)
SHEAF_ALIASES(long, std::int64_t)
SHEAF_ALIASES(ulong, std::uint64_t)
SHEAF_ALIASES(half, half)
SHEAF_ALIASES(float, float)
SHEAF_ALIASES(double, double)
#undef SHEAF_ALIASES

namespace opencl {
using cl_bool = bool;
}
SHEAF_EACH_WIDTH(mbool, marray, bool)

// From SYCL 1.2.1.
SHEAF_EACH_WIDTH(schar, vec, schar)
SHEAF_EACH_WIDTH(longlong, vec, longlong)
SHEAF_EACH_WIDTH(ulonglong, vec, ulonglong)
#undef SHEAF_EACH_WIDTH

}  // namespace sycl
