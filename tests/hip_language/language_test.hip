// HIP's kernel language, on the default device. One translation unit, as GoogleTest is parsed twice for each.
#include "hip_language/kernels.hpp"
#include "hip_language/numbers.hpp"
#include "hip_language/warps.hpp"
