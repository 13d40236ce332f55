// Another name for what <sycl/ext/oneapi/bfloat16.hpp> has.
#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>
