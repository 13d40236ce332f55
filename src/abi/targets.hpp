// The words of `--sheaf-targets`, which are those of SHEAF_DEVICE.
#pragma once

#include <array>
#include <string_view>

namespace sheaf::compiler {

inline constexpr std::array<std::string_view, 3> target_names = {"cpu", "cuda", "opencl"};

}  // namespace sheaf::compiler
