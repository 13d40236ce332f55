#include "tools/program.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "support/subprocess.hpp"
#include "watch/channel.hpp"

namespace sheaf::detail::tools {
namespace {

[[noreturn]] void fail_to(const std::string& action) {
  throw Failure("cannot " + action + ": " + std::strerror(errno));
}

class JournalFile {
 public:
  JournalFile() : path_(pattern()), file_(mkostemp(path_.data(), O_CLOEXEC)) {
    if (!file_) fail_to("make the temporary file " + pattern() + " (TMPDIR says where)");
  }
  ~JournalFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }
  int descriptor() const { return file_.get(); }

 private:
  static std::string pattern() {
    const char* folder = std::getenv("TMPDIR");
    return watch::real_path(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/sheaf-journal-XXXXXX";
  }

  std::string path_;
  File file_;
};

// The signal would end a process that has since run another program, and the id may be a stranger's by now.
bool takes_snapshots(pid_t process, const std::string& journal_path) {
  const std::string folder = "/proc/" + std::to_string(process);
  std::string text;
  std::getline(std::ifstream(folder + "/status"), text, '\0');
  const std::size_t caught = text.find("SigCgt:");
  if (caught == std::string::npos || (std::strtoull(&text[caught + 7], nullptr, 16) >> (SIGUSR2 - 1) & 1) == 0) {
    return false;
  }
  std::ifstream environment(folder + "/environ");
  while (std::getline(environment, text, '\0')) {
    if (text.ends_with(journal_path)) return true;
  }
  return false;
}

}  // namespace

void read_journal(int file, std::size_t& offset, const Listener& listen) {
  const auto read_at = [&](void* into, std::size_t size, std::size_t at) {
    return pread(file, into, size, static_cast<off_t>(at)) == static_cast<ssize_t>(size);
  };
  for (journal::Header header{}; read_at(&header, sizeof(header), offset); offset += sizeof(header) + header.size) {
    if (header.version != journal::version)
      throw Failure("the program's Sheaf library and this tool are of different releases");
    struct stat facts{};
    if (fstat(file, &facts) != 0 || header.size > facts.st_size - offset - sizeof(header)) return;
    Entry entry{header.type, static_cast<pid_t>(header.process), offset, std::string(header.size, '\0')};
    if (!read_at(entry.payload.data(), header.size, offset + sizeof(header))) return;
    listen(entry);
  }
}

std::string Ending::cause() const {
  if (signal == 0) return "exited with status " + std::to_string(status);
  return "was killed by signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
}

Ending run_watched(const std::vector<std::string>& program, const char* variable, const Listener& listen) {
  const JournalFile journal_file;
  for (const char* other : {"SHEAF_CHECK", "SHEAF_TRACE"}) unsetenv(other);
  setenv(variable, "1", 1);
  setenv(journal::path_variable, journal_file.path().c_str(), 1);

  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int each : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE})
    sigaddset(&awaited, each);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  const pid_t child = spawn(program);
  if (child < 0) {
    throw Failure("cannot run " + printable(program.front()) + ": " + std::strerror(-child),
                  child == -ENOENT ? 127 : 126);
  }

  std::set<pid_t> watched;
  std::size_t offset = 0;
  for (;;) {
    siginfo_t received{};
    const timespec pause{0, 50'000'000};
    const int signal = sigtimedwait(&awaited, &received, &pause);
    int status = 0;
    const bool has_ended = waitpid(child, &status, WNOHANG) == child;
    read_journal(journal_file.descriptor(), offset, [&](const Entry& entry) {
      watched.insert(entry.process);
      listen(entry);
    });
    if (has_ended)
      return WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)} : Ending{WEXITSTATUS(status)};

    if (signal == SIGUSR2 && std::string_view(variable) == "SHEAF_CHECK") {
      std::erase_if(watched, [&](pid_t process) { return !takes_snapshots(process, journal_file.path()); });
      for (const pid_t process : watched) kill(process, SIGUSR2);
      if (watched.empty()) warn("there is nothing to take a snapshot of: no running process has used Sheaf");
    } else if (signal > 0 && signal != SIGCHLD && signal != SIGPIPE && received.si_code != SI_KERNEL) {
      kill(child, signal);  // What comes from the terminal has reached it already.
    }
  }
}

void prepare_output(const std::string& path) {
  if (path.empty() || path == "-") return;
  std::string start(4, '\0');
  struct stat facts{};
  if (stat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode)) std::ifstream(path).read(start.data(), 4);
  if (start == "\177ELF" || start.starts_with("#!")) {
    throw Failure("will not overwrite the program " + path + "; put -- before the program to run");
  }
  if (!S_ISFIFO(facts.st_mode) && !File(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)))
    fail_to("write " + path);
}

void write_output(const std::string& path, const std::function<void(std::FILE*)>& write) {
  std::FILE* file = path == "-" ? stdout : std::fopen(path.c_str(), "we");
  if (file == nullptr) fail_to("write " + path);
  write(file);
  const bool has_failed = std::ferror(file) != 0;
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0 || has_failed) fail_to("write " + path);
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 127; }, '?');
  return text;
}

std::string counted(journal::Number count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 || noun.ends_with("_t") ? "" : "s");
}

}  // namespace sheaf::detail::tools
