// Asks Linux about the processor's caches.
#pragma once

#include <cstdint>
#include <optional>

namespace sheaf::detail::cpu {

// The bytes of last-level cache that so many threads of this process have between them. A processor may have several
// such caches, of which the C library gives the sum even where the process can reach only one.
std::optional<std::uint64_t> reachable_cache_bytes(unsigned threads);

}  // namespace sheaf::detail::cpu
