#pragma once

#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail::backend {

// If a kernel has filled the record in, prints it and aborts. The kernel has stopped.
void abort_if_asserted(const assert_record& record) noexcept;

}  // namespace sheaf::detail::backend
