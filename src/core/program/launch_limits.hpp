#pragma once

#include "backends/api/backend.hpp"

namespace sheaf::detail {

// Throws, naming the limit, unless the device can run the function in the operation's shape and with its closure.
void check_launch(const backend::Operation& launch, const backend::Function& function,
                  const backend::Capabilities& device);

}  // namespace sheaf::detail
