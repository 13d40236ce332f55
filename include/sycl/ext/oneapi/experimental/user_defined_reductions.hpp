// oneAPI's reductions with a scratchpad. Sheaf's own take any type and operation, so the scratchpad is not used.
#pragma once

#include <cstddef>

#include <sycl/group_algorithms.hpp>
#include <sycl/joint_algorithms.hpp>
#include <sycl/span.hpp>

#define SYCL_EXT_ONEAPI_USER_DEFINED_REDUCTIONS 1

namespace sycl::ext::oneapi::experimental {

template <class Group, std::size_t Extent>
class group_with_scratchpad {
 public:
  group_with_scratchpad(Group members, span<std::byte, Extent> memory) : members_(members), memory_(memory) {}

  Group get_group() const { return members_; }
  span<std::byte, Extent> get_memory() const { return memory_; }

 private:
  Group members_;
  span<std::byte, Extent> memory_;
};

template <class Group, std::size_t Extent, class... Rest>
auto reduce_over_group(group_with_scratchpad<Group, Extent> helper, Rest... rest) {
  return sycl::reduce_over_group(helper.get_group(), rest...);
}

template <class Group, std::size_t Extent, class... Rest>
auto joint_reduce(group_with_scratchpad<Group, Extent> helper, Rest... rest) {
  return sycl::joint_reduce(helper.get_group(), rest...);
}

}  // namespace sycl::ext::oneapi::experimental
