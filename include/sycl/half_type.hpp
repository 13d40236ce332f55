// Another name for what <sycl/half.hpp> has.
#pragma once

#include <sycl/half.hpp>
