// Intel's pointers to device and host allocations. Both are in the one global address space.
#pragma once

#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_INTEL_USM_ADDRESS_SPACES 3

namespace sycl::ext::intel {

#define SHEAF_USM_POINTERS(kind)                                              \
  template <class T, access::decorated Decorated = access::decorated::legacy> \
  using kind##_ptr = global_ptr<T, Decorated>;                                \
  template <class T>                                                          \
  using raw_##kind##_ptr = raw_global_ptr<T>;                                 \
  template <class T>                                                          \
  using decorated_##kind##_ptr = decorated_global_ptr<T>;
SHEAF_USM_POINTERS(device)
SHEAF_USM_POINTERS(host)
#undef SHEAF_USM_POINTERS

}  // namespace sycl::ext::intel
