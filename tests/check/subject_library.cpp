// A library that leaks and is then closed.
#include <sycl/usm.hpp>

extern "C" void leak_from_library() {
  [[maybe_unused]] void* volatile block = sycl::malloc_host(16, sycl::queue());  // @library
}
