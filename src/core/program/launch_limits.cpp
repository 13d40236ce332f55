#include "core/program/launch_limits.hpp"

#include <string>

#include "support/error.hpp"

namespace sheaf::detail {
namespace {

[[noreturn, gnu::cold]] void refuse(Fault fault, const backend::Function& function, const backend::Capabilities& device,
                                    const char* what, std::uint64_t wanted, std::uint64_t limit) {
  throw Error(fault, backend::describe(function.record) + " was launched with " + std::to_string(wanted) + " " + what +
                         ", but " + device.name + " allows it " + std::to_string(limit));
}

}  // namespace

void check_launch(const backend::Operation& launch, const backend::Function& function,
                  const backend::Capabilities& device) {
  const auto require = [&](std::uint64_t wanted, std::uint64_t limit, Fault fault, const char* what) {
    if (wanted > limit) refuse(fault, function, device, what, wanted, limit);
  };
  const launch_shape& shape = launch.shape;
  require(launch.closure_size, device.max_closure_bytes, Fault::kernel_argument, "bytes of captured values");

  std::uint64_t group_size = 1;
  if (!shape.is_free()) {
    for (int axis = 0; axis < 3; ++axis) {
      require(shape.local[axis], device.max_local[axis], Fault::launch_shape,
              "work-items along one dimension of a work-group");
      require(shape.groups[axis], device.max_groups[axis], Fault::launch_shape, "work-groups along one dimension");
      group_size *= shape.local[axis];
    }
    require(group_size, function.max_group_size, Fault::launch_shape, "work-items in a work-group");
    require(shape.local_bytes, function.max_local_bytes, Fault::local_memory, "bytes of local memory");
  }
  std::uint64_t items = group_size;
  bool overflows = false;
  for (const std::uint64_t count : shape.groups) overflows |= __builtin_mul_overflow(items, count, &items);
  if (overflows) {
    throw Error(Fault::launch_shape,
                backend::describe(function.record) + " was launched with more work-items than size_t can count");
  }
}

}  // namespace sheaf::detail
