// An asynchronous, in-order, immediate command list.
#pragma once

#include "backends/level_zero/events.hpp"

namespace sheaf::detail::level_zero {

// The target and the clock outlive it.
std::unique_ptr<spirv::Stream> open_stream(const Target& target, DeviceClock& clock);

}  // namespace sheaf::detail::level_zero
