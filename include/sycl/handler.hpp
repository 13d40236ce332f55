// sycl::handler: builds one command, inside a command group function.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <sheaf/detail/library.hpp>
#include <sycl/detail/command_group.hpp>
#include <sycl/detail/kernel_forms.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/device_global.hpp>
#include <sycl/interop_handle.hpp>
#include <sycl/kernel_bundle.hpp>

namespace sycl {

namespace ext::oneapi::experimental {

enum class graph_state { modifiable, executable };
enum class queue_state { executing, recording };

template <graph_state State = graph_state::modifiable>
class command_graph;

}  // namespace ext::oneapi::experimental

namespace detail {

using executable_graph = ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

template <class T>
inline constexpr bool is_accessor = false;
template <class T, int D, access_mode Mode, target Target, access::placeholder Holder>
inline constexpr bool is_accessor<accessor<T, D, Mode, Target, Holder>> = true;

template <class T>
using if_accessor = std::enable_if_t<is_accessor<T>, int>;

// Fills a block of a buffer that is not contiguous.
template <class Accessor>
struct fill_kernel {
  template <class Item>
  void operator()(Item item) const {
    destination[item.get_id()] = value;
  }

  Accessor destination;
  typename Accessor::value_type value;
};

template <class T>
struct fill_rows_kernel {
  template <class Item>
  void operator()(Item item) const {
    first[item[0] * pitch + item[1]] = value;
  }

  T* first;
  std::size_t pitch;
  T value;
};

}  // namespace detail

class SHEAF_API handler {
  template <class T, class Properties>
  using global = ext::oneapi::experimental::device_global<T, Properties>;
  template <class... Values>
  using properties = ext::oneapi::experimental::properties<Values...>;

 public:
  handler(const handler&) = delete;
  handler& operator=(const handler&) = delete;

  void depends_on(detail::event_list events);

  template <class Accessor, detail::if_accessor<Accessor> = 0>
  void require(const Accessor& needed) {
    needed.require_in(impl_);
  }

  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle);

  template <auto& Id>
  void set_specialization_constant(detail::specialization_t<Id> value) {
    refuse_if_bundled();
    impl_.specialize<Id>(value);
  }
  template <auto& Id>
  detail::specialization_t<Id> get_specialization_constant() {
    refuse_if_bundled();
    return impl_.specializations().get<Id>();
  }

  // Kernels. `rest` is any reductions, and then the kernel.

  template <class Name = detail::unnamed_kernel, class Kernel>
  SHEAF_LOCAL void single_task(const Kernel& kernel) {
    detail::launch_single<Name>(impl_, kernel);
  }
  template <class Name = detail::unnamed_kernel, class... Values, class Kernel>
  SHEAF_LOCAL void single_task(properties<Values...> list, const Kernel& kernel) {
    single_task<detail::name_or_type<Name, Kernel>>(detail::with_properties(impl_, list, kernel));
  }

#define SHEAF_PARALLEL_FOR(Dimensions)                                                                  \
  template <class Name = detail::unnamed_kernel, class... Rest>                                         \
  SHEAF_LOCAL void parallel_for(range<Dimensions> extent, Rest&&... rest) {                             \
    detail::launch_range<Name>(impl_, extent, std::forward<Rest>(rest)...);                             \
  }                                                                                                     \
  template <class Name = detail::unnamed_kernel, class... Values, class... Rest>                        \
  SHEAF_LOCAL void parallel_for(range<Dimensions> extent, properties<Values...> list, Rest&&... rest) { \
    launch_with<Name>(extent, list, std::index_sequence_for<Rest...>(), rest...);                       \
  }                                                                                                     \
  template <class Name = detail::unnamed_kernel, class Kernel>                                          \
  SHEAF_LOCAL void parallel_for(range<Dimensions> extent, id<Dimensions> offset, Kernel&& kernel) {     \
    detail::launch_range_offset<Name>(impl_, extent, offset, kernel);                                   \
  }
  SHEAF_PARALLEL_FOR(1)
  SHEAF_PARALLEL_FOR(2)
  SHEAF_PARALLEL_FOR(3)
#undef SHEAF_PARALLEL_FOR

