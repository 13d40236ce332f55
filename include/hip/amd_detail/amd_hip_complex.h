/* Programs include this for what <hip/hip_complex.h> has. */
#pragma once

#include <hip/hip_complex.h>
