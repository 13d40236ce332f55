// What the code that the plug-in writes for a CPU needs from the runtime.
#pragma once

#include <cstdint>

#include <sheaf/detail/builtins.hpp>
#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail {

// x86-64's levels 1, 3 and 4.
enum class cpu_level : std::int32_t { baseline, avx2, avx512 };

}  // namespace sheaf::detail

extern "C" {

// The best that this processor runs, or what SHEAF_CPU_LEVEL lowers that to.
SHEAF_API extern sheaf::detail::cpu_level __sheaf_cpu_level;

// A launch that moves more than twice this may store past the cache. It is set before the first launch.
SHEAF_API extern std::uint64_t __sheaf_cache_bytes;

// At least `bytes` of page-aligned memory, which the calling thread has until its next call. Throws std::bad_alloc.
SHEAF_API void* __sheaf_frame(std::uint64_t bytes);

// Calls `part(context)` on fibers for each work-item of one group. Throws std::bad_alloc.
SHEAF_API void __sheaf_run_region(sheaf::detail::item_function part, const void* context);
// The same for no more than the first `length` work-items of each row.
SHEAF_API void __sheaf_run_rows(sheaf::detail::item_function part, const void* context, std::uint32_t length);

// Where the running work-item made its latest call.
SHEAF_API extern __thread const sheaf::detail::cpu_place* __sheaf_place __attribute__((tls_model("initial-exec")));

// Waits until no lane of the sub-group is behind `place`, and returns those that are there.
SHEAF_API std::uint32_t __sheaf_converge(const sheaf::detail::cpu_place* place) noexcept;
// Does the same before an access, if the kernel runs in lockstep and `address` is null or in local memory.
SHEAF_API void __sheaf_step(const sheaf::detail::cpu_place* place, const void* address) noexcept;

// Ends the program, for a kernel that cannot go on rightly.
[[noreturn]] SHEAF_API void __sheaf_stop(const char* message) noexcept;

}  // extern "C"
