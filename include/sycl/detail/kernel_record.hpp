// Gives each kernel its `kernel_record`, and calls the user's function object.
//
// A form of kernel is a closure type. Its `run_item` and `run_span` become the record's `item` and `span`, if its
// `traits` say so. All that refers to a record is hidden, so each shared library has its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sheaf/detail/export.hpp>
#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/detail/command_group.hpp>
#include <sycl/detail/launch_properties.hpp>
#include <sycl/kernel_handler.hpp>
#include <sycl/range.hpp>

// For the code between a record's function and the user's kernel, which has to melt into one loop.
#define SHEAF_KERNEL_INLINE __attribute__((always_inline, flatten))

// At -O2 g++ vectorises only loops that need neither a remainder nor a check for overlap.
#ifdef __clang__
#define SHEAF_VECTORIZE __attribute__((always_inline))
#else
#define SHEAF_VECTORIZE __attribute__((noipa, flatten, optimize("tree-vectorize", "vect-cost-model=dynamic")))
#endif

namespace sheaf::detail {

// Called once for each record as its executable or library is loaded, in no order with other initialisers.
SHEAF_API void register_kernel(kernel_record& record) noexcept;

}  // namespace sheaf::detail

namespace sycl::detail {

class unnamed_kernel;

template <std::size_t Size>
struct fixed_text {
  char characters[Size];
};

// The compiler's spelling of `T`. Unlike `typeid` this is a constant, and needs no RTTI.
template <class T>
constexpr auto spell() {
#ifdef __clang__
  constexpr std::size_t start = sizeof("auto sycl::detail::spell() [T = ") - 1;
#else
  constexpr std::size_t start = sizeof("constexpr auto sycl::detail::spell() [with T = ") - 1;
#endif
  constexpr std::size_t length = sizeof(__PRETTY_FUNCTION__) - start - sizeof("]");
  fixed_text<length + 1> text{};
  for (std::size_t i = 0; i < length; ++i) text.characters[i] = __PRETTY_FUNCTION__[start + i];
  return text;
}

template <class Name>
struct SHEAF_LOCAL name_of {
  static constexpr auto text = spell<Name>();
};

// The `name` in the record of the kernel `Name`. Local types may be spelt alike, but within one executable or library
// the pointer tells them apart.
template <class Name>
SHEAF_LOCAL constexpr const char* kernel_name() {
  return name_of<Name>::text.characters;
}

template <class Name, class Kernel>
using name_or_type = std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Kernel, Name>;

// A bitwise copy, such as a device gets. Nothing can point into it, so its fields stay in registers.
template <class Closure, bool Small = sizeof(Closure) <= 512>
union local_closure {
  explicit local_closure(const void* source) { __builtin_memcpy(static_cast<void*>(&copy), source, sizeof(Closure)); }
  ~local_closure() {}
  const Closure& get() const { return copy; }

  Closure copy;
};

template <class Closure>
union local_closure<Closure, false> {
  explicit local_closure(const void* source) : original(static_cast<const Closure*>(source)) {}
  const Closure& get() const { return *original; }

  const Closure* original;
};

template <bool HasItem, bool HasSpan, std::uint32_t Flags = 0>
struct form_traits {
  static constexpr bool has_item = HasItem, has_span = HasSpan;
  static constexpr std::uint32_t flags = Flags;
};

template <class Name, class Closure>
struct SHEAF_LOCAL kernel_entry {
  static void item(const void* closure) { static_cast<const Closure*>(closure)->run_item(); }

  // `restrict` counts for g++ only on a function that is not inlined.
  SHEAF_VECTORIZE static void run(const void* closure, std::uint64_t* __restrict position, std::uint64_t begin,
                                  std::uint64_t end) {
    const local_closure<Closure> local(closure);
    local.get().run_span(position, begin, end);
  }

  static void span(const void* closure, const sheaf::detail::launch_shape*, std::uint64_t begin, std::uint64_t end) {
    run(closure, __sheaf_item->group_id, begin, end);
  }

