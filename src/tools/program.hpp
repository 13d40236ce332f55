// Runs the user's program, and reads the journal that it and the processes that it starts write.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "watch/journal.hpp"

namespace sheaf::detail::tools {

// Ends the tool with a message.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, int status = 2) : std::runtime_error(message), status(status) {}
  int status;
};

struct Entry {
  journal::Type type;
  pid_t process;
  std::size_t offset;  // In the journal.
  std::string payload;

  template <class T>
  T as() const {
    std::string_view rest = payload;
    return journal::decode<T>(rest);
  }
};
using Listener = std::function<void(const Entry&)>;

// Passes on the complete entries from `offset`, and moves it past them.
void read_journal(int file, std::size_t& offset, const Listener& listen);

struct Ending {
  int status = 0;  // As a shell has it: 128 more than the signal, if there was one.
  int signal = 0;

  // As in "killed by signal 11 (Segmentation fault)".
  std::string cause() const;
};

// Runs the program with the variable set to 1, until it ends. Signals that are sent to the tool are passed on.
Ending run_watched(const std::vector<std::string>& program, const char* variable, const Listener& listen);

// Fails now if the file could not be written later, or is a program. "-" is the standard output.
void prepare_output(const std::string& path);
void write_output(const std::string& path, const std::function<void(std::FILE*)>& write);

// For a terminal: control characters become question marks.
std::string printable(std::string text);

// As in "1 leak" and "2 leaks".
std::string counted(journal::Number count, const std::string& noun);

}  // namespace sheaf::detail::tools
