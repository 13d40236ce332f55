// The forms of kernel that have reductions. Each is one launch. An empty one still runs a block, as it may have to
// write identities.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/detail/kernel_forms.hpp>
#include <sycl/detail/reduction_set.hpp>

namespace sycl::detail {

template <class Item, class Reductions, class Kernel>
struct range_reduction_form {
  using traits = form_traits<has_plugin, true>;
  using id_type = id<Item::dimensions>;

  SHEAF_KERNEL_INLINE void run_span(std::uint64_t* position, std::uint64_t begin, std::uint64_t end) const {
    const std::uint64_t least = extent.size() / blocks, longer = extent.size() % blocks;
    for (std::uint64_t chunk = begin; chunk < end; ++chunk) {
      const std::uint64_t first = chunk * least + (chunk < longer ? chunk : longer), count = least + (chunk < longer);
      const std::size_t used = count < Reductions::longest_run ? count + 1 : Reductions::longest_run;
      typename Reductions::lanes own;
      reductions.clear(own, used);
      const auto tables = reductions.open_tables(chunk, blocks);
      const auto visit = [&](const id_type& index, std::size_t i) SHEAF_KERNEL_INLINE {
        reductions.call(kernel, builder::make<Item>(index, extent), own, i, tables);
      };
      const auto visit_run = [&](const id_type& start, std::size_t length)
                                 SHEAF_KERNEL_INLINE { for_each_in_run<true>(start, length, visit, position); };
      if (count != 0) for_each_run(extent, first, first + count, Reductions::longest_run, visit_run);
      reductions.merge_lanes(reductions.block_totals()[chunk], own, used);
    }
    reductions.finish_chunks(end - begin, blocks);
  }

  SHEAF_KERNEL_INLINE void run_item() const {
    typename Reductions::totals own;
    reductions.clear(own);
    const auto members = builder::make<group<1>>(false);
    const auto tables = reductions.open_tables(members);
    const std::size_t stride = work_item<1>::global_range()[0];
    std::size_t first = work_item<1>::global_id();
    // Unrolling gains nothing where the kernel waits for atomics.
    if constexpr (Item::dimensions == 1 && !Reductions::has_tables) first += run_tiles(own, tables, stride);
    if (first < extent.size()) {
      // The stride is added digit by digit, which needs no division.
      id_type index = delinearize(first, extent);
      const id_type step = delinearize(stride, extent);
      do {
        reductions.call(kernel, builder::make<Item>(index, extent), own, tables);
        index += step;
        for (int d = Item::dimensions - 1; d > 0; --d) {
          if (index[d] >= extent[d]) index[d] -= extent[d], ++index[d - 1];
        }
      } while (index[0] < extent[0]);
    }
    reductions.finish_item(members, own);
  }

  // Covers as much of the range as whole rounds of tiles do, and returns how much that is. A tile's positions differ by
  // constants, so a small kernel is unrolled, and has the loads of all of them in flight at once.
  SHEAF_KERNEL_INLINE std::size_t run_tiles(typename Reductions::totals& own,
                                            const table_access<typename Reductions::tables>& tables,
                                            std::size_t stride) const {
    constexpr std::size_t depth = 4, width = reduction_group_size;
    if (__sheaf_local_size(0) != width) return 0;
    const std::size_t offset = __sheaf_group_id(0) * depth * width + __sheaf_local_id(0);
    std::size_t done = 0;
    SHEAF_UNROLL(1)
    for (; extent[0] - done >= depth * stride; done += depth * stride) {
      for (std::size_t i = 0; i < depth; ++i) {
        reductions.call(kernel, builder::make<Item>(id_type(done + offset + i * width), extent), own, tables);
      }
    }
    return done;
  }

  Reductions reductions;
  range<Item::dimensions> extent;
  std::uint64_t blocks;
  Kernel kernel;
};

template <int Dimensions, class Reductions, class Kernel>
struct nd_range_reduction_form {
  using traits = form_traits<true, false>;

  SHEAF_KERNEL_INLINE void run_item() const {
    const auto item = builder::make<nd_item<Dimensions>>(offset);
    typename Reductions::totals own;
    reductions.clear(own);
    const auto tables = reductions.open_tables(item.get_group());
    if (!empty) reductions.call(kernel, item, own, tables);
    reductions.finish_item(item.get_group(), own);
  }

  Reductions reductions;
  id<Dimensions> offset;
  bool empty;
  Kernel kernel;
};

template <class Name, int Dimensions, std::size_t... Nth, class Kernel, class... Variables>
SHEAF_LOCAL void launch_reducing(command_group& commands, const range<Dimensions>& extent, std::index_sequence<Nth...>,
                                 const Kernel& kernel, const Variables&... variables) {
  using set = reduction_set<std::index_sequence<Nth...>, Variables...>;
  using item_type = item_for<Kernel, Dimensions, typename Variables::reducer_type&...>;
  const auto& bound = bind_handler<item_type, typename Variables::reducer_type&...>(commands, kernel);
  using form = range_reduction_form<item_type, set, std::decay_t<decltype(bound)>>;
  const launch_hints hints = commands.hints();
  sheaf::detail::launch_shape shape = reduction_shape(hints, free_shape(extent).units());
  if (hints.runs_spans && shape.groups[0] > set::most_chunks) shape.groups[0] = set::most_chunks;
  shape.scratch_bytes = set::scratch_bytes(shape.units(), hints.runs_spans ? shape.units() : 1);
  set_kernel<name_or_type<Name, Kernel>>(commands, shape,
                                         form{{nullptr, {{variables}...}}, extent, shape.units(), bound});
}

template <class Name, int Dimensions, std::size_t... Nth, class Kernel, class... Variables>
SHEAF_LOCAL void launch_reducing(command_group& commands, const nd_range<Dimensions>& space,
                                 std::index_sequence<Nth...>, const Kernel& kernel, const Variables&... variables) {
  using set = reduction_set<std::index_sequence<Nth...>, Variables...>;
  const auto& bound = bind_handler<nd_item<Dimensions>, typename Variables::reducer_type&...>(commands, kernel);
  using form = nd_range_reduction_form<Dimensions, set, std::decay_t<decltype(bound)>>;
  check_group_size<name_or_type<Name, Kernel>, form>(commands, space.get_local_range());
  sheaf::detail::launch_shape shape = grouped_shape(space);
  const bool empty = shape.units() == 0;
  if (empty) shape.groups[0] = 1;
  shape.scratch_bytes = set::scratch_bytes(shape.units(), 1);
  set_kernel<name_or_type<Name, Kernel>>(commands, shape,
                                         form{{nullptr, {{variables}...}}, space.get_offset(), empty, bound});
}

// Moves the kernel from the end of the arguments to the front.
template <class Name, class Space, class... Rest>
struct SHEAF_LOCAL reducing_launch {
  static void launch(command_group& commands, const Space& space, const Rest&... rest) {
    const pack<std::index_sequence_for<Rest...>, const Rest*...> arguments{{&rest}...};
    reorder(commands, space, arguments, std::make_index_sequence<sizeof...(Rest) - 1>());
  }

  template <class Arguments, std::size_t... Nth>
  static void reorder(command_group& commands, const Space& space, const Arguments& arguments,
                      std::index_sequence<Nth...> indices) {
    launch_reducing<Name>(commands, space, indices, *pack_at<sizeof...(Nth)>(arguments), *pack_at<Nth>(arguments)...);
  }
};

}  // namespace sycl::detail
