// HIP's intrinsics on integers and bits.
#pragma once

#include <stdint.h>

#include <hip/hip_vector_types.h>

#define SHEAF_INTRINSIC(Result, name, parameters, ...) \
  SHEAF_DEVICE_FUNCTION Result name parameters { return __VA_ARGS__; }

#define SHEAF_BIT_INTRINSICS(ll, T, bits)                                \
  SHEAF_INTRINSIC(unsigned, __popc##ll, (T x), __builtin_popcountg(x))   \
  SHEAF_INTRINSIC(int, __clz##ll, (T x), __builtin_clzg(x, bits))        \
  SHEAF_INTRINSIC(unsigned, __ffs##ll, (T x), __builtin_ctzg(x, -1) + 1) \
  SHEAF_INTRINSIC(T, __brev##ll, (T x), __builtin_bitreverse##bits(x))
SHEAF_BIT_INTRINSICS(, unsigned, 32)
SHEAF_BIT_INTRINSICS(ll, unsigned long long, 64)
#undef SHEAF_BIT_INTRINSICS

// Offsets and widths count modulo the word's size.
#define SHEAF_FIELD_INTRINSICS(T, bits)                                                       \
  SHEAF_INTRINSIC(T, __bitextract_u##bits, (T word, unsigned offset, unsigned width),         \
                  word >> offset % bits & ((T{1} << width % bits) - 1))                       \
  SHEAF_INTRINSIC(T, __bitinsert_u##bits, (T word, T field, unsigned offset, unsigned width), \
                  word ^ __bitextract_u##bits(field ^ word >> offset % bits, 0, width) << offset % bits)
SHEAF_FIELD_INTRINSICS(uint32_t, 32)
SHEAF_FIELD_INTRINSICS(uint64_t, 64)
#undef SHEAF_FIELD_INTRINSICS
SHEAF_INTRINSIC(unsigned, __lastbit_u32_u64, (uint64_t word), __builtin_ctzg(word, -1))

#define SHEAF_ARITHMETIC_INTRINSICS(u, T, Wide, tag)                                                                   \
  SHEAF_INTRINSIC(T, __##u##mul24, (T x, T y), 1U * (static_cast<T>(x * 256U) >> 8) * (static_cast<T>(y * 256U) >> 8)) \
  SHEAF_INTRINSIC(T, __##u##mulhi, (T x, T y), static_cast<T>(static_cast<Wide>(x) * y >> 32))                         \
  SHEAF_INTRINSIC(Wide, __##u##mul64hi, (Wide x, Wide y), __sheaf_mul_hi_##tag(x, y))                                  \
  SHEAF_INTRINSIC(T, __##u##hadd, (T x, T y), static_cast<T>((static_cast<Wide>(x) + y) >> 1))                         \
  SHEAF_INTRINSIC(T, __##u##rhadd, (T x, T y), static_cast<T>((static_cast<Wide>(x) + y + 1) >> 1))                    \
  SHEAF_INTRINSIC(unsigned, __##u##sad, (T x, T y, unsigned z), z + (x < y ? 1U * y - x : 1U * x - y))
SHEAF_ARITHMETIC_INTRINSICS(, int, long long, i64)
SHEAF_ARITHMETIC_INTRINSICS(u, unsigned, unsigned long long, u64)
#undef SHEAF_ARITHMETIC_INTRINSICS

namespace sheaf::detail {

SHEAF_INTRINSIC(unsigned long long, joined, (unsigned low, unsigned high), 0x100000000ULL * high | low)

}  // namespace sheaf::detail

// clang-format off
#define SHEAF_FUNNEL(name, ...) \
  SHEAF_INTRINSIC(unsigned, name, (unsigned low, unsigned high, unsigned by), sheaf::detail::joined(low, high) __VA_ARGS__)
// clang-format on
SHEAF_FUNNEL(__funnelshift_l, << by % 32 >> 32)
SHEAF_FUNNEL(__funnelshift_lc, << (by < 32 ? by : 32) >> 32)
SHEAF_FUNNEL(__funnelshift_r, >> by % 32)
SHEAF_FUNNEL(__funnelshift_rc, >> (by < 32 ? by : 32))
#undef SHEAF_FUNNEL

// Each digit of `selector`, from the lowest, picks one of the eight bytes.
SHEAF_DEVICE_FUNCTION unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    result |= (sheaf::detail::joined(low, high) >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i;
  return result;
}

// The position of the `offset`-th set bit of `mask`, counting from `base` up or down; or ~0.
SHEAF_DEVICE_FUNCTION unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0U;
  const int step = offset < 0 ? -1 : 1;
  for (unsigned bit = base; bit < 32; bit += step) {
    if ((mask >> bit & 1) != 0) offset -= step;
    if (offset == 0) return bit;
  }
  return ~0U;
}

#define SHEAF_REINTERPRET(to, To, from, From) \
  SHEAF_INTRINSIC(To, __##from##_as_##to, (From x), __builtin_bit_cast(To, x))
SHEAF_REINTERPRET(int, int, float, float)
SHEAF_REINTERPRET(uint, unsigned, float, float)
SHEAF_REINTERPRET(float, float, int, int)
SHEAF_REINTERPRET(float, float, uint, unsigned)
SHEAF_REINTERPRET(longlong, long long, double, double)
SHEAF_REINTERPRET(double, double, longlong, long long)
#undef SHEAF_REINTERPRET
SHEAF_INTRINSIC(int, __double2loint, (double x), static_cast<int>(__double_as_longlong(x)))
SHEAF_INTRINSIC(int, __double2hiint, (double x), static_cast<int>(__double_as_longlong(x) >> 32))
SHEAF_INTRINSIC(double, __hiloint2double, (int high, int low), __longlong_as_double(sheaf::detail::joined(low, high)))
#undef SHEAF_INTRINSIC

template <class T>
SHEAF_DEVICE_FUNCTION T __ldg(const T* address) {
  return *address;
}
