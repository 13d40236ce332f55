// HIP's kernel language, on the default device. One translation unit, as GoogleTest is parsed twice for each.
#include "amdgcn.hpp"
#include "contract.hpp"
#include "kernels.hpp"
#include "numbers.hpp"
#include "warps.hpp"
