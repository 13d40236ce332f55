#include "backends/backend.hpp"

#include "backends/cpu/device.hpp"
#include "backends/cuda/device.hpp"

namespace sheaf::detail::backend {

std::vector<Backend> built_in_backends() {
  return {
      {"cuda", "Sheaf CUDA", "Install NVIDIA's driver, release 535 or later. The CUDA toolkit is not needed.", true,
       cuda::start},
      {"cpu", "Sheaf CPU", "", false, cpu::start},
  };
}

}  // namespace sheaf::detail::backend
