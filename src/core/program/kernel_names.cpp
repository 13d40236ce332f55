#include "core/program/kernel_names.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include "support/error.hpp"

namespace sheaf::detail::kernel_names {
namespace {

using Table = std::map<const void*, kernel_record*>;  // By the address of the name.

constinit std::mutex mutex;
constinit Table* table = nullptr;  // Never destroyed.

}  // namespace

void add(kernel_record& kernel) noexcept {
  try {
    const std::lock_guard lock(mutex);
    if (table == nullptr) table = new Table;
    table->emplace(kernel.name, &kernel);
  } catch (const std::bad_alloc&) {
    warn("there is no memory to register a kernel; it can be launched, but not found by name");
  }
}

void withdraw(const Library& library) noexcept {
  const std::lock_guard lock(mutex);
  if (table != nullptr) std::erase_if(*table, [&](const auto& entry) { return library.contains(entry.second); });
}

std::vector<kernel_record*> all() {
  const std::lock_guard lock(mutex);
  std::vector<kernel_record*> kernels;
  if (table == nullptr) return kernels;
  for (const auto& [name, kernel] : *table) kernels.push_back(kernel);
  return kernels;
}

kernel_record* find(const char* name) noexcept {
  if (kernel_record* kernel = at(name, name)) return kernel;
  const std::lock_guard lock(mutex);
  if (table == nullptr) return nullptr;
  for (const auto& [address, kernel] : *table) {
    if (std::strcmp(kernel->name, name) == 0) return kernel;
  }
  return nullptr;
}

kernel_record* at(const void* address, const char* text) noexcept {
  const std::lock_guard lock(mutex);
  if (table == nullptr) return nullptr;
  const auto found = table->find(address);
  return found != table->end() && std::strcmp(found->second->name, text) == 0 ? found->second : nullptr;
}

void lock_for_fork() noexcept { mutex.lock(); }

void unlock_after_fork() noexcept { mutex.unlock(); }

}  // namespace sheaf::detail::kernel_names
