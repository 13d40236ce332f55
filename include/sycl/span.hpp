// sycl::span: C++20's `std::span`, for C++17.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <class T, std::size_t Extent = dynamic_extent>
class span;

namespace detail {

// The size that a type has in every instance, or `dynamic_extent`.
template <class Container>
inline constexpr std::size_t static_extent = dynamic_extent;
template <class T, std::size_t Length>
inline constexpr std::size_t static_extent<T[Length]> = Length;
template <class T, std::size_t Length>
inline constexpr std::size_t static_extent<std::array<T, Length>> = Length;
template <class T, std::size_t Length>
inline constexpr std::size_t static_extent<span<T, Length>> = Length;

template <class Container>
inline constexpr std::size_t extent_of = static_extent<std::remove_cv_t<std::remove_reference_t<Container>>>;

template <class Container>
using contained =
    std::remove_pointer_t<decltype(void(std::size(std::declval<Container&>())), std::data(std::declval<Container&>()))>;

}  // namespace detail

template <class T, std::size_t Extent>
class span {
  static constexpr bool is_dynamic = Extent == dynamic_extent;

  template <class Container>
  static constexpr bool fits = is_dynamic || detail::extent_of<Container> == Extent;

  template <class Container>
  using if_viewable = std::enable_if_t<std::is_convertible_v<detail::contained<Container> (*)[], T (*)[]>, int>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <size_type Length = Extent, std::enable_if_t<Length == 0 || Length == dynamic_extent, int> = 0>
  constexpr span() noexcept {}
  constexpr span(pointer first, size_type count) : data_(first), size_(count) {}
  template <class End, std::enable_if_t<std::is_convertible_v<End, const_pointer>, int> = 0>
  constexpr span(pointer first, End last) : span(first, static_cast<size_type>(last - first)) {}
  template <class Container, if_viewable<Container> = 0, std::enable_if_t<fits<Container>, int> = 0>
  constexpr span(Container&& container) : span(std::data(container), std::size(container)) {}
  template <class Container, if_viewable<Container> = 0,
            std::enable_if_t<!fits<Container> && detail::extent_of<Container> == dynamic_extent, int> = 0>
  constexpr explicit span(Container&& container) : span(std::data(container), std::size(container)) {}

  constexpr size_type size() const noexcept { return is_dynamic ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
  constexpr bool empty() const noexcept { return size() == 0; }

  constexpr pointer data() const noexcept { return data_; }
  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<T> first(size_type count) const { return {data_, count}; }
  constexpr span<T> last(size_type count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

  template <size_type Count>
  constexpr span<T, Count> first() const {
    return {data_, Count};
  }
  template <size_type Count>
  constexpr span<T, Count> last() const {
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent>
  constexpr auto subspan() const {
    return span<T, (Count != dynamic_extent || is_dynamic ? Count : Extent - Offset)>(subspan(Offset, Count));
  }

 private:
  pointer data_ = nullptr;
  size_type size_ = 0;
};

template <class T, class EndOrSize>
span(T*, EndOrSize) -> span<T>;
template <class Container>
span(Container&&) -> span<detail::contained<Container>, detail::extent_of<Container>>;

template <class T, std::size_t Extent>
span<const std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_bytes(span<T, Extent> view) noexcept {
  return {reinterpret_cast<const std::byte*>(view.data()), view.size_bytes()};
}

template <class T, std::size_t Extent, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)> as_writable_bytes(
    span<T, Extent> view) noexcept {
  return {reinterpret_cast<std::byte*>(view.data()), view.size_bytes()};
}

}  // namespace sycl
