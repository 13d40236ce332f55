// A product of matrices of halves with `joint_matrix`. gemm.cu has the same algorithms with CUDA's `wmma`.
#include "gemm.hpp"

#include <sycl/sycl.hpp>

namespace {

using namespace gemm;
using namespace sycl::ext::oneapi::experimental::matrix;
using sycl::half;
using sycl::sub_group;
using sycl::access::address_space;

using Sums = joint_matrix<sub_group, float, use::accumulator, 16, 16>;

template <address_space Space, class T>
auto in(T* pointer) {
  return sycl::address_space_cast<Space, sycl::access::decorated::no>(pointer);
}

// Adds 16 columns of A times 16 rows of B to a warp's sums.
template <address_space Space>
void add_step(sub_group warp, Sums (&sums)[4][2], const half* a, int a_pitch, const half* b, int b_pitch) {
  joint_matrix<sub_group, half, use::a, 16, 16, layout::row_major> left[4];
  joint_matrix<sub_group, half, use::b, 16, 16, layout::row_major> right[2];
  for (int i = 0; i < 4; ++i) joint_matrix_load(warp, left[i], in<Space>(a + i * 16 * a_pitch), a_pitch);
  for (int j = 0; j < 2; ++j) joint_matrix_load(warp, right[j], in<Space>(b + j * 16), b_pitch);
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 2; ++j) joint_matrix_mad(warp, sums[i][j], left[i], right[j], sums[i][j]);
  }
}

template <bool Tiled>
void multiply(sycl::nd_item<2> item, const half* a, const half* b, float* c, half* a_tile, half* b_tile) {
  const sub_group warp = item.get_sub_group();
  const int thread = static_cast<int>(item.get_local_id(1));
  const int top = static_cast<int>(item.get_group(0)) * tile;
  const int side = static_cast<int>(item.get_group(1)) * tile;
  const int row = thread / 128 * 64;
  const int column = thread / 32 % 4 * 32;
  Sums sums[4][2];
  for (auto& pair : sums) {
    for (Sums& each : pair) joint_matrix_fill(warp, each, 0.0F);
  }
  for (int k = 0; k < size; k += depth) {
    if constexpr (Tiled) {
      for (int part = 0; part < 2; ++part) {
        const int i = thread + part * threads;
        *reinterpret_cast<sycl::int4*>(a_tile + i / 4 * a_stride + i % 4 * 8) =
            *reinterpret_cast<const sycl::int4*>(a + (top + i / 4) * size + k + i % 4 * 8);
        *reinterpret_cast<sycl::int4*>(b_tile + i / 16 * b_stride + i % 16 * 8) =
            *reinterpret_cast<const sycl::int4*>(b + (k + i / 16) * size + side + i % 16 * 8);
      }
      sycl::group_barrier(item.get_group());
      for (int step = 0; step < depth; step += 16) {
        add_step<address_space::local_space>(warp, sums, a_tile + row * a_stride + step, a_stride,
                                             b_tile + step * b_stride + column, b_stride);
      }
      sycl::group_barrier(item.get_group());
    } else {
      for (int step = k; step < k + depth; step += 16) {
        add_step<address_space::global_space>(warp, sums, a + (top + row) * size + step, size,
                                              b + step * size + side + column, size);
      }
    }
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 2; ++j) {
      float* corner = c + (top + row + i * 16) * size + side + column + j * 16;
      joint_matrix_store(warp, sums[i][j], in<address_space::global_space>(corner), size, layout::row_major);
    }
  }
}

template <bool Tiled>
void run_case(const char* name, sycl::queue& queue, const half* a, const half* b) {
  float* c = sycl::malloc_device<float>(std::size_t{size} * size, queue);
  const auto launch = [&](sycl::handler& commands) {
    const sycl::local_accessor<half> a_tile(Tiled ? tile * a_stride : 1, commands);
    const sycl::local_accessor<half> b_tile(Tiled ? depth * b_stride : 1, commands);
    const sycl::nd_range<2> space({size / tile, size / tile * threads}, {1, threads});
    commands.parallel_for(space,
                          [=](sycl::nd_item<2> item) { multiply<Tiled>(item, a, b, c, &a_tile[0], &b_tile[0]); });
  };
  const auto read = [&] {
    std::vector<float> result(std::size_t{size} * size);
    queue.copy(c, result.data(), result.size()).wait();
    return result;
  };
  measure(name, [&] { queue.submit(launch); }, [&] { queue.wait(); }, read);
  sycl::free(c, queue);
}

half* upload(sycl::queue& queue, const std::vector<half>& values) {
  half* copy = sycl::malloc_device<half>(values.size(), queue);
  queue.copy(values.data(), copy, values.size()).wait();
  return copy;
}

}  // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  half* a = upload(queue, inputs<half>(a_period));
  half* b = upload(queue, inputs<half>(b_period));
  run_case<true>("gemm_tiled", queue, a, b);
  run_case<false>("gemm_direct", queue, a, b);
  sycl::free(a, queue);
  sycl::free(b, queue);
}
