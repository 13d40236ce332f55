// What the blocks of a cooperative launch do together.
#pragma once

#include <hip/detail/threads.hpp>
#include <sheaf/detail/grid.hpp>

namespace sheaf::detail {

SHEAF_DEVICE_FUNCTION void synchronize_grid() {
  synchronize_groups([] {
    __assert_fail("a kernel that synchronises its grid is launched with hipLaunchCooperativeKernel", __FILE__, __LINE__,
                  "grid_group::sync");
  });
}

}  // namespace sheaf::detail
