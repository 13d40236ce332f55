// Starts other programs, with no shell between.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

// Owns a descriptor, which may be negative.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  ~File() {
    if (*this) close(descriptor_);
  }

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

// Descriptors for the child's standard streams. A negative one leaves it the caller's.
struct Streams {
  int input = -1;
  int output = -1;
  int errors = -1;
};

// The words as `exec` takes them. They outlive the result.
inline std::vector<char*> argv_of(const std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index) {
    arguments[index] = const_cast<char*>(command[index].c_str());
  }
  return arguments;
}

// Looks for the program in the search path, and starts it with no signal blocked. Returns its id, or minus the error.
inline pid_t spawn(const std::vector<std::string>& command, Streams streams = {}) {
  const std::vector<char*> arguments = argv_of(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const int source : {streams.input, streams.output, streams.errors}) {
    if (source >= 0) posix_spawn_file_actions_adddup2(&actions, source, target);
    ++target;
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : -error;
}

// Returns the status as `waitpid` gives it, or nothing if the program's own SIGCHLD handling has taken it.
inline std::optional<int> wait_for_end(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return status;
}

// Returns the exit status, or -1 if there is none.
inline int wait_for_exit(pid_t child) {
  const std::optional<int> status = wait_for_end(child);
  return status && WIFEXITED(*status) ? WEXITSTATUS(*status) : -1;
}

}  // namespace sheaf::detail
