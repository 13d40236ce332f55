#include "core/object/handles.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <new>
#include <thread>

namespace sheaf::detail::handles {
namespace {

// A handle is, from the top: 30 bits of generation, 8 of type, and 26 of index.
constexpr int index_bits = 26;
constexpr int generation_shift = index_bits + 8;
constexpr std::uint64_t index_mask = (std::uint64_t{1} << index_bits) - 1;
constexpr std::uint64_t last_generation = ~std::uint64_t{0} >> generation_shift;
constexpr std::uint32_t first_chunk_size = 64;

struct Slot {
  // The open handle without its index, or 0; and in the index's place, the number of threads that are reading `object`.
  // Opening releases `object`, and a reader's leaving releases its reads to whoever closes.
  std::atomic<std::uint64_t> state{0};
  Object* object = nullptr;
  std::uint32_t generation = 0;
  std::atomic<std::uint32_t> next_free{0};  // An index plus one. Relaxed: `free_list` orders it.
};

// Each chunk is twice the size of the one before, and is never freed. Release and acquire.
constinit std::array<std::atomic<Slot*>, index_bits> chunks{};
constinit std::atomic<std::uint64_t> slot_count{0};  // Relaxed: it only hands out numbers.
// An index plus one, under a count of changes that tells a slot from itself taken and returned. Release and acquire.
// There is no mutex, which a fork could leave locked.
constinit std::atomic<std::uint64_t> free_list{0};

int chunk_of(std::uint64_t index) { return static_cast<int>(std::bit_width(index / first_chunk_size + 1)) - 1; }

Slot* slot_at(std::uint64_t index) {
  const int chunk = chunk_of(index);
  Slot* slots = chunks[chunk].load(std::memory_order_acquire);
  return slots != nullptr ? slots + (index + first_chunk_size - (std::uint64_t{first_chunk_size} << chunk)) : nullptr;
}

bool replace_first_free(std::uint64_t& seen, std::uint32_t first) {
  return free_list.compare_exchange_weak(seen, ((seen >> 32) + 1) << 32 | first, std::memory_order_acq_rel);
}

std::uint64_t take_index() {
  std::uint64_t seen = free_list.load(std::memory_order_acquire);
  while (const auto first = static_cast<std::uint32_t>(seen)) {
    if (replace_first_free(seen, slot_at(first - 1)->next_free.load(std::memory_order_relaxed))) return first - 1;
  }
  const std::uint64_t index = slot_count.fetch_add(1, std::memory_order_relaxed);
  if (index > index_mask) throw std::bad_alloc();
  if (slot_at(index) == nullptr) {
    const sanitizers::Hidden hidden;
    Slot* fresh = new Slot[std::size_t{first_chunk_size} << chunk_of(index)];
    Slot* none = nullptr;
    if (!chunks[chunk_of(index)].compare_exchange_strong(none, fresh, std::memory_order_acq_rel)) delete[] fresh;
  }
  return index;
}

// Replaces the state of the handle's slot with `change(state)`. Returns null, having done nothing, unless it is open.
template <class Change>
Slot* change_if_open(std::uint64_t handle, Type type, Change change) {
  if (static_cast<Type>(handle >> index_bits) != type || handle >> generation_shift == 0) return nullptr;
  Slot* slot = slot_at(handle & index_mask);
  if (slot == nullptr) return nullptr;
  std::uint64_t state = slot->state.load(std::memory_order_relaxed);
  while ((state & ~index_mask) == (handle & ~index_mask)) {
    if (slot->state.compare_exchange_weak(state, change(state), std::memory_order_acquire)) return slot;
  }
  return nullptr;
}

}  // namespace

std::uint64_t open(Object& object, Type type) {
  const std::uint64_t index = take_index();
  Slot& slot = *slot_at(index);
  const std::uint64_t stamp = std::uint64_t{++slot.generation} << generation_shift | std::uint64_t{type} << index_bits;
  slot.object = &object;
  slot.state.store(stamp, std::memory_order_release);
  return stamp | index;
}

Ref<Object> find(std::uint64_t handle, Type type) noexcept {
  Slot* slot = change_if_open(handle, type, [](std::uint64_t state) { return state + 1; });
  if (slot == nullptr) return {};
  Object* object = slot->object->try_retain() ? slot->object : nullptr;
  slot->state.fetch_sub(1, std::memory_order_release);
  return Ref<Object>::adopt(object);
}

bool close(std::uint64_t handle, Type type) noexcept {
  Slot* slot = change_if_open(handle, type, [](std::uint64_t state) { return state & index_mask; });
  if (slot == nullptr) return false;
  while (slot->state.load(std::memory_order_acquire) != 0) std::this_thread::yield();
  slot->object = nullptr;
  if (slot->generation == last_generation) return true;  // It is retired, so that no handle ever comes back.
  std::uint64_t seen = free_list.load(std::memory_order_relaxed);
  do {
    slot->next_free.store(static_cast<std::uint32_t>(seen), std::memory_order_relaxed);
  } while (!replace_first_free(seen, static_cast<std::uint32_t>(handle & index_mask) + 1));
  return true;
}

}  // namespace sheaf::detail::handles
