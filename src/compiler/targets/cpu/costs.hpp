// Estimates of what a region costs for each work-item, in cycles, by the way in which it is vectorised.
//
// They are the same for every processor, so that a kernel gets the same form whatever a build is tuned for.
#pragma once

#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {

// A work-item at a time, with those of its own loops vectorised that LLVM is likely to.
double scalar_cost(Function& region, const Passes& passes);

// With a work-item in each lane.
double vector_cost(Function& lanes, const Shapes& shapes, const Passes& passes);

// Whether the vector form spends most of its time in loops whose rounds wait for the results of the one before.
bool is_latency_bound(Function& lanes, const Shapes& shapes, const Passes& passes);

// Whether it is of moderate size, and spends far more on arithmetic than on memory. Its instructions then mostly wait
// for the ones before.
bool mostly_computes(Function& lanes, const Shapes& shapes, const Passes& passes);

// Whether all that its lanes load and store are runs of values of one or two bytes.
bool moves_narrow_values(Function& lanes, const Shapes& shapes);

// In shorter rows the idle lanes of the kernel's vectors cost more than the others save.
unsigned shortest_vector_row(const Kernel& kernel);

}  // namespace sheaf::compiler::cpu
