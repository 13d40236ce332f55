// Kernels that bring an interface's arguments into the form that a `LapackCall` has them in.
#pragma once

#include "libraries/lapack/lapack.hpp"

namespace sheaf::detail::libraries {

// Between the call's pivots and `wide`, which has 64-bit ones for each of the batch.
void read_pivots(Destination& destination, const LapackCall& call, const Operand& wide);
void write_pivots(Destination& destination, const LapackCall& call, const Operand& wide);

// Fills `list` with a pointer to each of a strided batch, and has the operand use that.
void make_list(Destination& destination, Operand& operand, Index batch, void** list);

}  // namespace sheaf::detail::libraries
