// `multi_ptr` and its aliases.
//
// It holds a plain pointer on every target: the address space and the decoration exist only in the type, and the
// compiler infers the rest. One template serves all three decorations and `void`.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

#include <sycl/access.hpp>

namespace sycl {

template <class T>
struct remove_decoration {
  using type = T;
};

template <class T>
using remove_decoration_t = T;

namespace detail {

constexpr bool space_holds(access::address_space space, target source) {
  using access::address_space;
  switch (source) {
    case target::device: return space == address_space::global_space || space == address_space::generic_space;
    case target::local: return space == address_space::local_space || space == address_space::generic_space;
    case target::constant_buffer: return space == address_space::constant_space;
    default: return false;
  }
}

// Whether a pointer to `From` becomes one to `To` by gaining `const` or by losing its type.
template <class From, class To>
inline constexpr bool widens_to =
    (std::is_void_v<To> || std::is_same_v<const From, const To>) && (std::is_const_v<To> || !std::is_const_v<From>);

}  // namespace detail

template <class ElementType, access::address_space Space, access::decorated Decorated>
class multi_ptr {
  static constexpr bool is_legacy = Decorated == access::decorated::legacy;
  static constexpr bool is_generic = Space == access::address_space::generic_space;

  // The legacy interface lets a read-only accessor give a pointer to mutable data.
  template <class T, access_mode Mode>
  static constexpr bool can_point_into =
      detail::widens_to<std::conditional_t<Mode == access_mode::read && !is_legacy, const T, T>, ElementType>;

  template <class T, access::address_space From>
  static constexpr bool is_implicit_from =
      detail::widens_to<T, ElementType> &&
      (From == Space || (is_generic && From != access::address_space::constant_space));

  template <class T, access::address_space From>
  static constexpr bool is_explicit_from =
      !is_implicit_from<T, From> && (From == Space || From == access::address_space::generic_space) &&
      (detail::widens_to<T, ElementType> || (std::is_void_v<T> && detail::widens_to<ElementType, const T> &&
                                             (std::is_const_v<ElementType> || !std::is_const_v<T>)));

 public:
  static constexpr bool is_decorated = Decorated == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  constexpr multi_ptr() = default;
  constexpr multi_ptr(std::nullptr_t) {}

  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  constexpr multi_ptr(pointer address) : address_(address) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  constexpr explicit multi_ptr(pointer address) : address_(address) {}

  template <class T, access::address_space From, access::decorated D,
            std::enable_if_t<is_implicit_from<T, From>, int> = 0>
  constexpr multi_ptr(const multi_ptr<T, From, D>& other) : address_(other.get()) {}
  template <class T, access::address_space From, access::decorated D,
            std::enable_if_t<is_explicit_from<T, From>, int> = 0>
  constexpr explicit multi_ptr(const multi_ptr<T, From, D>& other) : address_(static_cast<pointer>(other.get())) {}

  template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder P,
            std::enable_if_t<detail::space_holds(Space, Target) && can_point_into<T, Mode>, int> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, Target, P>& source)
      : address_(const_cast<T*>(source.template get_multi_ptr<access::decorated::no>().get())) {}
  template <class T, int Dimensions,
            std::enable_if_t<detail::space_holds(Space, target::local) && detail::widens_to<T, ElementType>, int> = 0>
  multi_ptr(const local_accessor<T, Dimensions>& source)
      : address_(source.template get_multi_ptr<access::decorated::no>().get()) {}

  constexpr reference operator[](difference_type index) const { return address_[index]; }
  constexpr reference operator*() const { return *address_; }
  constexpr pointer operator->() const { return address_; }

  constexpr pointer get() const { return address_; }
  constexpr pointer get_raw() const { return address_; }
  constexpr pointer get_decorated() const { return address_; }
  // This also gives the comparisons between pointers.
  constexpr operator pointer() const { return address_; }

  // A hint, which the hardware prefetchers of all targets make needless.
  void prefetch(std::size_t) const {}

  friend multi_ptr& operator+=(multi_ptr& p, difference_type n) { return p = p + n; }
  friend multi_ptr& operator-=(multi_ptr& p, difference_type n) { return p = p - n; }
  friend multi_ptr& operator++(multi_ptr& p) { return p += 1; }
  friend multi_ptr& operator--(multi_ptr& p) { return p -= 1; }
  friend multi_ptr operator++(multi_ptr& p, int) { return multi_ptr(p.address_++); }
  friend multi_ptr operator--(multi_ptr& p, int) { return multi_ptr(p.address_--); }
  friend multi_ptr operator+(const multi_ptr& p, difference_type n) { return multi_ptr(p.address_ + n); }
  friend multi_ptr operator+(difference_type n, const multi_ptr& p) { return multi_ptr(p.address_ + n); }
  friend multi_ptr operator-(const multi_ptr& p, difference_type n) { return multi_ptr(p.address_ - n); }

#define SHEAF_COMPARE_WITH_NULL(op)                                                                       \
  friend bool operator op(const multi_ptr& p, std::nullptr_t) { return int{p.address_ != nullptr} op 0; } \
  friend bool operator op(std::nullptr_t, const multi_ptr& p) { return 0 op int{p.address_ != nullptr}; }
  SHEAF_COMPARE_WITH_NULL(==)
  SHEAF_COMPARE_WITH_NULL(!=)
  SHEAF_COMPARE_WITH_NULL(<)
  SHEAF_COMPARE_WITH_NULL(>)
  SHEAF_COMPARE_WITH_NULL(<=)
  SHEAF_COMPARE_WITH_NULL(>=)
#undef SHEAF_COMPARE_WITH_NULL

 private:
  pointer address_ = nullptr;
};

template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder P>
multi_ptr(accessor<T, Dimensions, Mode, Target, P>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read, const T, T>,
                 Target == target::local             ? access::address_space::local_space
                 : Target == target::constant_buffer ? access::address_space::constant_space
                                                     : access::address_space::global_space,
                 access::decorated::no>;

template <class T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, access::address_space::local_space, access::decorated::no>;

// `address` must point into `Space`.
template <access::address_space Space, access::decorated Decorated, class ElementType>
multi_ptr<ElementType, Space, Decorated> address_space_cast(ElementType* address) {
  return multi_ptr<ElementType, Space, Decorated>(address);
}

template <class ElementType, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
multi_ptr<ElementType, Space, Decorated> make_ptr(ElementType* address) {
  return multi_ptr<ElementType, Space, Decorated>(address);
}

#define SHEAF_POINTER_ALIASES(space)                                                                   \
  template <class T, access::decorated Decorated = access::decorated::legacy>                          \
  using space##_ptr = multi_ptr<T, access::address_space::space##_space, Decorated>;                   \
  template <class T>                                                                                   \
  using raw_##space##_ptr = multi_ptr<T, access::address_space::space##_space, access::decorated::no>; \
  template <class T>                                                                                   \
  using decorated_##space##_ptr = multi_ptr<T, access::address_space::space##_space, access::decorated::yes>;
SHEAF_POINTER_ALIASES(global)
SHEAF_POINTER_ALIASES(local)
SHEAF_POINTER_ALIASES(private)
SHEAF_POINTER_ALIASES(generic)
#undef SHEAF_POINTER_ALIASES

template <class T>
using constant_ptr = multi_ptr<T, access::address_space::constant_space, access::decorated::legacy>;

}  // namespace sycl
