// The factorisations that an array library's `linalg` is made of, on batches of column-major matrices of the classic
// types: OpenBLAS on the CPU, and cuSOLVER and cuBLAS on NVIDIA's GPUs. A call is one command, and has its own
// workspace.
#pragma once

#include "libraries/common/destination.hpp"
#include "libraries/common/operand.hpp"
#include "libraries/common/options.hpp"

namespace sheaf::detail::libraries {

// Each does what LAPACK's routine does, to `a` with m rows and n columns. It is square where no m is named.
enum class Solver : std::uint8_t {
  getrf,  // m, n. LU, with `pivots`.
  getrs,  // n, k, trans. Solves for the k columns of `b`, given what `getrf` left.
  potrf,  // n, uplo. Cholesky.
  geqrf,  // m, n. QR, with the reflectors' factors in `values`.
  orgqr,  // m >= n >= k. Q, from the first k reflectors that `geqrf` left.
  syevd,  // n, uplo, vectors. Rising eigenvalues in `values`, and the vectors in `a`, which is Hermitian.
  gesvd,  // m >= n, vectors. Falling singular values in `values`, U in `b` and the adjoint of V in `vt`. It spoils `a`.
  gels,   // m >= n, k. Least squares for the k columns of `b`. NVIDIA's GPUs have it for lists only.
};

enum class Vectors : std::uint8_t { none, thin, all };

// Lists are for `getrf` of square matrices, `getrs` and `gels`.
struct LapackCall {
  Solver solver;
  Transpose trans = Transpose::none;
  Triangle uplo = Triangle::lower;
  Vectors vectors = Vectors::none;
  Index m = 0, n = 0, k = 0;
  Index batch = 1;
  Operand a{}, b{}, vt{};
  // These have `count()` for each item, side by side. Pivots count from 1. Eigenvalues and singular values are real.
  void* values = nullptr;
  std::int32_t* pivots = nullptr;
  // One for each item: LAPACK's, which is more than 0 if the matrix is singular or the like. `getrs` needs none.
  std::int32_t* info = nullptr;

  bool is_square() const { return solver == Solver::getrs || solver == Solver::potrf || solver == Solver::syevd; }
  Index rows() const { return is_square() ? n : m; }
  Index count() const { return solver == Solver::orgqr ? k : std::min(rows(), n); }
};

// Whether the call would be quicker if its operands were lists.
SHEAF_API bool prefers_lists(const Destination& destination, const LapackCall& call);
// Throws what `run` would for its arguments.
void check(const Destination& destination, const LapackCall& call);
SHEAF_API void run(Destination& destination, const LapackCall& call);

}  // namespace sheaf::detail::libraries
