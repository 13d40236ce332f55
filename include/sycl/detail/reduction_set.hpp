// All the reductions of one launch, and how its blocks' results become one.
//
// A block is a work-group, or on a CPU a chunk of a range. Each leaves its totals in the launch's scratch memory and
// counts itself in the header. The last to do so combines them in a fixed order, so a result does not depend on timing.
//
// Large spans are in tables, after the blocks' totals. A chunk has its own. Work-groups all share one: the first to
// start clears it, they add to it atomically, and the last to finish publishes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <sycl/detail/collectives.hpp>
#include <sycl/detail/kernel_record.hpp>
#include <sycl/detail/pack.hpp>
#include <sycl/detail/shared_partials.hpp>

namespace sycl::detail {

// Where a work-item adds to large spans. `owner` is as in `sharing`.
template <class Table>
struct table_access {
  Table* table = nullptr;
  std::uint64_t owner = 0;
};

template <class Indices, class... Variables>
struct reduction_set;

template <std::size_t... Nth, class... Variables>
struct reduction_set<std::index_sequence<Nth...>, Variables...> {
  template <class... Types>
  using pack_of = pack<std::index_sequence<Nth...>, Types...>;
  using totals = pack_of<typename Variables::totals...>;
  using tables = pack_of<typename Variables::table...>;
  static constexpr bool has_tables = (Variables::is_large || ...);
  // Chunks have tables of their own, so there are only as many as fit in 256 MiB.
  static constexpr std::uint64_t most_chunks = has_tables ? (256 << 20) / sizeof(tables) + 1 : UINT64_MAX;

  static std::uint64_t scratch_bytes(std::uint64_t blocks, std::uint64_t table_count) {
    // A size that no device has stands for all that are larger.
    constexpr std::uint64_t most_blocks = UINT64_MAX / 2 / sizeof(totals);
    return tables_offset(blocks < most_blocks ? blocks : most_blocks) + (has_tables ? table_count * sizeof(tables) : 0);
  }
  totals* block_totals() const {
    return reinterpret_cast<totals*>(static_cast<char*>(scratch) + sheaf::detail::scratch_header_bytes);
  }
  tables* first_tables(std::uint64_t blocks) const {
    return reinterpret_cast<tables*>(static_cast<char*>(scratch) + tables_offset(blocks));
  }

  void clear(totals& own) const { (pack_at<Nth>(variables).clear(pack_at<Nth>(own)), ...); }
  void merge(totals& into, const totals& from) const {
    (pack_at<Nth>(variables).merge(pack_at<Nth>(into), pack_at<Nth>(from)), ...);
  }
  void publish(const totals& all) const { (pack_at<Nth>(variables).publish(pack_at<Nth>(all)), ...); }

  // Calls the kernel with reducers that add to `own`, or to the tables.
  template <class Kernel, class Item>
  SHEAF_KERNEL_INLINE void call(const Kernel& kernel, const Item& item, totals& own,
                                const table_access<tables>& large) const {
    call_with(kernel, item, pack_at<Nth>(variables).reducer_for(pack_at<Nth>(own), part_of<Nth>(large))...);
  }

  // The results of a chunk on a CPU. The `i`th work-item of a run has its own wherever that lets the loop vectorise.
  static constexpr std::size_t longest_run = (Variables::needs_lanes || ...) ? 256 : SIZE_MAX;
  using lanes = pack_of<typename Variables::totals[Variables::needs_lanes ? longest_run : 1]...>;

