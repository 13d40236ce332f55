#pragma once

#include "backends/api/capabilities.hpp"

namespace sheaf::detail::cuda {

// It starts no context.
backend::Capabilities read_capabilities(int device);

}  // namespace sheaf::detail::cuda
