// sycl::buffer: an array that follows its commands from one device to another.
//
// The last copy of a buffer that was given host memory, final data or an allocator of the user's blocks until its
// commands have run and its contents are written back. Any other buffer goes without blocking.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

#include <sycl/accessor.hpp>
#include <sycl/context.hpp>
#include <sycl/detail/buffer_core.hpp>
#include <sycl/host_accessor.hpp>

namespace sycl {

template <class T>
class buffer_allocator : public std::allocator<T> {
 public:
  using std::allocator<T>::allocator;

  template <class U>
  struct rebind {
    using other = buffer_allocator<U>;
  };
};

namespace property::buffer {

struct use_host_ptr : detail::basic_property<detail::property_id::use_host_ptr, detail::property_family::buffer> {};

class use_mutex : public detail::basic_property<detail::property_id::use_mutex, detail::property_family::buffer> {
 public:
  use_mutex(std::mutex& mutex) : mutex_(&mutex) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

 private:
  std::mutex* mutex_;
};

class context_bound
    : public detail::basic_property<detail::property_id::context_bound, detail::property_family::buffer> {
 public:
  context_bound(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

 private:
  context context_;
};

}  // namespace property::buffer

template <class T, int Dimensions, class Allocator>
class buffer : public detail::shared_identity<buffer<T, Dimensions, Allocator>> {
  using role = detail::host_source::role;
  using plain = std::remove_const_t<T>;
  template <class Iterator>
  using if_iterator = std::enable_if_t<Dimensions == 1, typename std::iterator_traits<Iterator>::iterator_category>;
  template <class Container>
  using if_container =
      std::enable_if_t<Dimensions == 1 &&
                           std::is_convertible_v<decltype(std::data(std::declval<Container&>())), const T*>,
                       decltype(std::size(std::declval<Container&>()))>;

 public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using allocator_type = Allocator;
  static constexpr detail::property_family property_family = detail::property_family::buffer;

  buffer(const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(extent, Allocator(), properties) {}
  buffer(const range<Dimensions>& extent, Allocator allocator, const property_list& properties = {})
      : buffer(allocate(allocator, extent), extent, allocator, properties) {}

  buffer(plain* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, Allocator(), properties) {}
  buffer(plain* data, const range<Dimensions>& extent, Allocator allocator, const property_list& properties = {})
      : buffer(share(data), extent, allocator, properties) {}

  template <class U = T>
  buffer(const detail::not_deduced<U>* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, Allocator(), properties) {}
  template <class U = T>
  buffer(const detail::not_deduced<U>* data, const range<Dimensions>& extent, Allocator allocator,
         const property_list& properties = {})
      : buffer(share(data), extent, allocator, properties) {}

  template <class U>
  buffer(const std::shared_ptr<U>& data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, Allocator(), properties) {}
  template <class U>
  buffer(const std::shared_ptr<U>& data, const range<Dimensions>& extent, Allocator allocator,
         const property_list& properties = {})
      : buffer(share(data.get(), data), extent, allocator, properties) {}

  template <class U, class Deleter>
  buffer(std::unique_ptr<U, Deleter>&& data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(std::shared_ptr<U>(std::move(data)), extent, properties) {}

  template <class Container, class = if_container<Container>>
  buffer(Container& data, const property_list& properties = {}) : buffer(data, Allocator(), properties) {}
  template <class Container, class = if_container<Container>>
  buffer(Container& data, Allocator allocator, const property_list& properties = {})
      : buffer(share(std::data(data)), range<1>(std::size(data)), allocator, properties) {}

  template <class Iterator, class = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, const property_list& properties = {})
      : buffer(first, last, Allocator(), properties) {}
  template <class Iterator, class = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, Allocator allocator, const property_list& properties = {})
      : buffer(detail::internals{}, std::vector<boxed>(first, last), allocator, properties) {}

  buffer(buffer& parent, const id<Dimensions>& offset, const range<Dimensions>& extent)
      : impl_(parent.impl_, Dimensions, &id<Dimensions>(offset)[0], &range<Dimensions>(extent)[0], &parent.extent_[0],
              sizeof(T)),
        extent_(extent),
        allocator_(parent.allocator_) {}

  range<Dimensions> get_range() const { return extent_; }
  std::size_t size() const noexcept { return extent_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  Allocator get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return impl_.is_sub_buffer(); }

  template <class Property>
  bool has_property() const noexcept {
    return impl_.properties().template has_property<Property>();
  }
  template <class Property>
  Property get_property() const {
    return impl_.properties().template get_property<Property>();
  }

  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, range<Dimensions> extent,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, extent, offset};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> extent, id<Dimensions> offset = {}) {
    return {*this, extent, offset};
  }
  template <class... Arguments>
  auto get_access(Arguments&&... arguments) -> decltype(accessor(*this, arguments...)) {
    return {*this, arguments...};
  }
  template <class... Arguments>
  auto get_host_access(Arguments&&... arguments) {
    return host_accessor(*this, arguments...);
  }

  void set_final_data(std::nullptr_t = nullptr) { impl_.set_final_data({}); }

