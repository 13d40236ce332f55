// A library that starts the runtime before `main`, and uses it in a destructor.
//
// The runtime's exit hook then runs among the libraries' destructors. Loaded after Level Zero's loader, it runs after
// the loader's, with a command that has not been seen to end.
#include <dlfcn.h>

#include <cstdio>

#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

namespace {

struct EarlyQueue {
  EarlyQueue() { queue.fill(cell, 1, 1); }

  ~EarlyQueue() {
    const auto is_torn_down = reinterpret_cast<bool (*)()>(dlsym(RTLD_DEFAULT, "zelCheckIsLoaderInTearDown"));
    if (is_torn_down == nullptr || !is_torn_down()) std::puts("the loader is still there");
    queue.wait();
    try {
      queue.fill(cell, 2, 1).wait();
    } catch (const sycl::exception& error) {
      std::puts(error.what());
    }
    sycl::free(cell, queue);
    std::puts("ok");
  }

  sycl::queue queue{[](const sycl::exception_list&) { std::puts("a command has failed"); }};
  int* cell = sycl::malloc_device<int>(1, queue);
} early;

}  // namespace