  static constexpr sheaf::detail::kernel_record describe() {
    sheaf::detail::kernel_record described{};
    described.version = sheaf::detail::abi_version;
    described.flags = Closure::traits::flags;
    described.closure_size = sizeof(Closure);
    described.closure_alignment = alignof(Closure);
    described.name = kernel_name<Name>();
    if constexpr (Closure::traits::has_item) described.item = &item;
    if constexpr (Closure::traits::has_span) described.span = &span;
    return described;
  }

  SHEAF_KERNEL_RECORD static inline sheaf::detail::kernel_record record = describe();
  static inline const bool registered = (sheaf::detail::register_kernel(record), true);
};

template <class Name, class Closure>
SHEAF_LOCAL void set_kernel(command_group& commands, const sheaf::detail::launch_shape& shape, Closure&& closure) {
  using entry = kernel_entry<Name, Closure>;
  static_cast<void>(&entry::registered);
  commands.set_kernel(entry::record, shape, static_cast<Closure&&>(closure));
}

template <class Name, class Closure, int Dimensions>
SHEAF_LOCAL void check_group_size(const command_group& commands, range<Dimensions> local) {
  const sheaf::detail::kernel_record& record = kernel_entry<Name, Closure>::record;
  if (record.required_group_size != 0) commands.check_group_size(record, Dimensions, &local[0]);
}

template <class Kernel>
struct kernel_with_handler {
  template <class... Arguments>
  SHEAF_KERNEL_INLINE auto operator()(Arguments&&... arguments) const
      -> decltype(void(std::declval<const Kernel&>()(static_cast<Arguments&&>(arguments)...,
                                                     std::declval<kernel_handler>()))) {
    kernel(static_cast<Arguments&&>(arguments)..., builder::make<kernel_handler>(&values));
  }

  Kernel kernel;
  specialization_values values;
};

// For a kernel that takes its item by a reference that is not const, as `auto&` is.
template <class Kernel>
struct kernel_with_lvalues {
  template <class... Arguments>
  SHEAF_KERNEL_INLINE void operator()(Arguments&&... arguments) const {
    kernel(arguments...);
  }

  Kernel kernel;
};

// Runs each work-item on a copy of the function object, which is where a `stream` keeps the work-item's text.
template <class Kernel>
struct kernel_per_item {
  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const
      -> decltype(void(std::declval<const Kernel&>()(static_cast<Arguments&&>(arguments)...))) {
    const Kernel own = kernel;
    own(static_cast<Arguments&&>(arguments)...);
  }

  Kernel kernel;
};

template <class Kernel>
inline constexpr bool holds_stream = !std::is_nothrow_destructible_v<Kernel>;
template <class Kernel>
inline constexpr bool holds_stream<kernel_per_item<Kernel>> = false;

// `kernel` as something to call with `Arguments` alone: with its `kernel_handler` bound, if it takes one.
template <class... Arguments, class Kernel>
decltype(auto) bind_handler([[maybe_unused]] command_group& commands, const Kernel& kernel) {
  if constexpr (has_own_properties<Kernel>) {
    const auto own = wrap_with(commands, kernel.get(extension::properties_tag()), kernel);
    auto bound = bind_handler<Arguments...>(commands, own);
    return bound;
  } else if constexpr (holds_stream<Kernel>) {
    auto bound = bind_handler<Arguments...>(commands, kernel_per_item<Kernel>{kernel});
    return bound;
  } else if constexpr (std::is_invocable_v<const Kernel&, Arguments...>) {
    return kernel;
  } else if constexpr (std::is_invocable_v<const Kernel&, Arguments&...>) {
    return kernel_with_lvalues<Kernel>{kernel};
  } else {
    static_assert(std::is_invocable_v<const Kernel&, Arguments..., kernel_handler>,
                  "a kernel needs a const call operator (no `mutable`) that takes: an item, id or integer for a range, "
                  "an nd_item for an nd_range, or nothing for single_task; then a reference for each reduction");
    return kernel_with_handler<Kernel>{kernel, commands.bind_specializations()};
  }
}

template <class Kernel, class... Arguments>
using bound_kernel =
    std::decay_t<decltype(bind_handler<Arguments...>(std::declval<command_group&>(), std::declval<const Kernel&>()))>;

}  // namespace sycl::detail
