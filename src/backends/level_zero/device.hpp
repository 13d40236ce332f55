// The back end for Level Zero, the native interface of Intel's GPUs.
#pragma once

#include "backends/api/backend.hpp"

namespace sheaf::detail::level_zero {

std::vector<std::unique_ptr<backend::Device>> start();

}  // namespace sheaf::detail::level_zero
