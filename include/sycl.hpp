// The name under which DPC++ also has <sycl/sycl.hpp>.
#pragma once

#include <sycl/sycl.hpp>
