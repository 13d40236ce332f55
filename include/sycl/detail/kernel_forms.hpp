// The ways to launch a kernel. Each `launch_` function is what one of `handler`'s members forwards to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/detail/command_group.hpp>
#include <sycl/detail/kernel_record.hpp>
#include <sycl/detail/launch_shape.hpp>
#include <sycl/detail/range_loops.hpp>
#include <sycl/nd_item.hpp>

namespace sycl::detail {

template <class Kernel>
struct single_form {
  using traits = form_traits<has_plugin, true>;

  SHEAF_KERNEL_INLINE void run_item() const {
    if (__sheaf_local_id(0) == 0) kernel();
  }
  SHEAF_KERNEL_INLINE void run_span(std::uint64_t*, std::uint64_t, std::uint64_t) const { kernel(); }

  Kernel kernel;
};

template <class Item, class Kernel>
struct range_form {
  using traits = form_traits<has_plugin, true, sheaf::detail::kernel_record::one_item>;
  using id_type = id<Item::dimensions>;

  SHEAF_KERNEL_INLINE void operator()(const id_type& index, std::size_t = 0) const {
    kernel(builder::make<Item>(index, extent));
  }
  SHEAF_KERNEL_INLINE void run_item() const {
    if (!on_gpu()) return (*this)(work_item<Item::dimensions>::group_id());
    constexpr int last = Item::dimensions - 1;
    const bool is_nvidia = __sheaf_target() == sheaf::detail::target::nvptx;
    id_type index = work_item<Item::dimensions>::global_id();
    bool is_inside = index[last] < extent[last];
    SHEAF_UNROLL(2)
    for (int dimension = 0; dimension < last; ++dimension) {
      if (is_nvidia) index[dimension] += origin[last - dimension];
      is_inside &= index[dimension] < extent[dimension];
    }
    if (!is_inside) return;
    SHEAF_UNROLL(1)
    do {
      (*this)(index);
      index[last] += __sheaf_group_count(0) * __sheaf_local_size(0);
    } while (is_nvidia && index[last] < extent[last]);
  }
  SHEAF_KERNEL_INLINE void run_span(std::uint64_t* position, std::uint64_t begin, std::uint64_t end) const {
    // The plug-in marks the kernels that may assert, and those are run a work-item at a time.
    for_each_run(extent, begin, end, SIZE_MAX, [&](const id_type& first, std::size_t length) SHEAF_KERNEL_INLINE {
      for_each_in_run<!has_plugin>(first, length, *this, position);
    });
  }

  std::uint64_t origin[Item::dimensions];
  range<Item::dimensions> extent;
  Kernel kernel;
};

template <int Dimensions, class Kernel>
struct offset_kernel {
  SHEAF_KERNEL_INLINE void operator()(const item<Dimensions>& own) const {
    kernel(builder::make<item<Dimensions>>(own.get_id() + offset, own.get_range(), offset));
  }

  id<Dimensions> offset;
  Kernel kernel;
};

template <int Dimensions, class Kernel>
struct nd_range_form {
  using traits = form_traits<true, false>;

  SHEAF_KERNEL_INLINE void run_item() const { kernel(builder::make<nd_item<Dimensions>>(offset)); }

  id<Dimensions> offset;
  Kernel kernel;
};

// Tells the plug-in that only a group's leader gets past the start of a kernel.
#define SHEAF_HIERARCHICAL SHEAF_ANNOTATE("sheaf.hierarchical")

template <int Dimensions, class Kernel>
struct hierarchical_form {
  using traits = form_traits<true, false>;

  SHEAF_HIERARCHICAL SHEAF_KERNEL_INLINE void run_item() const {
    if (work_item<Dimensions>::local_id() == id<Dimensions>()) kernel(builder::make<group<Dimensions>>(true));
  }

  Kernel kernel;
};

// Defined in reduction_forms.hpp, which comes with `sycl::reduction`.
template <class Name, class Space, class... Rest>
struct SHEAF_LOCAL reducing_launch;

template <class Name, class Kernel>
SHEAF_LOCAL void launch_single(command_group& commands, const Kernel& kernel) {
  set_kernel<name_or_type<Name, Kernel>>(commands, {},
                                         single_form<bound_kernel<Kernel>>{bind_handler<>(commands, kernel)});
}

// `rest` is any reductions, and then the kernel.
template <class Name, int Dimensions, class... Rest>
SHEAF_LOCAL void launch_range(command_group& commands, range<Dimensions> extent, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 1) {
    using kernel_type = std::common_type_t<Rest...>;
    using item_type = item_for<kernel_type, Dimensions>;
    using form = range_form<item_type, bound_kernel<kernel_type, item_type>>;
    set_kernel<name_or_type<Name, kernel_type>>(commands, free_shape(extent),
                                                form{{}, extent, bind_handler<item_type>(commands, rest...)});
  } else {
    reducing_launch<Name, range<Dimensions>, std::decay_t<Rest>...>::launch(commands, extent, rest...);
  }
}

template <class Name, int Dimensions, class Kernel>
SHEAF_LOCAL void launch_range_offset(command_group& commands, range<Dimensions> extent, id<Dimensions> offset,
                                     const Kernel& kernel) {
  using shifted = offset_kernel<Dimensions, bound_kernel<Kernel, item<Dimensions>>>;
  launch_range<name_or_type<Name, Kernel>>(commands, extent,
                                           shifted{offset, bind_handler<item<Dimensions>>(commands, kernel)});
}

template <class Name, int Dimensions, class... Rest>
SHEAF_LOCAL void launch_nd_range(command_group& commands, nd_range<Dimensions> space, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 1) {
    using kernel_type = std::common_type_t<Rest...>;
    using form = nd_range_form<Dimensions, bound_kernel<kernel_type, nd_item<Dimensions>>>;
    check_group_size<name_or_type<Name, kernel_type>, form>(commands, space.get_local_range());
    set_kernel<name_or_type<Name, kernel_type>>(
        commands, grouped_shape(space), form{space.get_offset(), bind_handler<nd_item<Dimensions>>(commands, rest...)});
  } else {
    reducing_launch<Name, nd_range<Dimensions>, std::decay_t<Rest>...>::launch(commands, space, rest...);
  }
}

template <class Name, int Dimensions, class Kernel>
SHEAF_LOCAL void launch_work_groups(command_group& commands, range<Dimensions> groups, range<Dimensions> size,
                                    const Kernel& kernel) {
  using form = hierarchical_form<Dimensions, bound_kernel<Kernel, group<Dimensions>>>;
  check_group_size<name_or_type<Name, Kernel>, form>(commands, size);
  set_kernel<name_or_type<Name, Kernel>>(commands, repeat_group(Dimensions, &groups[0], &size[0]),
                                         form{bind_handler<group<Dimensions>>(commands, kernel)});
}

template <class Name, int Dimensions, class Kernel>
SHEAF_LOCAL void launch_work_groups(command_group& commands, range<Dimensions> groups, const Kernel& kernel) {
  using form = hierarchical_form<Dimensions, bound_kernel<Kernel, group<Dimensions>>>;
  range<Dimensions> size = range<Dimensions>() + 1;
  commands.choose_group_size(kernel_entry<name_or_type<Name, Kernel>, form>::record, Dimensions, &size[0]);
  launch_work_groups<Name>(commands, groups, size, kernel);
}

}  // namespace sycl::detail
