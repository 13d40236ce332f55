// A code object's library, loaded into the process. Its kernels and variables register themselves as any binary's do,
// and unloading it waits for its kernels as `dlclose` does.
#pragma once

#include <string_view>

#include "support/subprocess.hpp"

namespace sheaf::detail::hip {

// The bytes of the code object at an address, whose size only its header tells. Refuses what is no code object.
std::string_view code_object_at(const void* address);

class CodeLibrary {
 public:
  // Refuses a code object that is foreign, truncated or damaged, and says which on the standard error stream.
  explicit CodeLibrary(std::string_view code_object);
  CodeLibrary(const CodeLibrary&) = delete;
  ~CodeLibrary();

  // Null if there is none.
  void* find(const char* symbol) const;

 private:
  // The dynamic linker knows a library by its path, so this number must not be used again while it is loaded.
  const File file_;
  void* library_ = nullptr;
};

}  // namespace sheaf::detail::hip
