// SYCL 1.2.1's name for <sycl/sycl.hpp>, and its namespace `cl::sycl`.
#pragma once

#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl;
}
