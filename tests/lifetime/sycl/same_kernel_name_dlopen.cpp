// Two copies of a plug-in, with kernels of the same name, are loaded and run on one queue; one is
// closed and the other run again. Right: in either order, results hold and both copies really unload.
#include <sycl/sycl.hpp>

#ifdef PLUGIN
class Add;

extern "C" void add(sycl::queue& q, int* total, int amount) {
  q.single_task<Add>([=] { *total += amount; }).wait();
}
#else
#include <dlfcn.h>
#include <cstdio>
#include <filesystem>
#include <string>

int main(int argc, char** argv) {
  if (argc < 2) return std::fputs("give the plug-in's path\n", stderr), 1;
  const std::string paths[] = {argv[1], std::string{argv[1]} + ".copy"};
  std::filesystem::copy_file(paths[0], paths[1], std::filesystem::copy_options::overwrite_existing);
  sycl::queue q;
  int* total = sycl::malloc_device<int>(1, q);
  q.memset(total, 0, sizeof(int)).wait();
  auto add = [&](void* plugin, int amount) {
    reinterpret_cast<void (*)(sycl::queue&, int*, int)>(dlsym(plugin, "add"))(q, total, amount);
  };
  for (int first : {0, 1}) {
    void* plugins[2];
    for (int i : {0, 1}) {
      plugins[i] = dlopen(paths[i].c_str(), RTLD_NOW);
      if (!plugins[i]) return std::fprintf(stderr, "%s\n", dlerror()), 1;
    }
    add(plugins[0], 1);
    add(plugins[1], 10);
    dlclose(plugins[first]);
    add(plugins[1 - first], 100);
    dlclose(plugins[1 - first]);
  }
  bool still_loaded = false;
  for (auto& path : paths) still_loaded |= dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
  std::filesystem::remove(paths[1]);
  int sum = 0;
  q.copy(total, &sum, 1).wait();
  sycl::free(total, q);
  if (sum != 222) return std::fprintf(stderr, "the sum is %d, not 222\n", sum), 1;
  if (still_loaded) return std::fputs("a closed plug-in is still loaded\n", stderr), 1;
  std::puts("ok");
}
#endif
