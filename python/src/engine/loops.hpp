// Plain loops for the CPU, where kernels are slow. A kernel has a work-item in each 32 bits of a vector, so it leaves
// most of one empty for narrower elements, and it gathers elements that are not neighbours a lane at a time.
#pragma once

#include <utility>

#include "engine/array.hpp"

namespace sheaf::python {

// Does what `kernels::arithmetic` or `kernels::compare` would, or else returns false.
bool map_in_loops(Queue& queue, kernels::Code code, DType dtype, DType written, const kernels::Map& map);

// Whether the two below take the rows of that length in a contiguous array. They are a first pass, which leaves a few
// results for each row as the kernels' own would.
bool folds_in_loops(kernels::Code code, const Array& source, std::int64_t length);
Array fold_in_loops(kernels::Code code, const Array& source, std::int64_t length, DType total);
// The winners and their places.
std::pair<Array, Array> find_extreme_in_loops(kernels::Code code, const Array& source, std::int64_t length);

}  // namespace sheaf::python
