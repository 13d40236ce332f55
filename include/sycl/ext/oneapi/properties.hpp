// oneAPI's lists of properties. A value names its key as `key_t`, or else is its own key.
#pragma once

#include <type_traits>

#define SYCL_EXT_ONEAPI_PROPERTIES 1

namespace sycl::detail {

template <class Value, class = void>
struct property_key {
  using type = Value;
};
template <class Value>
struct property_key<Value, std::void_t<typename Value::key_t>> {
  using type = typename Value::key_t;
};

template <class Key, class... Values>
struct value_with_key {};
template <class Key, class First, class... Rest>
struct value_with_key<Key, First, Rest...> : std::conditional_t<std::is_same_v<Key, typename property_key<First>::type>,
                                                                std::remove_cv<First>, value_with_key<Key, Rest...>> {};

// The value of a property that is a list of constants.
template <class Key, class T, T... Constants>
struct constant_property {
  using key_t = Key;

  constexpr T operator[](int index) const {
    constexpr T all[] = {Constants...};
    return all[index];
  }

  template <T... Others>
  constexpr bool operator==(const constant_property<Key, T, Others...>& other) const {
    return std::is_same_v<const constant_property&, decltype(other)>;
  }
  template <T... Others>
  constexpr bool operator!=(const constant_property<Key, T, Others...>& other) const {
    return !(*this == other);
  }
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class... Values>
class properties : private Values... {
  template <class Key>
  using value_of = typename sycl::detail::value_with_key<Key, Values...>::type;

 public:
  constexpr properties(Values... values) : Values(values)... {}

  template <class Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename sycl::detail::property_key<Values>::type> || ...);
  }

  template <class Key, std::enable_if_t<std::is_empty_v<value_of<Key>>, int> = 0>
  static constexpr value_of<Key> get_property() {
    return {};
  }
  template <class Key, std::enable_if_t<!std::is_empty_v<value_of<Key>>, int> = 0>
  constexpr value_of<Key> get_property() const {
    return *this;
  }
};

using empty_properties_t = properties<>;

template <class T>
struct is_property_list : std::false_type {};
template <class... Values>
struct is_property_list<properties<Values...>> : std::true_type {};
template <class T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

}  // namespace sycl::ext::oneapi::experimental
