// A graph has a plug-in's kernel between two of the program's, and is running when the plug-in is closed.
// Right: the runs that were submitted complete, and a later launch of the graph is refused.
#include <sycl/sycl.hpp>

#ifdef PLUGIN
extern "C" void add(sycl::queue& q, int* total) {
  q.single_task([=] { *total += 10; });
}
#else
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  void* plugin = argc < 2 ? nullptr : dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) return std::fputs("give the plug-in's path\n", stderr), 1;
  constexpr int runs = 500;
  sycl::queue q{sycl::property::queue::in_order{}};
  int* total = sycl::malloc_host<int>(1, q);
  *total = 0;
  const auto add_one = [=] { *total += 1; };
  sycl::ext::oneapi::experimental::command_graph graph(q);
  graph.begin_recording(q);
  q.single_task(add_one);
  reinterpret_cast<void (*)(sycl::queue&, int*)>(dlsym(plugin, "add"))(q, total);
  q.single_task(add_one);
  graph.end_recording();
  const auto executable = graph.finalize();
  for (int run = 0; run < runs; ++run) q.ext_oneapi_graph(executable);
  dlclose(plugin);
  bool is_refused = false;
  try {
    q.ext_oneapi_graph(executable);
  } catch (const sycl::exception& error) {
    is_refused = error.code() == sycl::errc::invalid;
  }
  q.wait();
  const int sum = *total;
  sycl::free(total, q);
  if (sum != 12 * runs) return std::fprintf(stderr, "the sum is %d\n", sum), 1;
  if (!is_refused) return std::fputs("the graph was launched without its library\n", stderr), 1;
  std::puts("ok");
}
#endif
