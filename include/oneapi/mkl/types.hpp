// The options that oneMKL's domains share.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include <sycl/sycl.hpp>

namespace oneapi::mkl {

using bfloat16 = sycl::ext::oneapi::bfloat16;

enum class transpose : char { nontrans = 0, trans = 1, conjtrans = 3, N = 0, T = 1, C = 3 };
enum class uplo : char { upper = 0, lower = 1, U = 0, L = 1 };
enum class diag : char { nonunit = 0, unit = 1, N = 0, U = 1 };
enum class side : char { left = 0, right = 1, L = 0, R = 1 };
enum class layout : char { row_major = 0, col_major = 1, R = 0, C = 1 };
enum class index_base : char { zero = 0, one = 1 };
enum class job : char { novec = 0, vec = 1, N = 0, V = 1 };
enum class jobsvd : char { novec = 0, vectors = 1, vectorsina = 2, somevec = 3, N = 0, A = 1, O = 2, S = 3 };

namespace blas {

// The narrower arithmetic that a product of floats may use.
enum class compute_mode : std::uint64_t {
  unset = 0,
  float_to_bf16 = 1,
  float_to_bf16x2 = 2,
  float_to_bf16x3 = 4,
  float_to_tf32 = 0x10,
  complex_3m = 0x10000,
  any = 0xFFFFFFFF,
  standard = 0x2000000000000000,
  prefer_alternate = 0x4000000000000000,
  force_alternate = 0x8000000000000000,
};

constexpr compute_mode operator|(compute_mode one, compute_mode other) {
  return compute_mode{static_cast<std::uint64_t>(one) | static_cast<std::uint64_t>(other)};
}

}  // namespace blas
}  // namespace oneapi::mkl

// oneMKL's headers give it this name too.
namespace mkl = oneapi::mkl;
