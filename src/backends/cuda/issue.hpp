// Turns an operation into calls on a stream.
#pragma once

#include "backends/cuda/gpu.hpp"

namespace sheaf::detail::cuda {

// Called inside a `Gpu::Call`. A launch's scratch pointer has been set.
Result issue(const Gpu& gpu, const backend::Operation& operation, StreamHandle stream);

// Whether the driver has a fill for the operation's pattern. Otherwise it is copied from the host.
bool has_native_fill(const backend::Operation& fill);

// As `backend::Device::issuing_blocks`. Called inside a `Gpu::Call`.
bool issuing_blocks(const backend::Operation& operation);

}  // namespace sheaf::detail::cuda
