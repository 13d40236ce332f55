#pragma once

#include <cstddef>
#include <utility>

namespace sycl::detail {

// A tuple that is an aggregate, and costs little to compile.
template <std::size_t Index, class T>
struct pack_element {
  T value;
};
template <class Indices, class... Types>
struct pack;
template <std::size_t... Index, class... Types>
struct pack<std::index_sequence<Index...>, Types...> : pack_element<Index, Types>... {};

template <std::size_t Index, class T>
T& pack_at(pack_element<Index, T>& element) {
  return element.value;
}
template <std::size_t Index, class T>
const T& pack_at(const pack_element<Index, T>& element) {
  return element.value;
}

}  // namespace sycl::detail
