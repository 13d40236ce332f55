// sycl::kernel_handler: the optional last parameter of a kernel.
#pragma once

#include <sycl/detail/command_group.hpp>
#include <sycl/detail/index_array.hpp>

namespace sycl {

class kernel_handler {
 private:
  friend struct detail::builder;

  // Made on the host as the kernel is set, and carried in its closure.
  explicit kernel_handler(detail::command_group&) {}
};

}  // namespace sycl
