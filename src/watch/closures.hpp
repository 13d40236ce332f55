// Finds the handles that a user's closure may own, without knowing its type.
//
// It reads the closure word by word, and then the heap blocks that those words point to the start of, as a
// std::function, a smart pointer or a container does. It cannot tell an owning pointer from another, so a finding is
// only a candidate. No read can fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace sheaf::detail::watch {

// A word that holds the address of something of the runtime's.
struct Sighting {
  std::uintptr_t where;
  const void* what;
  unsigned depth;  // The number of pointers that lead to it.
};

// Whose an address is.
enum class Owner : std::uint8_t {
  unknown,
  runtime,       // It is not looked into.
  runtime_only,  // No handle holds it either. So a block that does is the runtime's, reached by a stale pointer.
};

std::vector<Sighting> search_closure(const void* bytes, std::size_t size,
                                     const std::function<Owner(const void*)>& owner_of);

}  // namespace sheaf::detail::watch
