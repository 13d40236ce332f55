// oneAPI's `bfloat16`, which half.hpp defines, and the names under which oneAPI has its math functions.
#pragma once

#include <sycl/builtins.hpp>
#include <sycl/half.hpp>

namespace sycl::ext::oneapi::experimental {

using oneapi::bfloat16;

using sycl::ceil, sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::fabs, sycl::floor, sycl::fma, sycl::fmax,
    sycl::fmin, sycl::isnan, sycl::log, sycl::log10, sycl::log2, sycl::rint, sycl::rsqrt, sycl::sin, sycl::sqrt,
    sycl::tanh, sycl::trunc;

namespace native {
using sycl::native::exp2, sycl::native::tanh;
}

}  // namespace sycl::ext::oneapi::experimental
