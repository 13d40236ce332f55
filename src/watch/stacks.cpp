#include "watch/stacks.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "watch/channel.hpp"

namespace sheaf::detail::watch {
namespace {

constexpr std::size_t most_frames = 40;
constexpr std::size_t most_steps = 1 << 15;

struct Mapping {
  const char* name;  // Empty for the program.
  std::uintptr_t bias;
};

std::optional<Mapping> mapping_at(std::uintptr_t address) {
  std::pair<std::uintptr_t, std::optional<Mapping>> search{address, std::nullopt};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || wanted - info->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
          found = Mapping{info->dlpi_name, info->dlpi_addr};
          return 1;
        }
        return 0;
      },
      &search);
  return search.second;
}

}  // namespace

journal::Addresses addresses_of(const Stack* stack) {
  journal::Addresses addresses;
  if (stack == nullptr) return addresses;
  for (const Frame& frame : *stack) addresses.push_back({*frame.file, frame.offset});
  return addresses;
}

std::size_t own_shard() {
  static constinit std::atomic<std::size_t> threads{0};
  static constinit thread_local std::size_t shard = shard_count;
  if (shard == shard_count) shard = threads.fetch_add(1, std::memory_order_relaxed) % shard_count;
  return shard;
}

__attribute__((noinline)) const Stack* Stacks::capture() {
  const auto* innermost = static_cast<const std::uintptr_t*>(__builtin_frame_address(0)) + 1;
  Cache& cache = caches_[own_shard()];
  if (cache.is_busy.exchange(true, std::memory_order_acquire)) return intern(unwind(innermost));
  const struct Busy {
    Cache& cache;
    ~Busy() { cache.is_busy.store(false, std::memory_order_release); }
  } busy{cache};

  const unsigned generation = generation_.load(std::memory_order_relaxed);
  if (cache.generation == generation) {
    if (const Stack* known = cache.find(innermost)) return known;
  }
  if (std::exchange(cache.generation, generation) != generation || cache.steps.size() > most_steps) {
    cache.roots = {};
    cache.steps.clear();
  }
  const std::vector<Return> returns = unwind(innermost);
  const Stack* stack = intern(returns);
  const bool is_repeatable = !returns.empty() && returns.front().slot == innermost &&
                             std::ranges::all_of(returns, [](Return each) { return each.slot != nullptr; });
  if (is_repeatable) cache.add(returns, stack);
  return stack;
}

void Stacks::forget_addresses() noexcept {
  generation_.fetch_add(1, std::memory_order_relaxed);
  const std::lock_guard lock(mutex_);
  loaded_.clear();
}

std::size_t Stacks::Cache::bucket_of(const std::uintptr_t* slot) {
  return reinterpret_cast<std::uintptr_t>(slot) * 0x9E37'79B9'7F4A'7C15 >> 58;
}

// A slot is read only once those inside it have matched, so it lies in a live frame of this thread.
__attribute__((no_sanitize("address", "thread"))) const Stack* Stacks::Cache::find(
    const std::uintptr_t* innermost) const {
  const Step* step = roots[bucket_of(innermost)];
  while (step != nullptr && (step->where.slot != innermost || step->where.address != *innermost)) step = step->sibling;
  while (step != nullptr && step->stack == nullptr) {
    step = step->caller;
    while (step != nullptr && *step->where.slot != step->where.address) step = step->sibling;
  }
  return step != nullptr ? step->stack : nullptr;
}

void Stacks::Cache::add(std::span<const Return> returns, const Stack* stack) {
  Step** level = &roots[bucket_of(returns.front().slot)];
  for (const Return& each : returns) {
    Step* step = *level;
    while (step != nullptr && (step->where.slot != each.slot || step->where.address != each.address)) {
      step = step->sibling;
    }
    if (step == nullptr) *level = step = &steps.emplace_back(Step{each, *level});
    if (&each == &returns.back()) step->stack = stack;
    level = &step->caller;
  }
}

std::vector<Stacks::Return> Stacks::unwind(const std::uintptr_t* innermost) {
  std::pair<const std::uintptr_t*, std::vector<Return>> walk{innermost, {}};
  walk.second.reserve(most_frames);
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [first, returns] = *static_cast<decltype(walk)*>(data);
        const std::uintptr_t address = _Unwind_GetIP(context);
        // Where a call pushes its return address. Other processors, and signals, leave it elsewhere.
        const auto* slot = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1;
        if (address == 0 || (returns.empty() && slot < first)) return _URC_NO_REASON;
        returns.push_back({*slot == address ? slot : nullptr, address});
        return returns.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return std::move(walk.second);
}

const Stack* Stacks::intern(std::span<const Return> returns) {
  const std::optional<Mapping> own = mapping_at(reinterpret_cast<std::uintptr_t>(&own_shard));
  Stack stack;
  for (const Return& each : returns) {
    const std::uintptr_t call = each.address - 1;
    const std::optional<Mapping> mapping = mapping_at(call);
    if (!mapping || (own && *own->name != '\0' && own->bias == mapping->bias)) continue;
    const std::lock_guard lock(mutex_);
    const std::string*& file = loaded_[mapping->name];
    if (file == nullptr) {
      file = &*files_.insert(real_path(*mapping->name != '\0' ? mapping->name : "/proc/self/exe")).first;
    }
    stack.push_back({file, call - mapping->bias});
  }
  const std::lock_guard lock(mutex_);
  return &*stacks_.insert(std::move(stack)).first;
}

}  // namespace sheaf::detail::watch
