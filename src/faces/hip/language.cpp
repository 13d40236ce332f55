// What compiled HIP code calls, besides the API: the two halves of `<<<>>>`, and a kernel's clocks on the CPU.
#include <chrono>
#include <cstddef>

#include <hip/hip_runtime_api.h>
#include <sheaf/detail/export.hpp>

namespace sheaf::detail {
namespace {

struct CallConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
};

// A launch's arguments are evaluated between its two halves, and may launch kernels themselves. If one throws, its
// configuration is never taken back, so the stack is a ring.
constexpr unsigned configuration_depth = 8;
constinit thread_local CallConfiguration configurations[configuration_depth];
constinit thread_local unsigned pushed = 0;

}  // namespace

extern "C" {

SHEAF_API hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                                hipStream_t stream) noexcept {
  configurations[pushed++ % configuration_depth] = {grid, block, shared_bytes, stream};
  return hipSuccess;
}

SHEAF_API hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                               hipStream_t* stream) noexcept {
  const CallConfiguration& top = configurations[--pushed % configuration_depth];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return hipSuccess;
}

SHEAF_API long long __sheaf_wall_clock() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

SHEAF_API long long __sheaf_clock() noexcept { return __sheaf_wall_clock(); }

}  // extern "C"

}  // namespace sheaf::detail
