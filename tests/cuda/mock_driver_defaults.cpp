// Every entry point that the back end looks for. Those that mock_driver.cpp does not define are not supported.
#include "backends/cuda/driver.hpp"

using namespace sheaf::detail::cuda;

#define SHEAF_DEFAULT(name, symbol, ...) \
  extern "C" __attribute__((weak)) Result symbol(__VA_ARGS__) { return 801; }
SHEAF_CUDA_ENTRY_POINTS(SHEAF_DEFAULT)