  template <class Kernel, class Item>
  SHEAF_KERNEL_INLINE void call(const Kernel& kernel, const Item& item, lanes& own, std::size_t i,
                                const table_access<tables>& large) const {
    call_with(
        kernel, item,
        pack_at<Nth>(variables).reducer_for(pack_at<Nth>(own)[Variables::needs_lanes ? i : 0], part_of<Nth>(large))...);
  }
  void clear(lanes& own, std::size_t used) const {
    (clear_lanes(pack_at<Nth>(variables), pack_at<Nth>(own), Variables::needs_lanes ? used : 1), ...);
  }
  void merge_lanes(totals& into, const lanes& own, std::size_t used) const {
    ((pack_at<Nth>(into) = total_of(pack_at<Nth>(variables), pack_at<Nth>(own), Variables::needs_lanes ? used : 1)),
     ...);
  }

  // For one thread of a CPU, before it runs a chunk.
  table_access<tables> open_tables(std::uint64_t chunk, std::uint64_t blocks) const {
    if constexpr (has_tables) {
      tables& own = first_tables(blocks)[chunk];
      (pack_at<Nth>(variables).clear(pack_at<Nth>(own), 0, 1), ...);
      return {&own, 0};
    }
    return {};
  }

  // For each work-item of a group, before the kernel. A group waits only for one that is running already.
  template <class Group>
  table_access<tables> open_tables([[maybe_unused]] const Group& members) const {
    if constexpr (has_tables) {
      tables& shared = *first_tables(members.get_group_linear_range());
      if (broadcast(members, members.leader() && counter(groups_started)++ == 0, 0)) {
        (pack_at<Nth>(variables).clear(pack_at<Nth>(shared), rank_in(members), size_of(members)), ...);
        group_barrier(members, memory_scope::device);
        if (members.leader()) counter(is_cleared).store(1, memory_order::release);
      } else if (members.leader()) {
        while (counter(is_cleared).load(memory_order::acquire) == 0) {
        }
      }
      group_barrier(members, memory_scope::device);
      return {&shared, members.get_group_linear_id() * size_of(members) + rank_in(members) + 1};
    }
    return {};
  }

  // Counts blocks that have left their totals, and says whether they were the last.
  bool arrive(std::uint64_t count, std::uint64_t blocks) const {
    using sheaf::detail::scope;
    auto* arrived = static_cast<std::uint64_t*>(__sheaf_atomic_scope(scratch, scope::device));
    if (on_gpu()) {
      __sheaf_fence(__ATOMIC_RELEASE, scope::device);
      if (__atomic_fetch_add(arrived, count, __ATOMIC_RELAXED) + count != blocks) return false;
      __sheaf_fence(__ATOMIC_ACQUIRE, scope::device);
    } else if (__atomic_add_fetch(arrived, count, __ATOMIC_ACQ_REL) != blocks) {
      return false;
    }
    __atomic_store_n(arrived, 0, __ATOMIC_RELAXED);
    return true;
  }

  // For one thread of a CPU, which has left the totals of `count` blocks. Says whether they were the last.
  bool finish_blocks(std::uint64_t count, std::uint64_t blocks) const {
    if (!arrive(count, blocks)) return false;
    totals all = block_totals()[0];
    for (std::uint64_t block = 1; block < blocks; ++block) merge(all, block_totals()[block]);
    publish(all);
    return true;
  }

  // The same, where the blocks are chunks.
  void finish_chunks(std::uint64_t count, std::uint64_t blocks) const {
    if (!finish_blocks(count, blocks)) return;
    if constexpr (has_tables) {
      tables* const all = first_tables(blocks);
      for (std::uint64_t chunk = 1; chunk < blocks; ++chunk) {
        (pack_at<Nth>(variables).merge(pack_at<Nth>(*all), pack_at<Nth>(all[chunk])), ...);
      }
      (pack_at<Nth>(variables).publish(pack_at<Nth>(*all), 0, 1), ...);
    }
  }

