// The host's processors as a device.
#pragma once

#include <memory>
#include <vector>

#include "backends/api/backend.hpp"

namespace sheaf::detail::cpu {

std::unique_ptr<backend::Device> make_device(unsigned workers);

// One device, with a worker for each processor that the process may use, or as many as SHEAF_CPU_THREADS says.
std::vector<std::unique_ptr<backend::Device>> start();

}  // namespace sheaf::detail::cpu
