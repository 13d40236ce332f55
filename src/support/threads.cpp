#include "support/threads.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <fstream>

#include "support/sanitizers.hpp"

namespace sheaf::detail {
namespace {

// The mask when the library was loaded, before OpenMP or the user pinned the main thread.
const cpu_set_t& process_mask() {
  static const cpu_set_t mask = [] {
    cpu_set_t found;
    CPU_ZERO(&found);
    sched_getaffinity(getpid(), sizeof(found), &found);
    return found;
  }();
  return mask;
}

__attribute__((constructor)) void remember_process_mask() { process_mask(); }

void* thread_main(void* body) {
  const sanitizers::Hidden hidden;
  static_cast<ThreadBody*>(body)->run_thread();
  return nullptr;
}

std::optional<unsigned> quota_of(const std::string& folder) {
  long quota = 0;
  long period = 0;
  // Version 2 has both numbers in one file, with "max" for no limit. Version 1 has two files, and -1.
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

std::optional<pthread_t> start_thread(ThreadBody& body, const char* name) noexcept {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t stack = 0;
  pthread_attr_getstacksize(&attributes, &stack);
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(stack, 8 << 20));

  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, thread_main, &body);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (status != 0) return std::nullopt;

  pthread_setname_np(thread, name);
  pthread_setaffinity_np(thread, sizeof(cpu_set_t), &process_mask());
  return thread;
}

std::vector<unsigned> usable_processors() {
  std::vector<unsigned> processors;
  for (unsigned processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &process_mask())) processors.push_back(processor);
  }
  // The mask is empty on a machine with more processors than it can hold.
  const long online = processors.empty() ? std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L) : 0;
  for (unsigned processor = 0; processor < online; ++processor) processors.push_back(processor);
  return processors;
}

std::optional<unsigned> cgroup_quota(const std::string& mount, std::string path) {
  std::optional<unsigned> least;
  for (;;) {
    if (const auto quota = quota_of(mount + path)) least = std::min(least.value_or(*quota), *quota);
    const std::size_t slash = path.rfind('/');
    if (slash == std::string::npos) return least;
    path.resize(slash);
  }
}

unsigned usable_concurrency() {
  auto count = static_cast<unsigned>(usable_processors().size());
  std::ifstream groups("/proc/self/cgroup");
  // Each line is "id:controllers:path". Version 2 has no controllers.
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    count = std::min(count, cgroup_quota("/sys/fs/cgroup/" + controllers, path).value_or(count));
  }
  return count;
}

bool stack_has_room(std::size_t bytes) noexcept {
  thread_local std::uintptr_t bottom = 0;
  thread_local std::size_t size = 0;
  if (pthread_attr_t attributes; size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    bottom = reinterpret_cast<std::uintptr_t>(lowest);
  }
  // On a stack of the user's own making this is out of range, and the answer is no.
  const std::size_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - bottom;
  return room >= bytes && room <= size;
}

}  // namespace sheaf::detail
