// What programs call where `__SPIR__` is defined, as it is in the device pass. These work on every device.
//
// Each shuffle takes the work-items of the sub-group that make the call together.
#pragma once

#include <cstdint>

#include <sycl/detail/lane_group.hpp>

namespace __spv {
struct Scope {
  // Work-groups have no such shuffles.
  enum Flag : std::uint32_t { Subgroup = 3 };
};
}  // namespace __spv

#define SHEAF_SPIRV_SHUFFLE(name, source)                                                         \
  template <class T>                                                                              \
  __attribute__((always_inline)) T __spirv_GroupNonUniform##name(__spv::Scope::Flag, T value,     \
                                                                 unsigned operand) noexcept {     \
    [[maybe_unused]] const std::uint32_t own = sycl::khr::this_sub_group().get_local_linear_id(); \
    return sycl::detail::shuffle_among(__sheaf_active_lanes(), value, source);                    \
  }
SHEAF_SPIRV_SHUFFLE(Shuffle, operand)
SHEAF_SPIRV_SHUFFLE(ShuffleXor, own ^ operand)
SHEAF_SPIRV_SHUFFLE(ShuffleUp, own - operand)
SHEAF_SPIRV_SHUFFLE(ShuffleDown, own + operand)
#undef SHEAF_SPIRV_SHUFFLE
