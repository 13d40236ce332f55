// A hash table from addresses to pointers, which any thread may read with no lock while one thread changes it.
//
// It needs no constructor and is never destroyed. A table that has been outgrown may still have readers, so it is kept.
// All of those together are smaller than the newest.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "support/sanitizers.hpp"

namespace sheaf::detail {

template <class Value>
class AddressMap {
 public:
  Value* find(const void* key) const noexcept {
    const sanitizers::Hidden hidden;
    Table* table = table_.load(std::memory_order_acquire);
    if (table == nullptr) return nullptr;
    const Slot& slot = table->slot_for(key);
    // An empty slot may since have been given to another key.
    return slot.key.load(std::memory_order_acquire) == key && key != nullptr
               ? slot.value.load(std::memory_order_acquire)
               : nullptr;
  }

  // Does nothing if the key has a value.
  void offer(const void* key, Value* value) {
    Table* table = table_.load(std::memory_order_relaxed);
    if (table == nullptr || (table->slot_for(key).key == nullptr && 2 * table->used >= table->slots.size())) {
      table = grown(table);
      table_.store(table, std::memory_order_release);
    }
    table->offer(key, value);
  }

  // Does nothing unless the key has this value. The key keeps its slot, as later keys may have stepped over it.
  void withdraw(const void* key, Value* value) noexcept {
    if (Table* table = table_.load(std::memory_order_relaxed)) {
      table->slot_for(key).value.compare_exchange_strong(value, nullptr, std::memory_order_relaxed);
    }
  }

 private:
  struct Slot {
    std::atomic<const void*> key{nullptr};  // Set once.
    std::atomic<Value*> value{nullptr};     // Releases what it points at.
  };

  struct Table {
    // The key's, or the empty one where it would go.
    Slot& slot_for(const void* key) {
      const std::size_t mask = slots.size() - 1;
      for (std::size_t i = reinterpret_cast<std::uintptr_t>(key) * 0x9e3779b97f4a7c15U >> 32;; ++i) {
        const void* found = slots[i & mask].key.load(std::memory_order_acquire);
        if (found == key || found == nullptr) return slots[i & mask];
      }
    }

    void offer(const void* key, Value* value) {
      Slot& slot = slot_for(key);
      if (slot.value.load(std::memory_order_relaxed) == nullptr) slot.value.store(value, std::memory_order_release);
      used += slot.key.exchange(key, std::memory_order_release) == nullptr ? 1 : 0;
    }

    std::vector<Slot> slots;  // A power of two of them, at most half in use.
    Table* previous;
    std::size_t used = 0;
  };

  static Table* grown(Table* old) {
    auto* table = new Table{std::vector<Slot>(old != nullptr ? 2 * old->slots.size() : 64), old};
    if (old == nullptr) return table;
    for (const Slot& slot : old->slots) {
      if (slot.key != nullptr) table->offer(slot.key, slot.value);
    }
    return table;
  }

  std::atomic<Table*> table_{nullptr};  // Releases the table.
};

}  // namespace sheaf::detail
