// What a launch and a graph's replay cost. The one source is built as HIP by sheaf++ and as CUDA by nvcc.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

namespace {

void check(API(Error_t) error) {
  if (error == API(Success)) return;
  std::fprintf(stderr, "%s\n", API(GetErrorString)(error));
  std::exit(1);
}

__global__ void increment(int* total) { ++*total; }

// Each of the five adds one if it is given the total so far.
template <int Kernel>
__global__ void increment_from(int* total, int before) {
  if (*total == before - Kernel) ++*total;
}

struct Counter {
  int* total = nullptr;
  long expected = 0;
};

// Prints the median time of one `step`, which runs `kernels` kernels, over batches that each end with a wait.
template <class Step>
void measure(const char* name, int steps, int kernels, Counter& counter, Step step) {
  std::array<double, 11> samples{};
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < steps; ++index) step();
    check(API(DeviceSynchronize)());
    sample = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / steps;
    counter.expected += static_cast<long>(steps) * kernels;
  }
  int total = 0;
  check(API(GetLastError)());
  check(API(Memcpy)(&total, counter.total, sizeof(total), API(MemcpyDeviceToHost)));
  if (total != counter.expected) {
    std::fprintf(stderr, "%s: %d kernels ran, not %ld\n", name, total, counter.expected);
    std::exit(1);
  }
  std::sort(samples.begin(), samples.end());
  std::printf("%s\t%.1f\tns\n", name, samples[samples.size() / 2]);
}

void measure_replay(const char* name, int steps, int nodes, Counter& counter, API(Stream_t) stream) {
  API(Graph_t) graph = nullptr;
  API(GraphExec_t) executable = nullptr;
  check(API(StreamBeginCapture)(stream, API(StreamCaptureModeGlobal)));
  for (int node = 0; node < nodes; ++node) increment<<<1, 1, 0, stream>>>(counter.total);
  check(API(StreamEndCapture)(stream, &graph));
  check(API(GraphInstantiateWithFlags)(&executable, graph, 0));
  measure(name, steps, nodes, counter, [&] { check(API(GraphLaunch)(executable, stream)); });
  check(API(GraphExecDestroy)(executable));
  check(API(GraphDestroy)(graph));
}

}  // namespace

int main() {
  Counter counter;
  API(Stream_t) stream = nullptr;
  check(API(StreamCreate)(&stream));
  check(API(Malloc)(&counter.total, sizeof(int)));
  check(API(Memset)(counter.total, 0, sizeof(int)));
  measure("launch", 4000, 1, counter, [&] { increment<<<1, 1, 0, stream>>>(counter.total); });
  measure("launch_default", 4000, 1, counter, [&] { increment<<<1, 1>>>(counter.total); });
  measure("launch_and_wait", 1000, 1, counter, [&] {
    increment<<<1, 1, 0, stream>>>(counter.total);
    check(API(StreamSynchronize)(stream));
  });
  int total = static_cast<int>(counter.expected);
  measure("five_kernels", 800, 5, counter, [&] {
    increment_from<0><<<1, 1, 0, stream>>>(counter.total, total++);
    increment_from<1><<<1, 1, 0, stream>>>(counter.total, total++ + 1);
    increment_from<2><<<1, 1, 0, stream>>>(counter.total, total++ + 2);
    increment_from<3><<<1, 1, 0, stream>>>(counter.total, total++ + 3);
    increment_from<4><<<1, 1, 0, stream>>>(counter.total, total++ + 4);
  });
  measure_replay("replay_3", 2000, 3, counter, stream);
  measure_replay("replay_100", 100, 100, counter, stream);
  check(API(Free)(counter.total));
  check(API(StreamDestroy)(stream));
}
