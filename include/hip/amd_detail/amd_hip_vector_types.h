/* Programs include this for what <hip/hip_vector_types.h> has. */
#pragma once

#include <hip/hip_vector_types.h>
