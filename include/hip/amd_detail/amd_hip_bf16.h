/* Programs include this for what <hip/hip_bf16.h> has. */
#pragma once

#include <hip/hip_bf16.h>
