// The names in which oneAPI's matrices are described, and the query for the products that a device offers.
#pragma once

#include <cstddef>
#include <vector>

namespace sycl::ext::oneapi::experimental {
namespace matrix {

enum class use { a, b, accumulator };
enum class layout { row_major, col_major, ext_intel_packed, dynamic };

namespace precision {
// It is stored as a `float`, of which a product ignores the low 13 bits.
class tf32 {
 public:
  tf32() = delete;
};
}  // namespace precision

// clang-format off
enum class matrix_type { bf16, fp16, tf32, fp32, fp64, sint8, sint16, sint32, sint64, uint8, uint16, uint32, uint64 };
// clang-format on

struct combination {
  std::size_t max_msize, max_nsize, max_ksize;
  std::size_t msize, nsize, ksize;
  matrix_type atype, btype, ctype, dtype;
};

}  // namespace matrix

namespace info::device {
struct matrix_combinations {
  using return_type = std::vector<matrix::combination>;
};
}  // namespace info::device

}  // namespace sycl::ext::oneapi::experimental
