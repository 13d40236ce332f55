// How a watched process reaches the `sheaf` tool.
//
// Under the tool it appends to the tool's journal, at once, so that a crash loses nothing. With SHEAF_CHECK=1 alone it
// keeps a journal of its own, and runs the tool on it whenever there is something to say.
#pragma once

#include <atomic>
#include <mutex>
#include <new>
#include <string>

#include "support/sanitizers.hpp"
#include "watch/journal.hpp"

namespace sheaf::detail::watch {

class Channel {
 public:
  enum class Verdict {
    pass,     // There is nothing to fail the run for, or the tool that started it will see to that.
    fail,     // The process should fail.
    unheard,  // The tool could not be run.
  };

  Channel();

  bool is_under_tool() const { return !path_.empty(); }

  template <class Entry>
  Verdict send(const Entry& entry) {
    std::string bytes(sizeof(journal::Header), '\0');
    journal::encode(bytes, entry);
    return send(Entry::type, bytes);
  }

  // Says, the first time, which program this is. Returns whether it was the first time.
  bool start();

 private:
  Verdict send(journal::Type type, std::string& bytes);
  Verdict run_tool(std::size_t news);

  const std::string path_;
  std::atomic<bool> has_started_{false};  // Relaxed: the tool takes entries in any order.
  std::mutex mutex_;
  std::string kept_;
};

// Runs a hook, which must neither throw nor look to ThreadSanitizer as if it ordered the program's threads.
template <class Action>
void unobtrusively(Action action) noexcept {
  const sanitizers::Hidden hidden;
  try {
    action();
  } catch (const std::bad_alloc&) {
    static constinit std::atomic_flag has_warned;
    if (!has_warned.test_and_set()) warn("memory has run out, so the report will be incomplete");
  }
}

// With links resolved. The name itself if there is no such file.
std::string real_path(const char* name);

}  // namespace sheaf::detail::watch
