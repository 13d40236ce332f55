// oneAPI's matrix extension.
#pragma once

#include <sycl/ext/oneapi/matrix/matrix-intel.hpp>
#include <sycl/ext/oneapi/matrix/matrix-unified.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>
#include <sycl/ext/oneapi/matrix/work_item_data.hpp>

#define SYCL_EXT_ONEAPI_MATRIX 1
