#include "compiler/driver/process.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "support/subprocess.hpp"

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

Words command_of(const std::string& program, Words arguments) {
  arguments.insert(arguments.begin(), program);
  return arguments;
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
  detail::Streams streams;
  if (capture && stream == STDOUT_FILENO) streams.output = capture->descriptor();
  if (capture && stream == STDERR_FILENO) streams.errors = capture->descriptor();
  pid_t child = detail::spawn(command_of(program, arguments), streams);
  if (child == -E2BIG) child = detail::spawn(command_of(program, as_response_file(arguments)), streams);
  if (child < 0) fail("cannot run '" + program + "'", -child);

  const std::optional<int> status = detail::wait_for_end(child);
  if (!status) fail("cannot wait for '" + program + "'", errno);
  if (WIFSIGNALED(*status)) throw Error("'" + program + "' was stopped: " + strsignal(WTERMSIG(*status)));
  return WEXITSTATUS(*status);
}

void become_program(const std::string& program, const Words& arguments) {
  std::fflush(nullptr);
  execv(program.c_str(), detail::argv_of(command_of(program, arguments)).data());
  if (errno == E2BIG) execv(program.c_str(), detail::argv_of(command_of(program, as_response_file(arguments))).data());
  fail("cannot run '" + program + "'", errno);
}

void keep_standard_input() {
  if (dup2(MemoryFile(read_all(STDIN_FILENO)).descriptor(), STDIN_FILENO) < 0) fail("cannot keep the input", errno);
}

}  // namespace sheaf::driver
