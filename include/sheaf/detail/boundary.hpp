// The types in which lists and text cross the library's boundary.
//
// _GLIBCXX_DEBUG changes the layout of libstdc++'s containers, and _GLIBCXX_USE_CXX11_ABI that of its strings. So no
// exported function takes or returns one, and no class that the library reads holds one. Inline functions convert.
// These have one layout under all flags, and do cross: function, shared_ptr, unique_ptr, pair, string_view,
// exception_ptr, error_code and error_category.
#pragma once

#include <cstddef>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <sheaf/detail/export.hpp>

#ifdef _LIBCPP_VERSION
#error "Sheaf's C++ interfaces need libstdc++, whose exceptions its runtime throws. Remove -stdlib=libc++."
#endif

// Marks a class that holds a container or a string, or a function that gives or reads one. Its symbol differs with the
// flags, so that libraries which were built with other flags do not take each other's copies.
#if defined(_GLIBCXX_DEBUG) && !_GLIBCXX_USE_CXX11_ABI
#define SHEAF_FLAG_DEPENDENT __attribute__((abi_tag("debug", "cxx98")))
#elif defined(_GLIBCXX_DEBUG)
#define SHEAF_FLAG_DEPENDENT __attribute__((abi_tag("debug")))
#elif !_GLIBCXX_USE_CXX11_ABI
#define SHEAF_FLAG_DEPENDENT __attribute__((abi_tag("cxx98")))
#else
#define SHEAF_FLAG_DEPENDENT
#endif

namespace sheaf::detail {

// An array whose size is fixed when it is made: what the library returns in place of a vector or a string.
template <class T>
class fixed_array {
 public:
  fixed_array() = default;

  // Converts each element of a contiguous range to a `T`.
  template <class Range>
  explicit fixed_array(const Range& elements) : fixed_array() {
    append(elements);
  }
  fixed_array(const fixed_array& other) : fixed_array() { append(other); }
  fixed_array(fixed_array&& other) noexcept { swap(other); }
  fixed_array& operator=(fixed_array other) noexcept {
    swap(other);
    return *this;
  }
  ~fixed_array() {
    while (size_ != 0) first_[--size_].~T();
    ::operator delete(first_);
  }

  std::size_t size() const { return size_; }
  const T* data() const { return first_; }
  const T* begin() const { return first_; }
  const T* end() const { return first_ + size_; }

 private:
  // Its callers delegate first, so the destructor cleans up after an exception.
  template <class Range>
  void append(const Range& elements) {
    if (elements.size() == 0) return;
    first_ = static_cast<T*>(::operator new(elements.size() * sizeof(T)));
    for (const auto* source = elements.data(); size_ != elements.size(); ++size_)
      ::new (first_ + size_) T(source[size_]);
  }

  void swap(fixed_array& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(size_, other.size_);
  }

  T* first_ = nullptr;
  std::size_t size_ = 0;
};

// What the library takes in place of a vector. It refers to its argument.
template <class T>
class array_view {
 public:
  array_view() = default;
  array_view(const T* first, std::size_t size) : first_(first), size_(size) {}
  array_view(const fixed_array<T>& elements) : array_view(elements.begin(), elements.size()) {}
  template <class Allocator>
  array_view(const std::vector<T, Allocator>& elements) : array_view(elements.data(), elements.size()) {}

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  const T* begin() const { return first_; }
  const T* end() const { return first_ + size_; }

 private:
  const T* first_ = nullptr;
  std::size_t size_ = 0;
};

// The type in which a `T` crosses, and the way back.
template <class T>
struct crossing {
  using type = T;
  static T convert(T value) { return value; }
};

template <class Char>
struct crossing<std::basic_string<Char>> {
  using type = fixed_array<Char>;
  static std::basic_string<Char> convert(const type& text) { return {text.begin(), text.size()}; }
};

template <class T>
struct crossing<std::vector<T>> {
  using type = fixed_array<typename crossing<T>::type>;
  static std::vector<T> convert(const type& elements) {
    std::vector<T> converted;
    converted.reserve(elements.size());
    for (const auto& element : elements) converted.push_back(crossing<T>::convert(element));
    return converted;
  }
};

template <class T>
using crossing_t = typename crossing<T>::type;

template <class T>
SHEAF_FLAG_DEPENDENT std::vector<T> to_vector(const fixed_array<T>& elements) {
  return std::vector<T>(elements.begin(), elements.end());
}

}  // namespace sheaf::detail

namespace sycl::detail {

using sheaf::detail::array_view;
using sheaf::detail::crossing;
using sheaf::detail::crossing_t;
using sheaf::detail::fixed_array;
using sheaf::detail::to_vector;

}  // namespace sycl::detail
