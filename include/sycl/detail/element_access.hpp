// Subscripts, sizes and iterators, for all three kinds of accessor.
#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <type_traits>

#include <sycl/atomic.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/id.hpp>
#include <sycl/item.hpp>
#include <sycl/range.hpp>

namespace sycl::detail {

// An accessor of no dimensions has one element of a buffer of one.
constexpr int at_least_one(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

// A reference, or with `Atomic` one of SYCL 1.2.1's atomics.
template <class Atomic, class T>
std::conditional_t<std::is_void_v<Atomic>, T&, Atomic> element_at(T* address) {
  if constexpr (std::is_void_v<Atomic>) {
    return *address;
  } else {
    constexpr bool is_local = std::is_same_v<Atomic, atomic<T, access::address_space::local_space>>;
    return Atomic(std::conditional_t<is_local, local_ptr<T>, global_ptr<T>>(address));
  }
}

// What `accessor[i]` gives when there are `Left` more subscripts to come.
template <class T, int Left, class Atomic = void>
struct row_reference {
  decltype(auto) operator[](std::size_t index) const {
    if constexpr (Left == 1) {
      return element_at<Atomic>(first + index);
    } else {
      return row_reference<T, 1, Atomic>{first + index * pitch, 0};
    }
  }

  T* first;
  std::size_t pitch;
};

// Visits a block that lies in a larger one, in row-major order.
template <class T, int Dimensions>
class block_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  block_iterator() = default;
  block_iterator(T* first, range<Dimensions> extent, range<Dimensions> enclosing, difference_type position)
      : first_(first), extent_(extent), enclosing_(enclosing), position_(position) {}
  operator block_iterator<const value_type, Dimensions>() const { return {first_, extent_, enclosing_, position_}; }

  T& operator*() const {
    return first_[extent_ == enclosing_ ? position_ : linearize(delinearize(position_, extent_), enclosing_)];
  }
  T* operator->() const { return &**this; }
  T& operator[](difference_type offset) const { return *(*this + offset); }

  block_iterator& operator+=(difference_type offset) { return position_ += offset, *this; }
  block_iterator& operator-=(difference_type offset) { return *this += -offset; }
  block_iterator& operator++() { return *this += 1; }
  block_iterator& operator--() { return *this -= 1; }
  block_iterator operator++(int) { return ++*this - 1; }
  block_iterator operator--(int) { return --*this + 1; }
  friend block_iterator operator+(block_iterator from, difference_type offset) { return from += offset; }
  friend block_iterator operator+(difference_type offset, block_iterator from) { return from += offset; }
  friend block_iterator operator-(block_iterator from, difference_type offset) { return from -= offset; }
  friend difference_type operator-(const block_iterator& a, const block_iterator& b) {
    return a.position_ - b.position_;
  }

  friend bool operator==(const block_iterator& a, const block_iterator& b) { return a - b == 0; }
  friend bool operator!=(const block_iterator& a, const block_iterator& b) { return a - b != 0; }
  friend bool operator<(const block_iterator& a, const block_iterator& b) { return a - b < 0; }
  friend bool operator>(const block_iterator& a, const block_iterator& b) { return a - b > 0; }
  friend bool operator<=(const block_iterator& a, const block_iterator& b) { return a - b <= 0; }
  friend bool operator>=(const block_iterator& a, const block_iterator& b) { return a - b >= 0; }

 private:
  T* first_ = nullptr;
  range<Dimensions> extent_;
  range<Dimensions> enclosing_;
  difference_type position_ = 0;
};

// `Derived` gives `first()`, `extent()` and `enclosing()`. With `Atomic`, subscripts give SYCL 1.2.1's atomics.
template <class Derived, class T, int Dimensions, class Atomic = void>
class element_access : public shared_identity<Derived> {
  static constexpr int rank = at_least_one(Dimensions);
  template <class U>
  using iterator_of = std::conditional_t<rank == 1, U*, block_iterator<U, rank>>;
  using element = std::conditional_t<std::is_void_v<Atomic>, T&, Atomic>;
  struct nothing {};

 public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using iterator = iterator_of<T>;
  using const_iterator = iterator_of<const T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return self().extent().size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return std::numeric_limits<difference_type>::max() / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  size_type get_count() const noexcept { return size(); }
  size_type get_size() const noexcept { return byte_size(); }
  range<rank> get_range() const { return self().extent(); }

  element operator[](id<rank> index) const {
    return element_at<Atomic>(self().first() + linearize(index, self().enclosing()));
  }

  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0>
  row_reference<T, D - 1, Atomic> operator[](std::size_t index) const {
    const range<rank> enclosing = self().enclosing();
    return {self().first() + index * enclosing[1] * (D == 3 ? enclosing[D - 1] : 1), enclosing[D - 1]};
  }

  operator std::conditional_t<Dimensions == 0, element, nothing>() const {
    if constexpr (Dimensions == 0) {
      return element_at<Atomic>(self().first());
    } else {
      return {};
    }
  }

  iterator begin() const noexcept { return at(0); }
  iterator end() const noexcept { return at(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  void swap(Derived& other) { std::swap(static_cast<Derived&>(*this), other); }

 protected:
  // The parameter of the assignment that an accessor of no dimensions has.
  using assigned = std::conditional_t<Dimensions == 0 && !std::is_const_v<T>, T, nothing>;

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }

  iterator at(size_type position) const {
    if constexpr (rank == 1) {
      return self().first() + position;
    } else {
      return {self().first(), self().extent(), self().enclosing(), static_cast<difference_type>(position)};
    }
  }
};

}  // namespace sycl::detail