  template <class Name = detail::unnamed_kernel, int Dimensions, class... Rest>
  SHEAF_LOCAL void parallel_for(nd_range<Dimensions> space, Rest&&... rest) {
    detail::launch_nd_range<Name>(impl_, space, std::forward<Rest>(rest)...);
  }
  template <class Name = detail::unnamed_kernel, int Dimensions, class... Values, class... Rest>
  SHEAF_LOCAL void parallel_for(nd_range<Dimensions> space, properties<Values...> list, Rest&&... rest) {
    launch_with<Name>(space, list, std::index_sequence_for<Rest...>(), rest...);
  }

  template <class Name = detail::unnamed_kernel, class Kernel, int Dimensions>
  SHEAF_LOCAL void parallel_for_work_group(range<Dimensions> groups, const Kernel& kernel) {
    detail::launch_work_groups<Name>(impl_, groups, kernel);
  }
  template <class Name = detail::unnamed_kernel, class Kernel, int Dimensions>
  SHEAF_LOCAL void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size, const Kernel& kernel) {
    detail::launch_work_groups<Name>(impl_, groups, size, kernel);
  }
  template <class Name = detail::unnamed_kernel, class Kernel, int Dimensions, class... Values>
  SHEAF_LOCAL void parallel_for_work_group(range<Dimensions> groups, properties<Values...> list, const Kernel& kernel) {
    parallel_for_work_group<detail::name_or_type<Name, Kernel>>(groups, detail::with_properties(impl_, list, kernel));
  }
  template <class Name = detail::unnamed_kernel, class Kernel, int Dimensions, class... Values>
  SHEAF_LOCAL void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size, properties<Values...> list,
                                           const Kernel& kernel) {
    parallel_for_work_group<detail::name_or_type<Name, Kernel>>(groups, size,
                                                                detail::with_properties(impl_, list, kernel));
  }

  template <class Task>
  void host_task(Task&& task) {
    if constexpr (std::is_invocable_v<Task&>) {
      impl_.set_host_task(std::forward<Task>(task));
    } else {
      impl_.use_device_memory();
      impl_.set_host_task(
          [task = std::forward<Task>(task), native = detail::internals::make<interop_handle>(impl_)]() mutable {
            task(interop_handle(native));
            native.finish();
          });
    }
  }
  template <class Task>
  void ext_codeplay_enqueue_native_command(Task&& task) {
    host_task(std::forward<Task>(task));
  }

  // The queue's later commands wait for all its earlier ones, or for the events.
  void ext_oneapi_graph(const detail::executable_graph& graph);
  void ext_oneapi_barrier();
  void ext_oneapi_barrier(detail::event_list events);

  // Unified shared memory.

  void memcpy(void* destination, const void* source, std::size_t bytes);
  void memset(void* destination, int value, std::size_t bytes);
  void prefetch(const void* address, std::size_t bytes);
  void mem_advise(const void* address, std::size_t bytes, int advice);

  template <class T>
  void copy(const T* source, T* destination, std::size_t count) {
    memcpy(destination, source, count * sizeof(T));
  }
  template <class T>
  void fill(void* destination, const T& pattern, std::size_t count) {
    impl_.set_fill(destination, std::addressof(pattern), sizeof(T), count);
  }

  // Rectangles. Pitches and widths count elements where there is a type, and otherwise bytes.

  template <class = unsigned char>
  void ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                           std::size_t source_pitch, std::size_t width, std::size_t height) {
    copy_rows(destination, destination_pitch, source, source_pitch, width, height);
  }
  template <class T>
  void ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination, std::size_t destination_pitch,
                         std::size_t width, std::size_t height) {
    copy_rows(destination, destination_pitch * sizeof(T), source, source_pitch * sizeof(T), width * sizeof(T), height);
  }
  template <class Byte = unsigned char>
  SHEAF_LOCAL void ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                                       std::size_t height) {
    ext_oneapi_fill2d(destination, pitch, static_cast<Byte>(value), width, height);
  }
  template <class T>
  SHEAF_LOCAL void ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& pattern, std::size_t width,
                                     std::size_t height) {
    check_rows(destination, pitch, width, height);
    if (pitch == width || height <= 1 || width == 0) return fill(destination, pattern, width * height);
    parallel_for(range<2>(height, width), detail::fill_rows_kernel<T>{static_cast<T*>(destination), pitch, pattern});
  }

  // Buffers.

  template <class Accessor, class T, detail::if_accessor<Accessor> = 0>
  void copy(const Accessor& source, T* destination) {
    copy_out(source.region_in(impl_), destination, nullptr);
  }
  template <class Accessor, class T, detail::if_accessor<Accessor> = 0>
  void copy(const Accessor& source, const std::shared_ptr<T>& destination) {
    copy_out(source.region_in(impl_), destination.get(), destination);
  }
  template <class T, class Accessor, detail::if_accessor<Accessor> = 0>
  void copy(const T* source, const Accessor& destination) {
    copy_in(source, destination.region_in(impl_), nullptr);
  }
  template <class T, class Accessor, detail::if_accessor<Accessor> = 0>
  void copy(const std::shared_ptr<T>& source, const Accessor& destination) {
    copy_in(source.get(), destination.region_in(impl_), source);
  }
  template <class Source, class Destination, detail::if_accessor<Source> = 0, detail::if_accessor<Destination> = 0>
  void copy(const Source& source, const Destination& destination) {
    impl_.set_copy(destination.region_in(impl_), source.region_in(impl_), nullptr);
  }

  template <class Accessor, detail::if_accessor<Accessor> = 0>
  void update_host(const Accessor& updated) {
    require(updated);
    impl_.set_update_host(detail::internals::of(updated));
  }

  template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Holder>
  SHEAF_LOCAL void fill(const accessor<T, Dimensions, Mode, Target, Holder>& destination,
                        const std::remove_const_t<T>& value) {
    const detail::strided_region region = destination.region_in(impl_);
    if constexpr (Dimensions > 1) {
      using kernel = detail::fill_kernel<accessor<T, Dimensions, Mode, Target, Holder>>;
      if (!region.is_contiguous()) return parallel_for(destination.get_range(), kernel{destination, value});
    }
    fill(region.first, value, destination.size());
  }

  // Device globals.

  template <class T, class Properties>
  void memcpy(global<T, Properties>& destination, const void* source, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(part_of_global(&destination, sizeof(T), bytes, offset), source, bytes);
  }
  template <class T, class Properties>
  void memcpy(void* destination, const global<T, Properties>& source, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(destination, part_of_global(&source, sizeof(T), bytes, offset), bytes);
  }
  template <class T, class Properties, class Element = std::remove_all_extents_t<T>>
  void copy(const std::remove_all_extents_t<T>* source, global<T, Properties>& destination,
            std::size_t count = sizeof(T) / sizeof(Element), std::size_t start = 0) {
    memcpy(destination, source, count * sizeof(Element), start * sizeof(Element));
  }
  template <class T, class Properties, class Element = std::remove_all_extents_t<T>>
  void copy(const global<T, Properties>& source, std::remove_all_extents_t<T>* destination,
            std::size_t count = sizeof(T) / sizeof(Element), std::size_t start = 0) {
    memcpy(destination, source, count * sizeof(Element), start * sizeof(Element));
  }

 private:
  friend struct detail::internals;
  handler(detail::internals, sheaf::detail::Submission& submission) : impl_(submission) {}

  template <class Name, class Space, class List, std::size_t... Nth, class... Rest>
  SHEAF_LOCAL void launch_with(Space space, const List& list, std::index_sequence<Nth...>, const Rest&... rest) {
    using kernel = std::remove_pointer_t<decltype((static_cast<Rest*>(nullptr), ...))>;
    parallel_for<detail::name_or_type<Name, kernel>>(
        space, detail::with_properties<Nth + 1 == sizeof...(Rest)>(impl_, list, rest)...);
  }

  static void check_rows(const void* first, std::size_t pitch, std::size_t width, std::size_t height);
  void copy_rows(void* destination, std::size_t destination_pitch, const void* source, std::size_t source_pitch,
                 std::size_t width, std::size_t height);
  void copy_out(const detail::strided_region& source, void* destination, std::shared_ptr<const void> owner);
  void copy_in(const void* source, const detail::strided_region& destination, std::shared_ptr<const void> owner);
  void* part_of_global(const void* host, std::size_t size, std::size_t bytes, std::size_t offset);
  void refuse_if_bundled() const;

  detail::command_group impl_;
};

}  // namespace sycl
