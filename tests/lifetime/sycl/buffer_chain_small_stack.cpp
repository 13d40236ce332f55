// 100,000 kernels write one buffer; then a thread with a 256 KiB stack destroys the buffer, the last
// event and the queue. Right: releasing the chain takes no stack in proportion to its length.
#include <pthread.h>
#include <cstdio>
#include <sycl/sycl.hpp>

struct Chain {
  sycl::queue q;
  sycl::event last;
  sycl::buffer<int> buffer;
};

void* destroy(void* chain) {
  delete static_cast<Chain*>(chain);
  return nullptr;
}

int main() {
  constexpr int length = 100'000;
  int count = 0;
  auto* chain = new Chain{sycl::queue{}, sycl::event{}, sycl::buffer<int>{&count, sycl::range{1}}};
  for (int i = 0; i < length; ++i)
    chain->last = chain->q.submit([&](sycl::handler& h) {
      sycl::accessor data{chain->buffer, h};
      h.single_task([=] { data[0] += 1; });
    });

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 * 1024);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, destroy, chain) != 0) return std::fputs("no thread\n", stderr), 1;
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  if (count != length) return std::fprintf(stderr, "counted %d of %d\n", count, length), 1;
  std::puts("ok");
}
