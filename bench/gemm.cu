// The twin of gemm.cpp, with CUDA's `wmma`.
#include <mma.h>

#include "gemm.hpp"

namespace {

using namespace gemm;
using namespace nvcuda::wmma;

using Sums = fragment<accumulator, 16, 16, 16, float>;

__device__ void add_step(Sums (&sums)[4][2], const half* a, int a_pitch, const half* b, int b_pitch) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left[4];
  fragment<matrix_b, 16, 16, 16, half, row_major> right[2];
  for (int i = 0; i < 4; ++i) load_matrix_sync(left[i], a + i * 16 * a_pitch, a_pitch);
  for (int j = 0; j < 2; ++j) load_matrix_sync(right[j], b + j * 16, b_pitch);
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 2; ++j) mma_sync(sums[i][j], left[i], right[j], sums[i][j]);
  }
}

template <bool Tiled>
__global__ void multiply(const half* a, const half* b, float* c) {
  __shared__ alignas(32) half a_tile[tile * a_stride], b_tile[depth * b_stride];
  const int thread = threadIdx.x;
  const int top = blockIdx.y * tile;
  const int side = blockIdx.x * tile;
  const int row = thread / 128 * 64;
  const int column = thread / 32 % 4 * 32;
  Sums sums[4][2];
  for (auto& pair : sums) {
    for (Sums& each : pair) fill_fragment(each, 0.0F);
  }
  for (int k = 0; k < size; k += depth) {
    if constexpr (Tiled) {
      for (int part = 0; part < 2; ++part) {
        const int i = thread + part * threads;
        *reinterpret_cast<int4*>(a_tile + i / 4 * a_stride + i % 4 * 8) =
            *reinterpret_cast<const int4*>(a + (top + i / 4) * size + k + i % 4 * 8);
        *reinterpret_cast<int4*>(b_tile + i / 16 * b_stride + i % 16 * 8) =
            *reinterpret_cast<const int4*>(b + (k + i / 16) * size + side + i % 16 * 8);
      }
      __syncthreads();
      for (int step = 0; step < depth; step += 16) {
        add_step(sums, a_tile + row * a_stride + step, a_stride, b_tile + step * b_stride + column, b_stride);
      }
      __syncthreads();
    } else {
      for (int step = k; step < k + depth; step += 16) {
        add_step(sums, a + (top + row) * size + step, size, b + step * size + side + column, size);
      }
    }
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 2; ++j) {
      store_matrix_sync(c + (top + row + i * 16) * size + side + column + j * 16, sums[i][j], size, mem_row_major);
    }
  }
}

template <bool Tiled>
void run_case(const char* name, const half* a, const half* b) {
  float* c = nullptr;
  cudaMalloc(&c, sizeof(float) * size * size);
  const auto read = [&] {
    std::vector<float> result(std::size_t{size} * size);
    cudaMemcpy(result.data(), c, sizeof(float) * result.size(), cudaMemcpyDeviceToHost);
    return result;
  };
  measure(
      name, [&] { multiply<Tiled><<<dim3(size / tile, size / tile), threads>>>(a, b, c); }, cudaDeviceSynchronize,
      read);
  cudaFree(c);
}

half* upload(const std::vector<half>& values) {
  half* copy = nullptr;
  cudaMalloc(&copy, sizeof(half) * values.size());
  cudaMemcpy(copy, values.data(), sizeof(half) * values.size(), cudaMemcpyHostToDevice);
  return copy;
}

}  // namespace

int main() {
  half* a = upload(inputs<half>(a_period));
  half* b = upload(inputs<half>(b_period));
  run_case<true>("gemm_tiled", a, b);
  run_case<false>("gemm_direct", a, b);
  cudaFree(a);
  cudaFree(b);
}
