// The host's own use of storage, outside any queue.
#pragma once

#include <cstddef>

#include "core/schedule/storage.hpp"

namespace sheaf::detail {

// While it lives, the host's copy is current and commands that conflict with the use wait.
class HostAccess {
 public:
  // Blocks until earlier commands that conflict are complete. The storage outlives this.
  HostAccess(Storage& storage, const Use& use);
  HostAccess(const HostAccess&) = delete;
  ~HostAccess();

  // The start of the storage.
  std::byte* data() const { return data_; }
  // Where it holds up the commands that conflict.
  const Timeline& timeline() const { return *hold_.timeline; }

 private:
  std::byte* data_;
  Point hold_;
};

// Starts to bring the contents to the host, and returns the point at which they will be there.
Point fetch_to_host(Storage& storage);

}  // namespace sheaf::detail
