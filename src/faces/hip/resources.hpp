// Resources and descriptors: the arithmetic of cutting a device up, in the granules that its back end offers.
#pragma once

#include "faces/hip/execution_context.hpp"

namespace sheaf::detail::hip {

// Refuses a number that is not the address of a share.
const Share& share_at(std::uint64_t address);

// No share stands for the whole device.
void get_resource(HipDevice& device, const Share* share, hipDevResource* resource, hipDevResourceType type);

}  // namespace sheaf::detail::hip
