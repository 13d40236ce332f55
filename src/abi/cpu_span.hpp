// What the span functions that the plug-in writes need from the runtime.
#pragma once

#include <cstdint>

#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail {

// x86-64's levels 1, 3 and 4.
enum class cpu_level : std::int32_t { baseline, avx2, avx512 };

}  // namespace sheaf::detail

extern "C" {

// The best that this processor runs, or what SHEAF_CPU_LEVEL lowers that to.
SHEAF_API extern sheaf::detail::cpu_level __sheaf_cpu_level;

// At least `bytes` of page-aligned memory, which the calling thread has until its next call. Throws std::bad_alloc.
SHEAF_API void* __sheaf_frame(std::uint64_t bytes);

// Runs the units [begin, end) on fibers, for a span that cannot run them itself. Throws std::bad_alloc.
SHEAF_API void __sheaf_run_on_fibers(sheaf::detail::item_function item, const void* closure, std::uint64_t begin,
                                     std::uint64_t end);

}  // extern "C"
