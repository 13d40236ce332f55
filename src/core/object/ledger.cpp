#include "core/object/ledger.hpp"

#include <atomic>
#include <memory>

#include "support/waiting.hpp"

namespace sheaf::detail {

const char* name_of(Kind kind) {
#define SHEAF_KIND(name) #name,
  constexpr std::array names{SHEAF_OBJECT_KINDS(SHEAF_KIND) "internal"};
#undef SHEAF_KIND
  return names[static_cast<std::size_t>(kind)];
}

namespace ledger {
namespace {

// Sequentially consistent, and read with `destroyed` first, so that a live count is never below zero.
struct alignas(cache_line) Shard {
  std::array<std::atomic<std::uint64_t>, kind_count> created{};
  std::array<std::atomic<std::uint64_t>, kind_count> destroyed{};
};

constinit std::array<Shard, 32> shards;

Shard& own_shard() {
  static constinit std::atomic<std::size_t> threads{0};
  static constinit thread_local Shard* shard = nullptr;
  if (shard == nullptr) [[unlikely]] {
    shard = &shards[threads.fetch_add(1, std::memory_order_relaxed) % shards.size()];
  }
  return *shard;
}

}  // namespace

void count_created(Kind kind) noexcept {
  if (kind != Kind::internal) ++own_shard().created[static_cast<std::size_t>(kind)];
}

void count_destroyed(Kind kind) noexcept {
  if (kind != Kind::internal) ++own_shard().destroyed[static_cast<std::size_t>(kind)];
}

std::array<Count, kind_count> read() {
  std::array<Count, kind_count> counts;
  for (std::size_t kind = 0; kind < kind_count; ++kind) {
    for (const Shard& shard : shards) counts[kind].destroyed += shard.destroyed[kind];
    for (const Shard& shard : shards) counts[kind].created += shard.created[kind];
  }
  return counts;
}

void reset_after_fork() noexcept { std::construct_at(&shards); }

}  // namespace ledger
}  // namespace sheaf::detail
