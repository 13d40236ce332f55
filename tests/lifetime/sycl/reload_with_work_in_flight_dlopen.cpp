// A plug-in with a device_global and a static buffer is opened and closed many times, each time with its kernels
// and host tasks still pending. Right: they all run, its global starts afresh, and nothing of it is left.
#include <sycl/sycl.hpp>

#ifdef PLUGIN
sycl::ext::oneapi::experimental::device_global<int> calls;

extern "C" void add(sycl::queue& q, int* total) {
  static sycl::buffer<int> scratch{sycl::range{1}};
  q.submit([&](sycl::handler& h) {
    h.host_task(
        [=, cell = sycl::accessor{scratch, h}, owned = std::make_shared<int>(1)] { *total += cell[0] = *owned; });
  });
  for (int i = 0; i < 3; ++i) q.single_task([=] { *total += ++calls.get(); });
}
#else
#include <dlfcn.h>

#include <cstdio>
#include <thread>

#include <sheaf/live_objects.hpp>

int main(int argc, char** argv) {
  if (argc < 2) return std::fputs("give the plug-in's path\n", stderr), 1;
  constexpr int rounds = 30;
  int sum = 0;
  bool has_unloaded = true;
  std::thread([&] {
    thread_local sycl::queue q{sycl::property::queue::in_order{}};
    int* total = sycl::malloc_host<int>(1, q);
    *total = 0;
    for (int round = 0; round < rounds; ++round) {
      void* plugin = dlopen(argv[1], RTLD_NOW);
      if (plugin == nullptr) break;
      q.submit(
          [](sycl::handler& h) { h.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }); });
      reinterpret_cast<void (*)(sycl::queue&, int*)>(dlsym(plugin, "add"))(q, total);
      dlclose(plugin);
      has_unloaded &= dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == nullptr && sycl::get_kernel_ids().empty();
    }
    q.wait();
    sum = *total;
    sycl::free(total, q);
  }).join();
  if (sum != rounds * (1 + 1 + 2 + 3)) return std::fprintf(stderr, "the sum is %d\n", sum), 1;
  if (!has_unloaded) return std::fputs("the plug-in or its kernels stayed\n", stderr), 1;
  const auto live = sheaf::live_objects();
  if (live.total() != 0) return std::fprintf(stderr, "left behind: %s\n", live.to_string().c_str()), 1;
  std::puts("ok");
}
#endif
