// Carries out a launch's properties. Those that stand for a kernel attribute become that, on a wrapper of the kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/detail/command_group.hpp>
#include <sycl/detail/kernel_attributes.hpp>
#include <sycl/ext/oneapi/kernel_properties.hpp>

namespace sycl::detail {

namespace extension = ext::oneapi::experimental;

// A property's effect on the command, and its attribute in the kernel.
template <class Value>
struct property_effect {
  static_assert(!std::is_same_v<Value, Value>, "this is not a property of a kernel or of a launch");
};

struct no_effect {
  template <class Value>
  static void on_command(command_group& /*commands*/, const Value& /*value*/) {}
  static void in_kernel() {}
};

template <std::size_t... Sizes>
struct property_effect<extension::work_group_size_hint_key::value_t<Sizes...>> : no_effect {};

#ifdef __SHEAF_PLUGIN__
#define SHEAF_AS_ATTRIBUTE(property, T, name)                                                             \
  template <T... Constants>                                                                               \
  struct property_effect<extension::property##_key::value_t<Constants...>> : no_effect {                  \
    static void in_kernel() { attribute::require(attribute::constant<attribute::name(Constants...)>()); } \
  };
SHEAF_AS_ATTRIBUTE(work_group_size, std::size_t, reqd_work_group_size)
SHEAF_AS_ATTRIBUTE(sub_group_size, std::uint32_t, reqd_sub_group_size)
SHEAF_AS_ATTRIBUTE(device_has, aspect, device_has)
#undef SHEAF_AS_ATTRIBUTE
#else
template <std::size_t... Sizes>
struct property_effect<extension::work_group_size_key::value_t<Sizes...>> : no_effect {};
template <aspect... Aspects>
struct property_effect<extension::device_has_key::value_t<Aspects...>> : no_effect {};
template <std::uint32_t Size>
struct property_effect<extension::sub_group_size_key::value_t<Size>> : no_effect {
  static_assert(Size == sheaf::detail::sub_group_size, "sub-groups of another size than 32 need sheaf++");
};
#endif

template <std::size_t... Sizes>
struct property_effect<extension::max_work_group_size_key::value_t<Sizes...>> : no_effect {
  static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3, "max_work_group_size takes one, two or three sizes");

  static void on_command(command_group& commands, extension::max_work_group_size_key::value_t<Sizes...> sizes) {
    constexpr int last = sizeof...(Sizes) - 1;
    for (int axis = 0; axis <= last; ++axis) commands.requests().most_local[axis] = sizes[last - axis];
  }
};

template <std::size_t Size>
struct property_effect<extension::max_linear_work_group_size_key::value_t<Size>> : no_effect {
  static void on_command(command_group& commands, extension::max_linear_work_group_size_key::value_t<Size> /*size*/) {
    commands.requests().most_items = Size;
  }
};

template <>
struct property_effect<extension::use_root_sync_key> : no_effect {
  static void on_command(command_group& commands, extension::use_root_sync_key /*key*/) {
    commands.requests().is_cooperative = true;
  }
};

template <>
struct property_effect<extension::work_group_scratch_size> : no_effect {
  static void on_command(command_group& commands, extension::work_group_scratch_size bytes) {
    if (commands.reserve_local(bytes.size, 1) == 0) return;
    fail(errc::feature_not_supported, "a kernel cannot have both work_group_scratch_size and a local_accessor");
  }
};

template <class Kernel, class... Values>
struct kernel_with_properties {
  template <class... Arguments>
  __attribute__((always_inline)) auto operator()(Arguments&&... arguments) const
      -> decltype(void(std::declval<const Kernel&>()(static_cast<Arguments&&>(arguments)...))) {
    (property_effect<Values>::in_kernel(), ...);
    kernel(static_cast<Arguments&&>(arguments)...);
  }

  Kernel kernel;
};

template <class Kernel, class... Values>
kernel_with_properties<Kernel, Values...> wrap_with([[maybe_unused]] command_group& commands,
                                                    [[maybe_unused]] const extension::properties<Values...>& list,
                                                    const Kernel& kernel) {
  (property_effect<Values>::on_command(commands, list.template get_property<typename property_key<Values>::type>()),
   ...);
  return {kernel};
}

template <class Kernel, class = void>
inline constexpr bool has_own_properties = false;
template <class Kernel>
inline constexpr bool has_own_properties<
    Kernel, std::enable_if_t<extension::is_property_list_v<
                std::decay_t<decltype(std::declval<const Kernel&>().get(extension::properties_tag()))>>>> = true;

// With `IsKernel`, the kernel under its own properties and those of the list. Otherwise the argument as it is.
template <bool IsKernel = true, class List, class Argument>
decltype(auto) with_properties([[maybe_unused]] command_group& commands, [[maybe_unused]] const List& list,
                               const Argument& argument) {
  if constexpr (!IsKernel) {
    return argument;
  } else if constexpr (has_own_properties<Argument>) {
    return wrap_with(commands, list, wrap_with(commands, argument.get(extension::properties_tag()), argument));
  } else {
    return wrap_with(commands, list, argument);
  }
}

}  // namespace sycl::detail