  template <class Destination>
  void set_final_data(Destination destination) {
    if constexpr (std::is_pointer_v<Destination>) {
      if (destination == nullptr) return set_final_data();
    }
    impl_.set_final_data([destination, count = size()](const void* contents) {
      write_out(static_cast<const T*>(contents), count, destination);
    });
  }

  template <class U>
  void set_final_data(const std::shared_ptr<U>& destination) {
    set_final_data(std::weak_ptr<U>(destination));
  }

  void set_write_back(bool enabled = true) { impl_.set_write_back(enabled); }

  template <class U, int OtherDimensions>
  auto reinterpret(range<OtherDimensions> extent) const {
    if (extent.size() * sizeof(U) != byte_size()) {
      detail::fail(errc::invalid, "a reinterpreted buffer must have as many bytes as the original");
    }
    using other_allocator = typename std::allocator_traits<Allocator>::template rebind_alloc<std::remove_const_t<U>>;
    return detail::internals::make<buffer<U, OtherDimensions, other_allocator>>(impl_.reinterpret(), extent,
                                                                                other_allocator(allocator_));
  }

  template <class U, int OtherDimensions = Dimensions>
  auto reinterpret() const {
    if constexpr (OtherDimensions == 1) {
      return reinterpret<U>(range<1>(byte_size() / sizeof(U)));
    } else {
      static_assert(OtherDimensions == Dimensions && sizeof(U) == sizeof(T), "give the new buffer's range");
      return reinterpret<U>(extent_);
    }
  }

 private:
  friend struct detail::internals;

  // An element, in a vector that has no special case for bool.
  struct boxed {
    boxed(const plain& element) : value(element) {}
    plain value;
  };

  buffer(detail::host_source source, range<Dimensions> extent, const Allocator& allocator,
         const property_list& properties)
      : impl_(detail::buffer_core::byte_size(&extent[0], Dimensions, sizeof(T)), alignof(T), std::move(source),
              properties),
        extent_(extent),
        allocator_(allocator) {}

  buffer(detail::internals, const std::vector<boxed>& elements, const Allocator& allocator,
         const property_list& properties)
      : buffer({role::initial, elements.data(), nullptr}, range<1>(elements.size()), allocator, properties) {}

  buffer(detail::internals, detail::buffer_core impl, range<Dimensions> extent, const Allocator& allocator)
      : impl_(std::move(impl)), extent_(extent), allocator_(allocator) {}

  template <class U>
  static detail::host_source share(U* data, std::shared_ptr<const void> owner = nullptr) {
    static_assert(std::is_convertible_v<U*, const T*>, "the host data must have the buffer's element type");
    return {data == nullptr ? role::none : std::is_const_v<U> ? role::initial : role::shared, data, std::move(owner)};
  }

  static detail::host_source allocate(Allocator allocator, range<Dimensions> extent) {
    if constexpr (std::is_same_v<Allocator, buffer_allocator<plain>>) {
      return {};
    } else {
      const std::size_t count = detail::buffer_core::byte_size(&extent[0], Dimensions, sizeof(T)) / sizeof(T);
      auto* memory = allocator.allocate(count);
      if (memory == nullptr && count != 0) detail::fail(errc::memory_allocation, "a buffer's allocator returned null");
      const auto release = [allocator, count](auto* block) mutable { allocator.deallocate(block, count); };
      return {role::storage, memory, std::shared_ptr<const void>(memory, release)};
    }
  }

  template <class Iterator>
  static void write_out(const T* contents, std::size_t count, Iterator destination) {
    for (std::size_t index = 0; index < count; ++index, ++destination) *destination = contents[index];
  }
  template <class U>
  static void write_out(const T* contents, std::size_t count, const std::weak_ptr<U>& destination) {
    if (const std::shared_ptr<U> alive = destination.lock()) write_out(contents, count, alive.get());
  }

  detail::buffer_core impl_;
  range<Dimensions> extent_;
  Allocator allocator_;
};

template <class Iterator, class Allocator, class = typename Allocator::value_type>
buffer(Iterator, Iterator, Allocator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, Allocator>;
template <class Iterator>
buffer(Iterator, Iterator, const property_list& = {}) -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
// The default is for a range in braces, as in `buffer{data, {count}}`.
template <class T, int Dimensions = 1, class Allocator, class = typename Allocator::value_type>
buffer(const T*, const range<Dimensions>&, Allocator, const property_list& = {}) -> buffer<T, Dimensions, Allocator>;
template <class T, int Dimensions = 1>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
template <class T, int Dimensions = 1>
buffer(const std::shared_ptr<T>&, const range<Dimensions>&, const property_list& = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <class Container, class Allocator, class = typename Allocator::value_type>
buffer(Container&, Allocator, const property_list& = {}) -> buffer<typename Container::value_type, 1, Allocator>;
template <class Container, class = decltype(std::declval<Container&>().data())>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;

}  // namespace sycl

template <class T, int Dimensions, class Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>>
    : sycl::detail::identity_hash<sycl::buffer<T, Dimensions, Allocator>> {};
