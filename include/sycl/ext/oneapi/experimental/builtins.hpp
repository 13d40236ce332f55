// oneAPI's `printf` for kernels. The C library's works there too; this one also takes `half` and `bfloat16`.
#pragma once

#include <cstdio>
#include <type_traits>

#include <sycl/half.hpp>

namespace sycl::ext::oneapi::experimental {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wformat-security"
// Inlined, since OpenCL needs the format as a literal.
template <class... Arguments>
__attribute__((always_inline)) inline int printf(const char* format, Arguments... arguments) {
  return std::printf(
      format, static_cast<std::conditional_t<sycl::detail::is_real<Arguments>, double, Arguments>>(arguments)...);
}
#pragma GCC diagnostic pop

}  // namespace sycl::ext::oneapi::experimental
