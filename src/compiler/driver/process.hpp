// Runs other programs, and holds what they write in files that have no name, and so need no removing.
#pragma once

#include <string>

#include "compiler/driver/command_line.hpp"

namespace sheaf::driver {

// Programs that are started while it is open inherit it.
class MemoryFile {
 public:
  MemoryFile();
  explicit MemoryFile(const std::string& text);
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  std::string text() const;
  // Keeps the file for the rest of the process, and returns its path.
  std::string leave_open();

 private:
  int descriptor_;
};

// Returns its exit status. What it writes to the descriptor `stream` goes to `capture`, if that is not null.
int run_program(const std::string& program, const Words& arguments, int stream = -1,
                const MemoryFile* capture = nullptr);

[[noreturn]] void become_program(const std::string& program, const Words& arguments);

// Replaces the standard input with a copy that can be read more than once.
void keep_standard_input();

}  // namespace sheaf::driver
