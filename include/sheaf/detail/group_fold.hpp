// The built-in for the reductions and scans that a GPU has as instructions. A SPIR-V device has them all. An NVIDIA one
// has the totals of 32-bit integers over a whole sub-group of 32, and a CPU has none.
#pragma once

#include <cstdint>

#include <sheaf/detail/builtins.hpp>

namespace sheaf::detail {

// The order of SPIR-V's group operations. The first work-item's result of an exclusive scan is unspecified.
enum class fold_kind { total, inclusive, exclusive };
enum class fold_operation { sum, minimum, maximum };
enum class fold_type { int32, uint32, float32, int64, uint64, float64 };

}  // namespace sheaf::detail

// All work-items of the group or sub-group make the call. A value of 32 bits is in the low half of `bits`.
extern "C" inline std::uint64_t __sheaf_group_fold(sheaf::detail::scope, sheaf::detail::fold_kind,
                                                   sheaf::detail::fold_operation, sheaf::detail::fold_type,
                                                   std::uint64_t /*bits*/) noexcept {
  __builtin_trap();
}
