// Turns an operation into calls on a stream.
#pragma once

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

// Called inside a `Gpu::Call`. A launch's scratch pointer has been set.
Result issue(const Gpu& gpu, const backend::Operation& operation, StreamHandle stream);

}  // namespace sheaf::detail::cuda
