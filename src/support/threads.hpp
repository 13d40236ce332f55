// Starts the runtime's threads, and says how many the process is entitled to.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

// What a runtime thread runs. It outlives its threads, so starting one allocates nothing that could be lost in a fork.
class ThreadBody {
 public:
  virtual void run_thread() noexcept = 0;

 protected:
  ~ThreadBody() = default;
};

// Starts a joinable thread with at least 8 MiB of stack, asynchronous signals blocked, and the process's affinity
// mask whatever the caller is pinned to. Returns nothing if the system has no thread to give.
std::optional<pthread_t> start_thread(ThreadBody& body, const char* name) noexcept;

// The processors in the process's affinity mask.
std::vector<unsigned> usable_processors();

// The number of processors' worth of time that the control group at `path` under `mount` may use, with its
// ancestors taken into account, or nothing if there is no limit.
std::optional<unsigned> cgroup_quota(const std::string& mount, std::string path);

// The threads that can make progress at once: the affinity mask, cut down to the control group's quota.
unsigned usable_concurrency();

// Whether the calling thread's stack has this much room left.
bool stack_has_room(std::size_t bytes) noexcept;

}  // namespace sheaf::detail
