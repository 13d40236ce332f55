// `hip_bfloat16`, HIP's older type for the bfloat16 format.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <hip/detail/narrow_float.hpp>

struct hip_bfloat16 {
  using narrow_type = hip_bfloat16;
  using format = sheaf::detail::bfloat16_format;
  enum truncate_t { truncate };

  hip_bfloat16() = default;
  SHEAF_CONSTANT_FUNCTION explicit hip_bfloat16(float value) : data(__sheaf_float_to_bfloat16(value)) {}
  SHEAF_CONSTANT_FUNCTION hip_bfloat16(float value, truncate_t)
      : data(value != value ? __sheaf_float_to_bfloat16(value) : __builtin_bit_cast(std::uint32_t, value) >> 16) {}
  SHEAF_CONSTANT_FUNCTION hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
  SHEAF_CONSTANT_FUNCTION operator float() const { return __sheaf_bfloat16_to_float(data); }

  static SHEAF_CONSTANT_FUNCTION hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
  static SHEAF_CONSTANT_FUNCTION hip_bfloat16 round_to_bfloat16(float value, truncate_t) { return {value, truncate}; }

  std::uint16_t data;
};