  // For each work-item of a group, with what it has combined.
  template <class Group>
  void finish_item(const Group& members, totals& own) const {
    if constexpr (has_tables) close_tables(members);
    const std::uint64_t blocks = members.get_group_linear_range();
    totals& block = block_totals()[members.get_group_linear_id()];
    if (__sheaf_target() == sheaf::detail::target::cpu_fibers) {
      // Work-items take turns, so they need no barrier, and a kernel that has none stays a plain loop.
      const std::uint32_t before = __sheaf_item->returned;
      before == 0 ? void(block = own) : merge(block, own);
      if (before + 1 == size_of(members)) finish_blocks(1, blocks);
    } else if constexpr (has_plugin) {
      (fold_group(members, pack_at<Nth>(variables), pack_at<Nth>(own)), ...);
      if (members.leader()) block = own;
      if (on_gpu()) {
        finish_group(members, blocks);
      } else if (members.leader()) {
        finish_blocks(1, blocks);
      }
    }
  }

  void* scratch;  // The lane sets it, so it must be the closure's first member.
  pack_of<Variables...> variables;

 private:
  // The words of the scratch memory's header.
  enum header_word { blocks_arrived, groups_started, is_cleared, groups_finished };

  launch_atomic<std::uint64_t> counter(header_word word) const {
    return launch_atomic<std::uint64_t>(static_cast<std::uint64_t*>(scratch)[word]);
  }

  static std::uint64_t tables_offset(std::uint64_t blocks) {
    const std::uint64_t end = sheaf::detail::scratch_header_bytes + blocks * sizeof(totals);
    return (end + alignof(tables) - 1) / alignof(tables) * alignof(tables);
  }

  template <std::size_t Index>
  static auto part_of([[maybe_unused]] const table_access<tables>& large) {
    using access = table_access<std::remove_reference_t<decltype(pack_at<Index>(*large.table))>>;
    if constexpr (has_tables) return access{&pack_at<Index>(*large.table), large.owner};
    return access{};
  }

  template <class Group>
  void close_tables(const Group& members) const {
    const std::uint64_t groups = members.get_group_linear_range();
    group_barrier(members, memory_scope::device);
    const bool is_last = members.leader() && counter(groups_finished).fetch_add(1, memory_order::acq_rel) + 1 == groups;
    if (!broadcast(members, is_last, 0)) return;
    atomic_fence(memory_order::acquire, memory_scope::device);
    const tables& shared = *first_tables(groups);
    (pack_at<Nth>(variables).publish(pack_at<Nth>(shared), rank_in(members), size_of(members)), ...);
    if (!members.leader()) return;
    for (const header_word word : {groups_started, is_cleared, groups_finished}) counter(word).store(0);
  }

  template <class Kernel, class Item, class... Reducers>
  SHEAF_KERNEL_INLINE static void call_with(const Kernel& kernel, const Item& item, Reducers&&... reducers) {
    kernel(Item(item), reducers...);
  }

  template <class Variable>
  static void clear_lanes(const Variable& variable, typename Variable::totals* own, std::size_t used) {
    for (std::size_t i = 0; i < used; ++i) variable.clear(own[i]);
  }

  template <class Variable>
  static auto total_of(const Variable& variable, const typename Variable::totals* own, std::size_t used) {
    typename Variable::totals total = own[0];
    for (std::size_t i = 1; i < used; ++i) variable.merge(total, own[i]);
    return total;
  }

  template <class Group, class Variable>
  static void fold_group(const Group& members, const Variable& variable, typename Variable::totals& own) {
    if constexpr (!Variable::is_large) {
      for (auto& element : own.at) element = fold<fold_kind::total>(members, element, variable.combine);
    }
  }

  template <class Group>
  void finish_group(const Group& members, std::uint64_t blocks) const {
    if (!broadcast(members, members.leader() && arrive(1, blocks), 0)) return;
    totals all;
    clear(all);
    for (std::uint64_t block = rank_in(members); block < blocks; block += size_of(members)) {
      merge(all, block_totals()[block]);
    }
    (fold_group(members, pack_at<Nth>(variables), pack_at<Nth>(all)), ...);
    if (members.leader()) publish(all);
  }
};

}  // namespace sycl::detail
