#include "backends/api/backend.hpp"

#include "backends/api/extras.hpp"
#include "backends/cpu/device.hpp"
#include "backends/cuda/device.hpp"
#include "backends/opencl/device.hpp"

namespace sheaf::detail::backend {

Extras& Device::extras() {
  static constinit struct Defaults final : Extras {
  } none;
  return none;
}

std::vector<Backend> built_in_backends() {
  return {
      {"cuda", "Sheaf CUDA", "Install NVIDIA's driver, release 535 or later. The CUDA toolkit is not needed.", true,
       cuda::start},
      {"cpu", "Sheaf CPU", "", false, cpu::start},
      {"opencl", "Sheaf OpenCL",
       "For an Intel GPU install the packages ocl-icd-libopencl1 and intel-opencl-icd, and for Intel's CPU driver "
       "intel-opencl-rt from conda-forge or PyPI.",
       true, opencl::start, opencl::machine_has_gpu},
  };
}

}  // namespace sheaf::detail::backend
