// What the checker knows of the memory that users allocate: where each block came from, and where it was freed.
//
// A freed block is kept from its pool for a while. As long as it is, nothing else can have its address, so any use
// of that address is a fault.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "core/memory/memory_pool.hpp"
#include "core/memory/regions.hpp"
#include "watch/faults.hpp"

namespace sheaf::detail::watch {

class Heap {
 public:
  explicit Heap(Faults& faults) : faults_(faults) {}

  void allocated(Checker::Record& record, const Region& info);
  // Returns the allocation's record, or null.
  Checker::Record* freed(const void* address, const Stack* stack);

  bool withholds(MemoryPool& pool, const Block& block);
  void give_back(MemoryPool& pool);

  // These report what is wrong, if anything is.
  void check_refused_free(const void* address);
  void check_unordered_free(const void* address, Context& context);
  void check_transfer(const Command& command, const Context& context);

  // As in "device allocation".
  static const char* name_of(MemoryKind kind);

 private:
  enum class State : std::uint8_t {
    live,
    freed,     // And its block is still with running work, or withheld.
    recycled,  // The address may be somebody else's by now.
  };

  struct Entry {
    Region info;
    Checker::Record* record;  // While it is live.
    const Stack* allocated;
    const Stack* freed = nullptr;
    State state = State::live;
  };
  using Entries = std::map<std::uintptr_t, Entry>;

  struct Withheld {
    MemoryPool* pool;
    Block block;
    Entries::iterator entry;
  };

  Entries::iterator entry_at(const void* address);
  std::optional<Entry> entry_around(const void* address);
  void recycle(Entry& entry);
  void release(std::unique_lock<std::mutex>& lock, const std::deque<Withheld>::iterator& withheld);
  void check_range(const char* role, const void* address, std::size_t bytes, const Context& context);
  void report(std::string_view name, const Entry* entry, const std::string& message);

  Faults& faults_;
  std::mutex mutex_;
  Entries entries_;                            // They do not overlap.
  Entries::iterator recent_ = entries_.end();  // Most lookups are for the same entry as the one before.
  std::size_t recycled_ = 0;
  std::deque<Withheld> withheld_;
  std::size_t withheld_bytes_ = 0;
};

}  // namespace sheaf::detail::watch
