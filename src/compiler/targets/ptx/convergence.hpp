// Makes the lanes of a warp run together where Sheaf promises so, on cards that schedule them independently.
//
// An operation without a mask gets the lanes that the source brings to it, and so waits for them. In HIP, accesses to
// shared memory that other lanes may depend on are kept in order. Neither waits where that could stop a lane that
// holds a lock. A function that needs none of this keeps its code.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// Code that leads only to a `break` or `return` belongs to a round of its loop. This runs while blocks are in the
// source's order, and ties such code to the loop by an edge that is never taken, which `converge_warps` removes.
void keep_exits_in_loops(llvm::Module& module);

// It runs before any pass that moves or merges accesses on the strength of what one lane does.
void converge_warps(llvm::Module& module, Optimizer& optimizer);

// It runs last. Barriers that order nothing go. Stores that lanes may overwrite become volatile, so that the driver
// keeps their order.
void finish_lockstep(llvm::Module& module, Optimizer& optimizer);

}  // namespace sheaf::compiler
