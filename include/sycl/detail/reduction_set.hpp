// All the reductions of one launch, and how its blocks' results become one.
//
// A block is a work-group, or on a CPU a chunk of a range. Each leaves its totals in the launch's scratch memory and
// counts itself in the header. The last to do so combines them in a fixed order, so a result does not depend on timing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <sycl/detail/collectives.hpp>
#include <sycl/detail/kernel_record.hpp>

namespace sycl::detail {

// A tuple that is an aggregate, and costs little to compile.
template <std::size_t Index, class T>
struct pack_element {
  T value;
};
template <class Indices, class... Types>
struct pack;
template <std::size_t... Index, class... Types>
struct pack<std::index_sequence<Index...>, Types...> : pack_element<Index, Types>... {};

template <std::size_t Index, class T>
T& pack_at(pack_element<Index, T>& element) {
  return element.value;
}
template <std::size_t Index, class T>
const T& pack_at(const pack_element<Index, T>& element) {
  return element.value;
}

template <class Indices, class... Variables>
struct reduction_set;

template <std::size_t... Nth, class... Variables>
struct reduction_set<std::index_sequence<Nth...>, Variables...> {
  template <class... Types>
  using pack_of = pack<std::index_sequence<Nth...>, Types...>;
  using totals = pack_of<typename Variables::totals...>;

  static std::uint64_t scratch_bytes(std::uint64_t blocks) {
    constexpr std::uint64_t most = (UINT64_MAX - sheaf::detail::scratch_header_bytes) / sizeof(totals);
    return sheaf::detail::scratch_header_bytes + (blocks < most ? blocks : most) * sizeof(totals);
  }
  totals* block_totals() const {
    return reinterpret_cast<totals*>(static_cast<char*>(scratch) + sheaf::detail::scratch_header_bytes);
  }

  void clear(totals& own) const { (pack_at<Nth>(variables).clear(pack_at<Nth>(own)), ...); }
  void merge(totals& into, const totals& from) const {
    (pack_at<Nth>(variables).merge(pack_at<Nth>(into), pack_at<Nth>(from)), ...);
  }
  void publish(const totals& all) const { (pack_at<Nth>(variables).publish(pack_at<Nth>(all)), ...); }

  // Calls the kernel with reducers that add to `own`.
  template <class Kernel, class Item>
  SHEAF_KERNEL_INLINE void call(const Kernel& kernel, const Item& item, totals& own) const {
    call_with(kernel, item, pack_at<Nth>(variables).reducer_for(pack_at<Nth>(own))...);
  }

  // The results of a chunk on a CPU. The `i`th work-item of a run has its own wherever that lets the loop vectorise.
  static constexpr std::size_t longest_run = (Variables::needs_lanes || ...) ? 256 : SIZE_MAX;
  using lanes = pack_of<typename Variables::totals[Variables::needs_lanes ? longest_run : 1]...>;

  template <class Kernel, class Item>
  SHEAF_KERNEL_INLINE void call(const Kernel& kernel, const Item& item, lanes& own, std::size_t i) const {
    call_with(kernel, item, pack_at<Nth>(variables).reducer_for(pack_at<Nth>(own)[Variables::needs_lanes ? i : 0])...);
  }
  void clear(lanes& own, std::size_t used) const {
    (clear_lanes(pack_at<Nth>(variables), pack_at<Nth>(own), Variables::needs_lanes ? used : 1), ...);
  }
  void merge_lanes(totals& into, const lanes& own, std::size_t used) const {
    ((pack_at<Nth>(into) = total_of(pack_at<Nth>(variables), pack_at<Nth>(own), Variables::needs_lanes ? used : 1)),
     ...);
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

  // For one thread of a CPU, which has left the totals of `count` blocks.
  void finish_blocks(std::uint64_t count, std::uint64_t blocks) const {
    if (!arrive(count, blocks)) return;
    totals all = block_totals()[0];
    for (std::uint64_t block = 1; block < blocks; ++block) merge(all, block_totals()[block]);
    publish(all);
  }

  // For each work-item of a group, with what it has combined.
  template <class Group>
  void finish_item(const Group& members, totals& own) const {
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
    for (auto& element : own.at) element = fold<fold_kind::total>(members, element, variable.combine);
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
