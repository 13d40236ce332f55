// Another name for what <sycl/ext/oneapi/virtual_mem/virtual_mem.hpp> has.
#pragma once

#include <sycl/ext/oneapi/virtual_mem/virtual_mem.hpp>
