// Idioms that are easy to compile badly, and the cost of a first launch. The one source is built as HIP by sheaf++ and
// as CUDA by nvcc, both with fast math.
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

constexpr int block = 256;
constexpr int blocks = 16384;
constexpr int count = block * blocks;

struct Layout {
  int rank;
  long sizes[24], strides[24];
};

// A large parameter that is only read, at run-time indices, can stay in parameter space.
__global__ void gather(const float* in, float* out, Layout layout) {
  long rest = blockIdx.x * blockDim.x + threadIdx.x, offset = 0;
  for (int axis = layout.rank - 1; axis >= 0; --axis) {
    offset += rest % layout.sizes[axis] * layout.strides[axis];
    rest /= layout.sizes[axis];
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[offset];
}

// Short loops with long bodies over a private array: unrolled, the array is in registers.
__global__ void rotate(double2* data) {
  data += std::size_t{blockIdx.x} * 8 * block;
  double2 own[8];
  for (int k = 0; k < 8; ++k) own[k] = data[threadIdx.x + block * k];
  for (int k = 1; k < 8; ++k) {
    const double angle = 0.01 * k * threadIdx.x, c = cos(angle), s = sin(angle);
    own[k] = {own[k].x * c - own[k].y * s, own[k].x * s + own[k].y * c};
  }
  for (int k = 0; k < 8; ++k) data[threadIdx.x + block * k] = own[7 - k];
}

// Fast math makes `pow` an `ex2` of an `lg2`.
__global__ void weigh(float* values, float power) {
  float value = values[blockIdx.x * blockDim.x + threadIdx.x] + 2;
  for (int round = 0; round < 16; ++round) value = 1 + 1 / powf(value, power);
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

// Each coefficient is an operand in constant memory.
__constant__ float coefficients[256];
__global__ void polynomial(float* values) {
  const float x = values[blockIdx.x * blockDim.x + threadIdx.x];
  float sum = 0;
  for (const float coefficient : coefficients) sum = sum * x + coefficient;
  values[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// Blelloch's scan swaps shared values at indices that the compiler cannot tell apart.
__global__ void scan(float* values, int length) {
  __shared__ float tree[2 * block];
  const int own = 2 * static_cast<int>(threadIdx.x);
  values += blockIdx.x * length;
  tree[own] = values[own];
  tree[own + 1] = values[own + 1];
  int step = 1;
  for (int active = length / 2; active > 0; active /= 2, step *= 2) {
    __syncthreads();
    if (own < 2 * active) tree[step * (own + 2) - 1] += tree[step * (own + 1) - 1];
  }
  if (own == 0) tree[length - 1] = 0;
  for (int active = 1; active < length; active *= 2) {
    step /= 2;
    __syncthreads();
    if (own >= 2 * active) continue;
    const int left = step * (own + 1) - 1, right = step * (own + 2) - 1;
    const float kept = tree[left];
    tree[left] = tree[right];
    tree[right] += kept;
  }
  __syncthreads();
  values[own] = tree[own];
  values[own + 1] = tree[own + 1];
}

void check(API(Error_t) error) {
  if (error == API(Success)) return;
  std::fprintf(stderr, "%s\n", API(GetErrorString)(error));
  std::exit(1);
}

template <class Launch>
double microseconds_of(int rounds, Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; ++round) launch();
  check(API(DeviceSynchronize)());
  check(API(GetLastError)());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / rounds;
}

template <class Launch>
void measure(const char* name, Launch launch) {
  std::array<double, 7> samples{};
  for (double& sample : samples) sample = microseconds_of(20, launch);
  std::sort(samples.begin(), samples.end());
  std::printf("%s\t%.2f\tus\n", name, samples[samples.size() / 2]);
}

}  // namespace

int main() {
  constexpr std::size_t bytes = sizeof(double2) * 8 * count;
  void* memory = nullptr;
  check(API(Malloc)(&memory, bytes));
  check(API(Memset)(memory, 0, bytes));
  check(API(DeviceSynchronize)());
  auto* values = static_cast<float*>(memory);

  std::printf("first_launch\t%.2f\tus\n", microseconds_of(1, [&] { weigh<<<1, block>>>(values, 1.5F); }));
  const Layout layout{3, {64, 256, 256}, {256, 16384, 1}};
  measure("gather", [&] { gather<<<blocks, block>>>(values, values + count, layout); });
  measure("rotate", [&] { rotate<<<blocks, block>>>(static_cast<double2*>(memory)); });
  measure("weigh", [&] { weigh<<<blocks, block>>>(values, 1.5F); });
  const float leading = 0.5F;
  check(API(MemcpyToSymbol)(coefficients, &leading, sizeof leading));
  measure("polynomial", [&] { polynomial<<<blocks, block>>>(values); });
  measure("scan", [&] { scan<<<blocks, block>>>(values, 2 * block); });
  check(API(Free)(memory));
}
