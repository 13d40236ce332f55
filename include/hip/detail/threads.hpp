// A thread's place in its launch, and what it does together with its block.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

namespace sheaf::detail {

template <class Builtin>
struct coordinates {
  __declspec(property(get = along_x)) unsigned x;
  __declspec(property(get = along_y)) unsigned y;
  __declspec(property(get = along_z)) unsigned z;

  static SHEAF_DEVICE_FUNCTION unsigned along_x() { return Builtin::get(0); }
  static SHEAF_DEVICE_FUNCTION unsigned along_y() { return Builtin::get(1); }
  static SHEAF_DEVICE_FUNCTION unsigned along_z() { return Builtin::get(2); }

  SHEAF_DEVICE_FUNCTION operator dim3() const { return {x, y, z}; }
  SHEAF_DEVICE_FUNCTION operator uint3() const { return {x, y, z}; }
};

}  // namespace sheaf::detail

#define SHEAF_COORDINATES(name, builtin)                       \
  namespace sheaf::detail {                                    \
  struct builtin##_reader {                                    \
    static SHEAF_DEVICE_FUNCTION unsigned get(unsigned axis) { \
      return static_cast<unsigned>(__sheaf_##builtin(axis));   \
    }                                                          \
  };                                                           \
  }                                                            \
  static constexpr __device__ sheaf::detail::coordinates<sheaf::detail::builtin##_reader> name{};
SHEAF_COORDINATES(threadIdx, local_id)
SHEAF_COORDINATES(blockIdx, group_id)
SHEAF_COORDINATES(blockDim, local_size)
SHEAF_COORDINATES(gridDim, group_count)
#undef SHEAF_COORDINATES

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

static constexpr int warpSize = sheaf::detail::sub_group_size;

namespace sheaf::detail {

SHEAF_DEVICE_FUNCTION unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

SHEAF_DEVICE_FUNCTION unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

}  // namespace sheaf::detail

// At global scope this would be a second definition of a built-in that clang has for NVPTX.
inline namespace __sheaf_hip {
SHEAF_DEVICE_FUNCTION void __syncthreads() { __sheaf_group_barrier(); }
}  // namespace __sheaf_hip

// Threads that have returned take no part, so none of them can be the one that clears the count.
SHEAF_DEVICE_FUNCTION int __syncthreads_count(int predicate) {
  __shared__ int count;
  __syncthreads();
  count = 0;
  __syncthreads();
  void* const in_block = __sheaf_atomic_scope(&count, sheaf::detail::scope::work_group);
  if (predicate) __atomic_fetch_add(static_cast<int*>(in_block), 1, __ATOMIC_RELAXED);
  __syncthreads();
  return count;
}
SHEAF_DEVICE_FUNCTION int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
SHEAF_DEVICE_FUNCTION int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

SHEAF_DEVICE_FUNCTION void __threadfence_block() { __sheaf_fence(__ATOMIC_SEQ_CST, sheaf::detail::scope::work_group); }
SHEAF_DEVICE_FUNCTION void __threadfence() { __sheaf_fence(__ATOMIC_SEQ_CST, sheaf::detail::scope::device); }
SHEAF_DEVICE_FUNCTION void __threadfence_system() { __sheaf_fence(__ATOMIC_SEQ_CST, sheaf::detail::scope::system); }

SHEAF_DEVICE_FUNCTION long long clock64() { return __sheaf_clock(); }
SHEAF_DEVICE_FUNCTION long long wall_clock64() { return __sheaf_wall_clock(); }
