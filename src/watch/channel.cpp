#include "watch/channel.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "support/subprocess.hpp"

namespace sheaf::detail::watch {
namespace {

bool write_all(const File& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string journal_path() {
  const char* path = std::getenv(journal::path_variable);
  return path != nullptr ? path : "";
}

// The one that was installed with this library, or else whichever the search path has.
std::string tool_path() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<const void*>(&tool_path), &info) == 0) return "sheaf";
  const std::string library = real_path(info.dli_fname);
  const std::string beside = library.substr(0, library.rfind('/')) + "/../bin/sheaf";
  return access(beside.c_str(), X_OK) == 0 ? beside : "sheaf";
}

// Found before the program can change its directory.
const std::string& tool() {
  static const auto* path = new std::string(tool_path());
  return *path;
}

}  // namespace

Channel::Channel() : path_(journal_path()) { tool(); }

bool Channel::start() {
  if (has_started_.load(std::memory_order_relaxed) || has_started_.exchange(true)) return false;
  send(journal::Start{program_invocation_short_name});
  return true;
}

Channel::Verdict Channel::send(journal::Type type, std::string& bytes) {
  const journal::Header header{journal::version, type, static_cast<journal::Number>(getpid()),
                               bytes.size() - sizeof(header)};
  std::memcpy(bytes.data(), &header, sizeof(header));
  // Opened each time, as a program may close descriptors that it does not know. A daemon may outlive the file.
  const File file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file && write_all(file, bytes)) return Verdict::pass;
  if (type == journal::Type::spans) return Verdict::unheard;

  const std::lock_guard lock(mutex_);
  const std::size_t old_size = kept_.size();
  kept_ += bytes;
  if (type == journal::Type::start) return Verdict::pass;
  const Verdict verdict = run_tool(old_size);
  if (type == journal::Type::snapshot) kept_.resize(old_size);
  return verdict;
}

// The tool reads the whole journal, and prints what lies at `news` and beyond.
Channel::Verdict Channel::run_tool(std::size_t news) {
  const File input(memfd_create("sheaf-journal", MFD_CLOEXEC));
  if (!input || !write_all(input, kept_)) return Verdict::unheard;
  const pid_t child = spawn({tool(), "report-journal", std::to_string(news)}, {.input = input.get()});
  const int status = child > 0 ? wait_for_exit(child) : -1;
  return status == 0 ? Verdict::pass : status < 0 ? Verdict::unheard : Verdict::fail;
}

std::string real_path(const char* name) {
  std::array<char, PATH_MAX> path{};
  return realpath(name, path.data()) != nullptr ? path.data() : name;
}

}  // namespace sheaf::detail::watch
