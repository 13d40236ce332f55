// Another name for what <sycl/khr/work_item_queries.hpp> has.
#pragma once

#include <sycl/khr/work_item_queries.hpp>
