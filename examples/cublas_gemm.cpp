// Calls cuBLAS between two SYCL kernels, in queue order and with no wait in between.
//
//   sheaf++ cublas_gemm.cpp -I$CUDA/include -L$CUDA/lib64 -lcublas -o cublas_gemm
#include <cublas_v2.h>

#include <cstddef>
#include <cstdio>
#include <stdexcept>

#include <sycl/sycl.hpp>

namespace {

constexpr int n = 1024;
constexpr std::size_t cells = std::size_t{n} * n;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

// Squares a triangle of ones, and returns how many elements of the result are wrong.
int square_a_triangle(sycl::queue& queue) {
  // Asking for the stream also makes the device current, so it comes before the handle is made.
  cudaStream_t stream = sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue);
  cublasHandle_t cublas = nullptr;
  check(cublasCreate(&cublas));
  check(cublasSetStream(cublas, stream));

  float* triangle = sycl::malloc_device<float>(cells, queue);
  float* square = sycl::malloc_device<float>(cells, queue);
  int* wrong = sycl::malloc_host<int>(1, queue);
  *wrong = 0;

  queue.parallel_for(sycl::range{n, n},
                     [=](sycl::item<2> cell) { triangle[cell.get_linear_id()] = cell[0] <= cell[1] ? 1 : 0; });

  const float one = 1;
  const float zero = 0;
  check(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, triangle, n, triangle, n, &zero, square, n));

  queue.parallel_for(sycl::range{n, n}, sycl::reduction(wrong, sycl::plus<>()), [=](sycl::item<2> cell, auto& count) {
    const auto expected = static_cast<float>(cell[0] <= cell[1] ? cell[1] - cell[0] + 1 : 0);
    count += square[cell.get_linear_id()] != expected ? 1 : 0;
  });
  queue.wait_and_throw();

  const int result = *wrong;
  check(cublasDestroy(cublas));
  sycl::free(triangle, queue);
  sycl::free(square, queue);
  sycl::free(wrong, queue);
  return result;
}

}  // namespace

int main() try {
  const auto on_cuda = [](const sycl::device& device) {
    return device.get_backend() == sycl::backend::ext_oneapi_cuda ? 1 : -1;
  };
  sycl::queue queue(on_cuda, sycl::property::queue::in_order{});
  const int wrong = square_a_triangle(queue);
  std::printf("%d of %zu elements are wrong on %s\n", wrong, cells,
              queue.get_device().get_info<sycl::info::device::name>().c_str());
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cublas_gemm: %s\n", error.what());
  return 1;
}
