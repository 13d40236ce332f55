// yardstick.cpp in CUDA: what an NVIDIA GPU does with no SYCL runtime in the way. The sizes, inputs, algorithms and
// output are the same. Launch cases are bare launches in one stream, and dot_reduction and group_scan use CUB.
//
//   nvcc -O3 -std=c++17 -arch=native yardstick.cu -o yardstick_cuda
//   yardstick_cuda [--quick] [case ...]

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cub/cub.cuh>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using std::size_t;
using u32 = std::uint32_t;

constexpr u32 batch = 2048;
constexpr u32 group_size = 256;
constexpr size_t stream_length = 1 << 26;
constexpr u32 stream_groups = stream_length / group_size;

u32 rounds = 15;
cudaStream_t stream;

void require(bool ok) {
  if (!ok) throw std::runtime_error("wrong result");
}

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// Seconds from starting the work until the stream has finished it.
template <class F>
double timed(F work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  check(cudaStreamSynchronize(stream));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class F>
double median(F run_round) {
  run_round(0u);
  std::vector<double> samples;
  for (u32 round = 1; round <= rounds; ++round) samples.push_back(run_round(round));
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t n) : host_(n) { check(cudaMalloc(&data_, n * sizeof(T))); }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  template <class F>
  T* assign(F value_at) {
    for (size_t i = 0; i < host_.size(); ++i) host_[i] = static_cast<T>(value_at(i));
    copy(data_, host_.data());
    return data_;
  }
  T* fill(T value) {
    return assign([=](size_t) { return value; });
  }
  const std::vector<T>& read() {
    copy(host_.data(), data_);
    return host_;
  }

 private:
  void copy(T* to, const T* from) {
    check(cudaMemcpyAsync(to, from, host_.size() * sizeof(T), cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
  }

  std::vector<T> host_;
  T* data_ = nullptr;
};

constexpr u32 scramble(size_t i) { return static_cast<u32>(i) * 2654435761u >> 24; }

__device__ size_t global_id() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void empty_kernel() {}

double empty_kernels(bool wait_for_each) {
  return median([&](u32) {
    return timed([&] {
             for (u32 i = 0; i < batch; ++i) {
               empty_kernel<<<1, 1, 0, stream>>>();
               if (wait_for_each && i + 1 < batch) cudaStreamSynchronize(stream);
             }
           }) /
           batch;
  });
}

double submit_inorder() { return empty_kernels(false); }
double roundtrip() { return empty_kernels(true); }

__global__ void link_kernel(u32* value, u32 link) { *value = *value * 3 + link + 1; }

double chain() {
  DeviceArray<u32> cell(1);
  return median([&](u32 round) {
    u32* value = cell.fill(round);
    const double t = timed([&] {
      for (u32 link = 0; link < batch; ++link) link_kernel<<<1, 1, 0, stream>>>(value, link);
    });
    for (u32 link = 0; link < batch; ++link) round = round * 3 + link + 1;
    require(cell.read()[0] == round);
    return t / batch;
  });
}

__global__ void triad_kernel(double* out, const double* x, const double* y, double scale, size_t n) {
  if (const size_t i = global_id(); i < n) out[i] = x[i] + scale * y[i];
}

double triad() {
  constexpr size_t n = stream_length;
  DeviceArray<double> result(n), xs(n), ys(n);
  double* out = result.fill(0);
  const double *x = xs.assign([](size_t i) { return i % 8; }), *y = ys.assign(scramble);
  return median([&](u32 round) {
    const double scale = round + 2;
    const double t = timed([&] { triad_kernel<<<stream_groups, group_size, 0, stream>>>(out, x, y, scale, n); });
    const auto& got = result.read();
    for (size_t i = 0; i < n; ++i) require(got[i] == i % 8 + scale * scramble(i));
    return t;
  });
}

struct Product {
  __host__ __device__ double operator()(size_t i) const { return x[i] * y[i]; }
  const double *x, *y;
};

double dot_reduction() {
  constexpr size_t n = stream_length;
  DeviceArray<double> result(1), xs(n), ys(n);
  const auto products = thrust::make_transform_iterator(
      thrust::counting_iterator<size_t>(0), Product{xs.assign([](size_t i) { return i % 8; }), ys.assign(scramble)});
  double expected = 0;
  for (size_t i = 0; i < n; ++i) expected += i % 8 * scramble(i);
  size_t scratch_bytes = 0;
  check(cub::DeviceReduce::Sum(nullptr, scratch_bytes, products, result.fill(0), n, stream));
  DeviceArray<char> scratch(scratch_bytes);
  char* room = scratch.fill(0);
  return median([&](u32 round) {
    double* total = result.fill(round);
    const double t = timed([&] { cub::DeviceReduce::Sum(room, scratch_bytes, products, total, n, stream); });
    require(result.read()[0] == expected);
    return t;
  });
}

__global__ void tree_kernel(const u32* in, u32* out, u32 round) {
  __shared__ u32 partial[group_size];
  const size_t me = threadIdx.x;
  partial[me] = in[global_id()] + round;
  for (size_t half = group_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (me < half) partial[me] += partial[me + half];
  }
  if (me == 0) out[blockIdx.x] = partial[0];
}

std::vector<u32> group_sums(u32 round) {
  std::vector<u32> sums(stream_groups);
  for (size_t i = 0; i < stream_length; ++i) sums[i / group_size] += scramble(i) + round;
  return sums;
}

double tree_reduce() {
  DeviceArray<u32> input(stream_length), result(stream_groups);
  u32 *in = input.assign(scramble), *out = result.fill(0);
  return median([&](u32 round) {
    const double t = timed([&] { tree_kernel<<<stream_groups, group_size, 0, stream>>>(in, out, round); });
    require(result.read() == group_sums(round));
    return t;
  });
}

constexpr size_t tile = 16;

__global__ void matmul_kernel(const float* left, const float* right, float* out, size_t n, u32 round) {
  __shared__ float left_tile[tile][tile], right_tile[tile][tile];
  const size_t r = threadIdx.y, c = threadIdx.x, row = blockIdx.y * tile + r, col = blockIdx.x * tile + c;
  float sum = round;
  for (size_t base = 0; base < n; base += tile) {
    left_tile[r][c] = left[row * n + base + c];
    right_tile[r][c] = right[(base + r) * n + col];
    __syncthreads();
    for (size_t k = 0; k < tile; ++k) sum += left_tile[r][k] * right_tile[k][c];
    __syncthreads();
  }
  out[row * n + col] = sum;
}

double tiled_matmul() {
  constexpr size_t n = 4096;
  auto left_at = [](size_t i) { return scramble(i) % 7; };
  auto right_at = [](size_t i) { return scramble(i) % 5; };
  DeviceArray<float> lefts(n * n), rights(n * n), result(n * n);
  float *left = lefts.assign(left_at), *right = rights.assign(right_at), *out = result.fill(0);
  std::vector<double> right_sums(n), expected(n);
  for (size_t i = 0; i < n * n; ++i) right_sums[i / n] += right_at(i) * (i % n + 1.0);
  for (size_t i = 0; i < n * n; ++i) expected[i / n] += left_at(i) * right_sums[i % n];
  return median([&](u32 round) {
    const double t = timed(
        [&] { matmul_kernel<<<dim3(n / tile, n / tile), dim3(tile, tile), 0, stream>>>(left, right, out, n, round); });
    const auto& got = result.read();
    std::vector<double> sums(n);
    for (size_t i = 0; i < n * n; ++i) sums[i / n] += (got[i] - round) * (i % n + 1.0);
    require(sums == expected);
    return t;
  });
}

__global__ void scan_kernel(const u32* in, u32* prefix, u32* total, u32 round) {
  __shared__ cub::BlockScan<u32, group_size>::TempStorage scan_room;
  __shared__ cub::BlockReduce<u32, group_size>::TempStorage reduce_room;
  const u32 value = in[global_id()] + round;
  cub::BlockScan<u32, group_size>(scan_room).InclusiveSum(value, prefix[global_id()]);
  const u32 sum = cub::BlockReduce<u32, group_size>(reduce_room).Sum(value);
  if (threadIdx.x == 0) total[blockIdx.x] = sum;
}

double group_scan() {
  DeviceArray<u32> input(stream_length), prefixes(stream_length), totals(stream_groups);
  u32 *in = input.assign(scramble), *prefix = prefixes.fill(0), *total = totals.fill(0);
  return median([&](u32 round) {
    const double t = timed([&] { scan_kernel<<<stream_groups, group_size, 0, stream>>>(in, prefix, total, round); });
    const auto& got = prefixes.read();
    std::vector<u32> running(stream_groups);
    for (size_t i = 0; i < stream_length; ++i) require(got[i] == (running[i / group_size] += scramble(i) + round));
    require(totals.read() == running);
    return t;
  });
}

__global__ void stencil_kernel(const float* in, float* out, size_t n, float weight) {
  const size_t pitch = n + 2, i = (blockIdx.y + 1) * pitch + global_id() + 1;
  out[blockIdx.y * n + global_id()] = weight * in[i] + 0.25f * (in[i - pitch] + in[i + pitch] + in[i - 1] + in[i + 1]);
}

double stencil2d() {
  constexpr size_t n = 8192, pitch = n + 2;
  DeviceArray<float> source(pitch * pitch), result(n * n);
  float *in = source.assign(scramble), *out = result.fill(0);
  return median([&](u32 round) {
    const float weight = round + 1;
    const double t =
        timed([&] { stencil_kernel<<<dim3(n / group_size, n), group_size, 0, stream>>>(in, out, n, weight); });
    const auto& got = result.read();
    for (size_t cell = 0; cell < n * n; ++cell) {
      const size_t i = (cell / n + 1) * pitch + cell % n + 1;
      const u32 around = scramble(i - pitch) + scramble(i + pitch) + scramble(i - 1) + scramble(i + 1);
      require(got[cell] == weight * scramble(i) + 0.25f * around);
    }
    return t;
  });
}

constexpr float softening = 0.01f;

__global__ void nbody_kernel(const float* x, const float* y, const float* z, float* out, size_t n, float mass) {
  const size_t i = global_id();
  float ax = 0, ay = 0, az = 0;
  for (size_t j = 0; j < n; ++j) {
    const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
    const float strength = mass * inverse * inverse * inverse;
    ax += strength * dx, ay += strength * dy, az += strength * dz;
  }
  out[i] = ax, out[n + i] = ay, out[2 * n + i] = az;
}

double nbody() {
  constexpr size_t n = 131072;
  const double step = 2 * std::acos(-1.0) / n;
  auto coordinate = [=](size_t i) { return i < n ? std::cos(step * i) : (i < 2 * n ? 0.6 : 0.8) * std::sin(step * i); };
  double pull = 0;
  for (size_t j = 0; j < n; ++j) pull += (coordinate(j) - 1) / std::pow(2 - 2 * coordinate(j) + softening, 1.5);
  DeviceArray<float> positions(3 * n), result(3 * n);
  float *x = positions.assign(coordinate), *out = result.fill(0);
  return median([&](u32 round) {
    const float mass = round + 1;
    const double t =
        timed([&] { nbody_kernel<<<n / group_size, group_size, 0, stream>>>(x, x + n, x + 2 * n, out, n, mass); });
    const auto& got = result.read();
    for (size_t i = 0; i < 3 * n; ++i) require(std::abs(got[i] / (mass * pull) - coordinate(i)) < 5e-3);
    return t;
  });
}

__global__ void histogram_kernel(const u32* in, u32* bins) { atomicAdd(&bins[in[global_id()]], 1u); }

double histogram() {
  constexpr size_t bin_count = 256;
  DeviceArray<u32> input(stream_length), result(bin_count);
  const u32* in = input.assign(scramble);
  return median([&](u32 round) {
    u32* bins = result.fill(round);
    const double t = timed([&] { histogram_kernel<<<stream_groups, group_size, 0, stream>>>(in, bins); });
    std::vector<u32> expected(bin_count, round);
    for (size_t i = 0; i < stream_length; ++i) ++expected[scramble(i)];
    require(result.read() == expected);
    return t;
  });
}

struct Case {
  const char* name;
  double (*run)();
  bool is_launch;
};
const std::vector<Case> cases = {{"submit_inorder", submit_inorder, true},
                                 {"roundtrip", roundtrip, true},
                                 {"usm_chain", chain, true},
                                 {"buffer_chain", chain, true},
                                 {"triad", triad, false},
                                 {"dot_reduction", dot_reduction, false},
                                 {"tree_reduce", tree_reduce, false},
                                 {"tiled_matmul", tiled_matmul, false},
                                 {"group_scan", group_scan, false},
                                 {"stencil2d", stencil2d, false},
                                 {"nbody", nbody, false},
                                 {"histogram", histogram, false}};

}  // namespace

int main(int argc, char** argv) try {
  std::vector<Case> chosen;
  for (const std::string& arg : std::vector<std::string>(argv + 1, argv + argc)) {
    const auto match = std::find_if(cases.begin(), cases.end(), [&](const Case& c) { return arg == c.name; });
    if (arg == "--quick") {
      rounds = 3;
    } else if (match != cases.end()) {
      chosen.push_back(*match);
    } else {
      throw std::runtime_error("there is no case " + arg);
    }
  }
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (const Case& c : chosen.empty() ? cases : chosen) {
    std::printf("%s\t%.3f\t%s\n", c.name, c.run() * (c.is_launch ? 1e9 : 1e3), c.is_launch ? "ns" : "ms");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
