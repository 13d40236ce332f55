/* Programs include this for what <hip/hip_common.h> has. */
#pragma once

#include <hip/hip_common.h>
