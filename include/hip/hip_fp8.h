// The 8-bit floating-point formats, which are for storage: they convert, and do not compute.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

// A format that ends in FNUZ has no infinity, and its one NaN takes the place of the negative zero.
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

using __hip_fp8_storage_t = unsigned char;
using __hip_fp8x2_storage_t = unsigned short;
using __hip_fp8x4_storage_t = unsigned;

namespace sheaf::detail {

struct fp8_format {
  SHEAF_ANY_FUNCTION constexpr explicit fp8_format(__hip_fp8_interpretation_t kind)
      : is_fnuz(kind >= __HIP_E4M3_FNUZ),
        has_infinity(kind == __HIP_E5M2),
        fraction_bits(kind == __HIP_E4M3 || kind == __HIP_E4M3_FNUZ ? 3 : 2),
        bias((1 << (6 - fraction_bits)) - (is_fnuz ? 0 : 1)),
        largest(is_fnuz        ? 0x7f
                : has_infinity ? 0x7b
                               : 0x7e) {}

  SHEAF_ANY_FUNCTION unsigned char encode(float value, __hip_saturation_t saturation) const {
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    const unsigned sign = bits >> 24 & 0x80;
    const int exponent = static_cast<int>(bits >> 23 & 0xff) - 127;
    const int power = exponent < 1 - bias ? 1 - bias : exponent > 32 ? 32 : exponent;
    // A carry out of the fraction raises the exponent, as it should.
    const float steps = std::rint(std::fmin(std::fabs(value) * power_of_two(fraction_bits - power), 256.0F));
    unsigned magnitude = ((power + bias - 1) << fraction_bits) + static_cast<unsigned>(steps);
    const bool is_too_large = magnitude > largest;
    if (is_too_large) magnitude = saturation == __HIP_SATFINITE ? largest : largest + 1;
    if (value != value || (magnitude > largest && !has_infinity)) return is_fnuz ? 0x80 : sign | 0x7f;
    return is_fnuz && magnitude == 0 ? 0 : sign | magnitude;
  }

  SHEAF_ANY_FUNCTION float decode(unsigned char bits) const {
    const unsigned magnitude = bits & 0x7f;
    const int exponent = magnitude < 1U << fraction_bits ? 1 : static_cast<int>(magnitude >> fraction_bits);
    const auto steps = static_cast<float>(magnitude - ((exponent - 1) << fraction_bits));
    float value = steps * power_of_two(exponent - bias - fraction_bits);
    if (magnitude > largest || (is_fnuz && bits == 0x80)) value = has_infinity && magnitude == 0x7c ? HUGE_VALF : NAN;
    return bits < 0x80 ? value : -value;
  }

  static SHEAF_ANY_FUNCTION float power_of_two(int power) { return __builtin_bit_cast(float, (power + 127) << 23); }

  bool is_fnuz;
  bool has_infinity;
  int fraction_bits;
  int bias;
  unsigned largest;  // The bits of the largest finite number.
};

// `Count` numbers of one format, the first in the lowest byte.
template <__hip_fp8_interpretation_t Kind, class Storage, unsigned Count = sizeof(Storage)>
struct fp8_vector {
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
  static constexpr __hip_fp8_interpretation_t __default_interpret = Kind;

  fp8_vector() = default;

  template <class T>
  SHEAF_ANY_FUNCTION fp8_vector(const HIP_vector_type<T, Count>& values) : __x(byte_of(values.x)) {
    if constexpr (Count > 1) __x |= byte_of(values.y) << 8;
    if constexpr (Count > 2) __x |= byte_of(values.z) << 16 | byte_of(values.w) << 24;
  }
  template <class T, typename std::enable_if<Count == 1 && std::is_convertible<T, double>::value, int>::type = 0>
  SHEAF_ANY_FUNCTION fp8_vector(T value) : __x(byte_of(value)) {}
  template <class T, typename std::enable_if<Count == 2, if_pair<T>*>::type = nullptr>
  SHEAF_ANY_FUNCTION fp8_vector(T pair) : fp8_vector(float2(pair.x, pair.y)) {}

  SHEAF_ANY_FUNCTION operator typename std::conditional<Count == 1, float, HIP_vector_type<float, Count>>::type()
      const {
    const auto at = [&](int i) { return fp8_format(Kind).decode(static_cast<unsigned char>(__x >> 8 * i)); };
    if constexpr (Count == 1) return at(0);
    if constexpr (Count == 2) return {at(0), at(1)};
    if constexpr (Count == 4) return {at(0), at(1), at(2), at(3)};
  }

  Storage __x;

 private:
  template <class T>
  static SHEAF_ANY_FUNCTION unsigned byte_of(T value) {
    constexpr bool fits_float = std::is_same<T, float>::value || sizeof(T) <= 2;
    return fp8_format(Kind).encode(fits_float ? static_cast<float>(value) : round_to_odd(value), __HIP_SATFINITE);
  }
};

}  // namespace sheaf::detail

#define SHEAF_FP8_TYPES(name, kind)                                                  \
  using __hip_fp8_##name = sheaf::detail::fp8_vector<kind, __hip_fp8_storage_t>;     \
  using __hip_fp8x2_##name = sheaf::detail::fp8_vector<kind, __hip_fp8x2_storage_t>; \
  using __hip_fp8x4_##name = sheaf::detail::fp8_vector<kind, __hip_fp8x4_storage_t>;
SHEAF_FP8_TYPES(e4m3, __HIP_E4M3)
SHEAF_FP8_TYPES(e5m2, __HIP_E5M2)
SHEAF_FP8_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
SHEAF_FP8_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef SHEAF_FP8_TYPES

#define SHEAF_TO_FP8(one, One, two, Two, as_float)                                                             \
  SHEAF_ANY_FUNCTION __hip_fp8_storage_t __hip_cvt_##one##_to_fp8(One value, __hip_saturation_t saturation,    \
                                                                  __hip_fp8_interpretation_t kind) {           \
    return sheaf::detail::fp8_format(kind).encode(as_float(value), saturation);                                \
  }                                                                                                            \
  SHEAF_ANY_FUNCTION __hip_fp8x2_storage_t __hip_cvt_##two##_to_fp8x2(Two pair, __hip_saturation_t saturation, \
                                                                      __hip_fp8_interpretation_t kind) {       \
    return __hip_cvt_##one##_to_fp8(One{pair.x}, saturation, kind) |                                           \
           __hip_cvt_##one##_to_fp8(One{pair.y}, saturation, kind) << 8;                                       \
  }
SHEAF_TO_FP8(float, float, float2, float2, )
SHEAF_TO_FP8(double, double, double2, double2, sheaf::detail::round_to_odd)
SHEAF_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw, __half)
SHEAF_TO_FP8(bfloat16raw, __hip_bfloat16_raw, bfloat16raw2, __hip_bfloat162_raw, __hip_bfloat16)
#undef SHEAF_TO_FP8

SHEAF_ANY_FUNCTION __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t bits, __hip_fp8_interpretation_t kind) {
  return __half(sheaf::detail::fp8_format(kind).decode(bits));
}

SHEAF_ANY_FUNCTION __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t bits,
                                                           __hip_fp8_interpretation_t kind) {
  return {__hip_cvt_fp8_to_halfraw(bits & 0xff, kind).x, __hip_cvt_fp8_to_halfraw(bits >> 8, kind).x};
}
