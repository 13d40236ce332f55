// oneAPI's list of compile-time properties. Each property is an empty type, so the list is only its type.
#pragma once

namespace sycl::ext::oneapi::experimental {

template <class... Values>
struct properties {
  constexpr properties(Values... /*values*/) {}
};
using empty_properties_t = properties<>;

}  // namespace sycl::ext::oneapi::experimental
