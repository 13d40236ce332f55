#include "compiler/driver/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace sheaf::driver {
namespace {

[[noreturn]] void fail(const std::string& what, int error) { throw Error(what + ": " + std::strerror(error)); }

std::string read_all(int descriptor) {
  std::string text;
  char block[1 << 16];
  for (ssize_t size = 0; (size = read(descriptor, block, sizeof block)) != 0;) {
    if (size < 0) fail("cannot read a file", errno);
    text.append(block, size);
  }
  return text;
}

std::vector<char*> argv_of(const std::string& program, const Words& arguments) {
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& word : arguments) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

// For arguments that the system finds too long.
Words as_response_file(const Words& arguments) {
  std::string text;
  for (const std::string& word : arguments) {
    text += '"';
    for (const char c : word) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += "\"\n";
  }
  return {"@" + MemoryFile(text).leave_open()};
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(memfd_create("sheaf++", 0)) {
  if (descriptor_ < 0) fail("cannot make a temporary file", errno);
}

MemoryFile::MemoryFile(const std::string& text) : MemoryFile() {
  if (pwrite(descriptor_, text.data(), text.size(), 0) != static_cast<ssize_t>(text.size())) {
    fail("cannot write a temporary file", errno);
  }
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string MemoryFile::text() const {
  lseek(descriptor_, 0, SEEK_SET);
  return read_all(descriptor_);
}

std::string MemoryFile::leave_open() {
  std::string name = path();
  descriptor_ = -1;
  return name;
}

int run_program(const std::string& program, const Words& arguments, int stream, const MemoryFile* capture) {
  std::fflush(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (capture) posix_spawn_file_actions_adddup2(&actions, capture->descriptor(), stream);
  pid_t child = 0;
  const auto spawn = [&](const Words& words) {
    return posix_spawn(&child, program.c_str(), &actions, nullptr, argv_of(program, words).data(), environ);
  };
  int error = spawn(arguments);
  if (error == E2BIG) error = spawn(as_response_file(arguments));
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run '" + program + "'", error);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for '" + program + "'", errno);
  }
  if (WIFSIGNALED(status)) throw Error("'" + program + "' was stopped: " + strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void become_program(const std::string& program, const Words& arguments) {
  std::fflush(nullptr);
  execv(program.c_str(), argv_of(program, arguments).data());
  if (errno == E2BIG) execv(program.c_str(), argv_of(program, as_response_file(arguments)).data());
  fail("cannot run '" + program + "'", errno);
}

void keep_standard_input() {
  if (dup2(MemoryFile(read_all(STDIN_FILENO)).descriptor(), STDIN_FILENO) < 0) fail("cannot keep the input", errno);
}

}  // namespace sheaf::driver
