// Placeholder accessors that a command reaches through the heap, where they cannot be given its addresses.
#include <algorithm>
#include <atomic>
#include <vector>

#include "faces/sycl/accessor_keys.hpp"

namespace sycl::detail {
namespace {

constinit thread_local const required_buffers* buffers_of_running_task = nullptr;
// The running host tasks that required a placeholder. Relaxed: a thread that one of them starts is ordered after it.
constinit std::atomic<unsigned> tasks_with_placeholders{0};

bool is_in_closure(const core::Command& command, const core::Storage& storage) {
  bool is_found = false;
  for_each_accessor(command, [&](const accessor_core& accessor) { is_found |= id_in(accessor.key) == storage.id(); });
  return is_found;
}

// Whether the command requires one of the buffers, in host memory or in a device's, with no accessor in its closure.
bool may_use_heap(core::Submission& submission, std::uint64_t buffers, bool in_host_memory) {
  return std::ranges::any_of(submission.requirements(), [&](const core::Submission::Requirement& each) {
    if ((buffers & bit_of(*each.storage)) == 0 || (each.use.device == nullptr) != in_host_memory) return false;
    return !is_in_closure(submission.command(), *each.storage);
  });
}

}  // namespace

void command_group::serve_placeholders_on_heap() {
  if (may_use_heap(submission_, with_stale_placeholders_, true)) {
    fail(errc::kernel_argument,
         "a placeholder accessor is required but not captured by value, and its buffer has moved since it was made; "
         "make it after any call of set_write_back or set_final_data");
  }
  if (closure_owns_memory_ && may_use_heap(submission_, with_placeholders_, false)) {
    fail(errc::kernel_argument,
         "a kernel on a device with its own memory must capture placeholder accessors by value, and not in a container "
         "or behind a pointer");
  }
  if (task_buffers_ == nullptr) return;

  std::vector<required_buffers::entry> entries;
  for (const core::Submission::Requirement& each : submission_.requirements()) {
    entries.push_back({each.storage->id(), static_cast<char*>(each.address)});
  }
  task_buffers_->entries = fixed_array<required_buffers::entry>(entries);
  if (submission_.command().destroy == nullptr) set_closure_destructor(destroy<required_buffers>);
}

host_task_scope::host_task_scope(const required_buffers& buffers) noexcept
    : outer_(std::exchange(buffers_of_running_task, &buffers)) {
  if (buffers.entries.size() != 0) tasks_with_placeholders.fetch_add(1, std::memory_order_relaxed);
}

host_task_scope::~host_task_scope() {
  if (buffers_of_running_task->entries.size() != 0) tasks_with_placeholders.fetch_sub(1, std::memory_order_relaxed);
  buffers_of_running_task = outer_;
}

char* find_in_host_task(const accessor_core& placeholder) noexcept {
  if (buffers_of_running_task == nullptr) return nullptr;
  const auto offset = reinterpret_cast<std::uintptr_t>(placeholder.address);
  for (const required_buffers::entry& each : buffers_of_running_task->entries) {
    if (each.storage == id_in(placeholder.key)) return each.start + offset;
  }
  return nullptr;
}

char* address_in_host_task(const accessor_core& placeholder) {
  if (char* address = find_in_host_task(placeholder)) return address;
  // A thread that such a task has started cannot be told from any other.
  if (buffers_of_running_task == nullptr && tasks_with_placeholders.load(std::memory_order_relaxed) != 0) {
    return placeholder.host_address;
  }
  fail(errc::kernel_argument, "a placeholder accessor was used outside a command that passed it to handler::require");
}

}  // namespace sycl::detail
