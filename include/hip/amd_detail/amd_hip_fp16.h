/* Programs include this for what <hip/hip_fp16.h> has. */
#pragma once

#include <hip/hip_fp16.h>
