// Virtual memory on the host: a block is a file with no name, and a reservation is a mapping that allows nothing.
#pragma once

#include "backends/api/features.hpp"

namespace sheaf::detail::cpu {

backend::VirtualMemory& host_virtual_memory();

}  // namespace sheaf::detail::cpu
