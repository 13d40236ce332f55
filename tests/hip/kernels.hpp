// A kernel and a device variable for the tests that are plain C++, which is quicker to compile than HIP.
#pragma once

#include <hip/hip_runtime_api.h>

// Launches a kernel that appends a decimal digit to the cell, which so records the order of launches.
void append(hipStream_t stream, int* cell, int digit);

// That kernel. Its parameters are the cell and the digit.
void* append_kernel();

// A device variable of four ints.
const void* four_ints();
