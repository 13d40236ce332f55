/* HIP's platform macros and qualifiers. */
#pragma once

#include <hip/detail/qualifiers.h>
