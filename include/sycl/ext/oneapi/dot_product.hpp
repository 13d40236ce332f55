// oneAPI's `dot_acc`: the dot product of four bytes, added to a sum.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/bit_cast.hpp>
#include <sycl/vec.hpp>

namespace sycl::ext::oneapi {

// Each side is a `vec` of four bytes, or a 32-bit integer whose bytes have its signedness.
template <class A, class B>
std::int32_t dot_acc(A a, B b, std::int32_t sum) {
  const auto bytes = [](auto packed) {
    using T = sycl::detail::element_t<decltype(packed)>;
    return sycl::bit_cast<vec<std::conditional_t<std::is_signed_v<T>, std::int8_t, std::uint8_t>, 4>>(packed);
  };
  for (int i = 0; i < 4; ++i) sum += bytes(a)[i] * bytes(b)[i];
  return sum;
}

}  // namespace sycl::ext::oneapi
