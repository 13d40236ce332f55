/* Programs include this for what <hip/hip_cooperative_groups.h> has. */
#pragma once

#include <hip/hip_cooperative_groups.h>
