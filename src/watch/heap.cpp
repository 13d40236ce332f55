#include "watch/heap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/memory/device.hpp"
#include "core/schedule/context.hpp"
#include "core/schedule/timeline.hpp"
#include "core/schedule/waits.hpp"
#include "support/text.hpp"
#include "watch/records.hpp"

namespace sheaf::detail::watch {
namespace {

constexpr std::size_t most_recycled = 16384;

// Many small blocks or a few large ones, so that a program's memory stays nearly as flat as it is unchecked.
bool may_withhold(std::size_t blocks, std::size_t bytes) {
  return (blocks <= 256 && bytes <= 8 << 20) || (blocks <= 8 && bytes <= 256 << 20);
}

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

std::string spell(const Region& info) {
  return std::string("a ") + Heap::name_of(info.kind) + " of " + format_bytes(info.size);
}

// Asking takes a system call, so each thread remembers a few pages that were.
bool is_mapped(std::uintptr_t address) {
  static constinit thread_local std::array<std::uintptr_t, 8> known{};
  const std::uintptr_t page_size = getpagesize();
  const std::uintptr_t page = address / page_size;
  if (page != 0 && known[page % known.size()] == page) return true;
  unsigned char is_resident = 0;
  if (mincore(reinterpret_cast<void*>(page * page_size), 1, &is_resident) != 0 && errno == ENOMEM) return false;
  known[page % known.size()] = page;
  return true;
}

// Host memory is anybody's, and a driver can reach the memory of its other devices.
bool is_foreign(const Region& info, const Context& context) {
  if (info.context == &context || info.kind == MemoryKind::host) return false;
  if (context.has(*info.device)) return true;
  return info.kind == MemoryKind::device && !info.device->capabilities().uses_host_memory &&
         &info.device->platform() != &context.devices().front()->platform();
}

}  // namespace

const char* Heap::name_of(MemoryKind kind) {
  if (kind == MemoryKind::host) return "host allocation";
  return kind == MemoryKind::device ? "device allocation" : "shared allocation";
}

void Heap::allocated(Checker::Record& record, const Region& info) {
  const std::uintptr_t begin = number(info.base);
  const Entry entry{info, &record, record.stack};
  const std::lock_guard lock(mutex_);
  // What the block overlaps has been recycled. An entry of the same size at the same place is used again.
  if (const auto same = entry_at(info.base); same != entries_.end() && same->second.info.size == info.size) {
    same->second = entry;
    --recycled_;
    return;
  }
  recent_ = entries_.end();
  auto next = entries_.lower_bound(begin);
  if (next != entries_.begin() && begin - std::prev(next)->first < std::prev(next)->second.info.size) --next;
  for (; next != entries_.end() && next->first < begin + std::max<std::size_t>(info.size, 1); --recycled_) {
    next = entries_.erase(next);
  }
  if (recycled_ > most_recycled) {
    recycled_ -= std::erase_if(entries_, [](const auto& old) { return old.second.state == State::recycled; });
  }
  recent_ = entries_.emplace(begin, entry).first;
}

Checker::Record* Heap::freed(const void* address, const Stack* stack) {
  const std::lock_guard lock(mutex_);
  const auto found = entry_at(address);
  if (found == entries_.end() || found->second.state != State::live) return nullptr;
  found->second.state = State::freed;
  found->second.freed = stack;
  return std::exchange(found->second.record, nullptr);
}

bool Heap::withholds(MemoryPool& pool, const Block& block) {
  std::unique_lock lock(mutex_);
  const auto found = entry_at(block.address);
  if (found == entries_.end() || found->second.state == State::recycled) return false;
  // A sanitizer has a quarantine of its own, and must see the free.
  if (!may_withhold(1, block.capacity) || sanitizers::watch_memory()) {
    recycle(found->second);
    return false;
  }
  try {
    withheld_.push_back({&pool, block, found});
  } catch (const std::bad_alloc&) {
    recycle(found->second);
    return false;
  }
  withheld_bytes_ += block.capacity;
  while (!may_withhold(withheld_.size(), withheld_bytes_)) release(lock, withheld_.begin());
  return true;
}

void Heap::give_back(MemoryPool& pool) {
  for (std::unique_lock lock(mutex_);;) {
    const auto withheld = std::ranges::find(withheld_, &pool, &Withheld::pool);
    if (withheld == withheld_.end()) return;
    release(lock, withheld);
  }
}

void Heap::recycle(Entry& entry) {
  entry.state = State::recycled;
  ++recycled_;
}

void Heap::release(std::unique_lock<std::mutex>& lock, const std::deque<Withheld>::iterator& withheld) {
  const auto [pool, block, entry] = *withheld;
  withheld_.erase(withheld);
  withheld_bytes_ -= block.capacity;
  recycle(entry->second);
  recent_ = entry;
  lock.unlock();
  pool->release(block);
  lock.lock();
}

Heap::Entries::iterator Heap::entry_at(const void* address) {
  if (recent_ == entries_.end() || recent_->first != number(address)) recent_ = entries_.find(number(address));
  return recent_;
}

std::optional<Heap::Entry> Heap::entry_around(const void* address) {
  const std::lock_guard lock(mutex_);
  const auto next = entries_.upper_bound(number(address));
  if (next == entries_.begin()) return std::nullopt;
  const auto& [begin, entry] = *std::prev(next);
  // Blocks are whole granules, so what follows an allocation in its last one is nobody else's.
  const std::size_t slack = sanitizers::watch_memory() ? 0 : -entry.info.size % backend::base_alignment;
  return number(address) - begin < entry.info.size + slack ? std::optional(entry) : std::nullopt;
}

void Heap::report(std::string_view name, const Entry* entry, const std::string& message) {
  faults_.report(name, [&](journal::Fault& fault) {
    fault.message = message;
    if (entry == nullptr) return;
    add_site(fault, "allocated at", entry->allocated);
    add_site(fault, "freed at", entry->freed);
  });
}

void Heap::check_refused_free(const void* address) {
  const std::optional<Entry> entry = entry_around(address);
  const std::string subject = format_address(address);
  if (!entry || (entry->state == State::recycled && address != entry->info.base)) {
    report("invalid-free", nullptr, subject + " was not allocated by Sheaf, or was freed long ago");
  } else if (address != entry->info.base) {
    report("invalid-free", &*entry,
           subject + " is " + format_bytes(number(address) - number(entry->info.base)) + " into " + spell(entry->info));
  } else if (entry->state == State::live) {
    report("invalid-free", &*entry, subject + " is " + spell(entry->info) + " that belongs to another context");
  } else {
    report("double-free", &*entry, subject + " is " + spell(entry->info) + " that has been freed already");
  }
}

void Heap::check_unordered_free(const void* address, Context& context) {
  if (std::ranges::all_of(context.busy_points(), query)) return;
  const std::optional<Entry> entry = entry_around(address);
  if (!entry || entry->state != State::live || entry->info.base != address || entry->info.context != &context) return;
  faults_.report("free-in-flight", [&](journal::Fault& fault) {
    fault.is_note = true;
    fault.message = spell(entry->info) +
                    " was freed while its context had work in flight. Sheaf keeps the memory until that work ends; "
                    "if the work uses it, other implementations need a wait first";
    add_site(fault, "allocated at", entry->allocated);
  });
}

void Heap::check_transfer(const Command& command, const Context& context) {
  using Kind = backend::Operation::Kind;
  const backend::Operation& operation = command.operation;
  if (operation.kind == Kind::fill) {
    check_range("the destination of a fill", operation.destination, operation.bytes, context);
  }
  const auto check_copy = [&](const backend::CopyPiece& piece) {
    if (piece.rows == 0 || piece.bytes == 0) return;
    check_range("the source of a copy", piece.source, (piece.rows - 1) * piece.source_pitch + piece.bytes, context);
    check_range("the destination of a copy", piece.destination,
                (piece.rows - 1) * piece.destination_pitch + piece.bytes, context);
  };
  if (operation.kind == Kind::copy) {
    check_copy({static_cast<char*>(operation.destination), static_cast<const char*>(operation.source), operation.bytes,
                1, 0, 0});
  }
  if (operation.kind == Kind::copy_pieces) std::ranges::for_each(operation.pieces, check_copy);
}

void Heap::check_range(const char* role, const void* address, std::size_t bytes, const Context& context) {
  const auto subject = [&] { return role + (" (" + format_bytes(bytes) + " at " + format_address(address) + ") "); };
  const std::optional<Entry> entry = entry_around(address);
  if (!entry || entry->state == State::recycled) {
    // A buffer's address on another kind of device need not be mapped on the host.
    if (!context.devices().front()->capabilities().uses_host_memory) return;
    if (is_mapped(number(address)) && is_mapped(number(address) + bytes - 1)) return;
    return report("foreign-pointer", nullptr, subject() + "is not all in the process's memory");
  }
  const std::size_t offset = number(address) - number(entry->info.base);
  if (entry->state == State::freed) {
    report("use-after-free", &*entry, subject() + "is in " + spell(entry->info) + " that has been freed");
  } else if (is_foreign(entry->info, context)) {
    report("foreign-pointer", &*entry, subject() + "is in " + spell(entry->info) + " that belongs to another context");
  } else if (offset > entry->info.size || bytes > entry->info.size - offset) {
    report("overrun", &*entry,
           subject() + "ends " + format_bytes(offset + bytes - entry->info.size) + " past " + spell(entry->info));
  }
}

}  // namespace sheaf::detail::watch
