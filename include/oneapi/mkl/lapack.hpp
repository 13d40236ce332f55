// oneMKL's LAPACK, on USM or buffers. See docs/libraries.md.
#pragma once

#include <string>

#include <oneapi/mkl/detail/arguments.hpp>

namespace oneapi::mkl::lapack {

class SHEAF_API exception : public mkl::exception {
 public:
  exception(const std::string& message, std::int64_t code) : mkl::exception(message), info_(code) {}

  // LAPACK's. It is negative for a bad argument.
  std::int64_t info() const { return info_; }
  // The size that the scratchpad needs, if it is too small.
  std::int64_t detail() const { return detail_; }

 protected:
  std::int64_t info_;
  std::int64_t detail_ = 0;
};

class SHEAF_API invalid_argument : public exception {
 public:
  explicit invalid_argument(const std::string& message, std::int64_t needed = 0) : exception(message, -1) {
    detail_ = needed;
  }
};

// These two are asynchronous errors of the queue.
class SHEAF_API computation_error : public exception {
 public:
  using exception::exception;
};

class SHEAF_API batch_error : public exception {
 public:
  batch_error(const std::string& message, std::vector<std::int64_t> places, std::vector<std::exception_ptr> errors)
      : exception(message, static_cast<std::int64_t>(places.size())),
        ids_(std::move(places)),
        exceptions_(std::move(errors)) {}

  const std::vector<std::int64_t>& ids() const { return ids_; }
  const std::vector<std::exception_ptr>& exceptions() const { return exceptions_; }

 private:
  std::vector<std::int64_t> ids_;
  std::vector<std::exception_ptr> exceptions_;
};

namespace detail {

// In elements of that size, for `batch` matrices with `pivots` each.
SHEAF_API std::int64_t scratchpad_size(std::size_t element_bytes, std::int64_t pivots, std::int64_t batch);
// The same for groups, whose matrices have `n` each.
SHEAF_API std::int64_t scratchpad_size(std::size_t element_bytes, const std::int64_t* n, std::int64_t group_count,
                                       const std::int64_t* group_sizes);

using input = const mkl::detail::data<false>&;
using output = const mkl::detail::data<true>&;
using inputs = const mkl::detail::pointers<false>&;
using outputs = const mkl::detail::pointers<true>&;
using sizes = const std::int64_t*;

}  // namespace detail

#define SHEAF_MKL_LAPACK(name, ...)                                                                                    \
  SHEAF_API sycl::event name(sycl::queue& queue, __VA_ARGS__, detail::output scratchpad, std::int64_t scratchpad_size, \
                             mkl::detail::event_list after = {});
SHEAF_MKL_LAPACK(getrf, std::int64_t m, std::int64_t n, detail::output a, std::int64_t lda, detail::output ipiv)
SHEAF_MKL_LAPACK(getrs, transpose trans, std::int64_t n, std::int64_t nrhs, detail::input a, std::int64_t lda,
                 detail::input ipiv, detail::output b, std::int64_t ldb)
SHEAF_MKL_LAPACK(potrf, mkl::uplo uplo, std::int64_t n, detail::output a, std::int64_t lda)
SHEAF_MKL_LAPACK(geqrf, std::int64_t m, std::int64_t n, detail::output a, std::int64_t lda, detail::output tau)
SHEAF_MKL_LAPACK(orgqr, std::int64_t m, std::int64_t n, std::int64_t k, detail::output a, std::int64_t lda,
                 detail::input tau)
SHEAF_MKL_LAPACK(ungqr, std::int64_t m, std::int64_t n, std::int64_t k, detail::output a, std::int64_t lda,
                 detail::input tau)
SHEAF_MKL_LAPACK(syevd, job jobz, mkl::uplo uplo, std::int64_t n, detail::output a, std::int64_t lda, detail::output w)
SHEAF_MKL_LAPACK(heevd, job jobz, mkl::uplo uplo, std::int64_t n, detail::output a, std::int64_t lda, detail::output w)
SHEAF_MKL_LAPACK(gesvd, jobsvd jobu, jobsvd jobvt, std::int64_t m, std::int64_t n, detail::output a, std::int64_t lda,
                 detail::output s, detail::output u, std::int64_t ldu, detail::output vt, std::int64_t ldvt)

SHEAF_MKL_LAPACK(getrf_batch, std::int64_t m, std::int64_t n, detail::output a, std::int64_t lda, std::int64_t stride_a,
                 detail::output ipiv, std::int64_t stride_ipiv, std::int64_t batch_size)
SHEAF_MKL_LAPACK(getrs_batch, transpose trans, std::int64_t n, std::int64_t nrhs, detail::input a, std::int64_t lda,
                 std::int64_t stride_a, detail::input ipiv, std::int64_t stride_ipiv, detail::output b,
                 std::int64_t ldb, std::int64_t stride_b, std::int64_t batch_size)
SHEAF_MKL_LAPACK(potrf_batch, mkl::uplo uplo, std::int64_t n, detail::output a, std::int64_t lda, std::int64_t stride_a,
                 std::int64_t batch_size)
SHEAF_MKL_LAPACK(gels_batch, transpose trans, std::int64_t m, std::int64_t n, std::int64_t nrhs, detail::output a,
                 std::int64_t lda, std::int64_t stride_a, detail::output b, std::int64_t ldb, std::int64_t stride_b,
                 std::int64_t batch_size)

SHEAF_MKL_LAPACK(getrf_batch, detail::sizes m, detail::sizes n, detail::outputs a, detail::sizes lda,
                 detail::outputs ipiv, std::int64_t group_count, detail::sizes group_sizes)
SHEAF_MKL_LAPACK(getrs_batch, const transpose* trans, detail::sizes n, detail::sizes nrhs, detail::inputs a,
                 detail::sizes lda, detail::inputs ipiv, detail::outputs b, detail::sizes ldb, std::int64_t group_count,
                 detail::sizes group_sizes)
#undef SHEAF_MKL_LAPACK

// Each takes its routine's options and sizes, in their order. `needs` are the arguments of `detail::scratchpad_size`.
#define SHEAF_MKL_LIST(...) __VA_ARGS__
#define SHEAF_MKL_SCRATCHPAD(name, needs, ...)                       \
  template <class T>                                                 \
  std::int64_t name##_scratchpad_size(sycl::queue&, __VA_ARGS__) {   \
    return detail::scratchpad_size(sizeof(T), SHEAF_MKL_LIST needs); \
  }
SHEAF_MKL_SCRATCHPAD(getrf, (n, 1), std::int64_t, std::int64_t n, std::int64_t)
SHEAF_MKL_SCRATCHPAD(getrs, (n, 1), transpose, std::int64_t n, std::int64_t, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(potrf, (0, 1), uplo, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(geqrf, (0, 1), std::int64_t, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(orgqr, (0, 1), std::int64_t, std::int64_t, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(ungqr, (0, 1), std::int64_t, std::int64_t, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(syevd, (0, 1), job, uplo, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(heevd, (0, 1), job, uplo, std::int64_t, std::int64_t)
SHEAF_MKL_SCRATCHPAD(gesvd, (0, 1), jobsvd, jobsvd, std::int64_t, std::int64_t, std::int64_t, std::int64_t,
                     std::int64_t)
SHEAF_MKL_SCRATCHPAD(getrf_batch, (n, batch), std::int64_t, std::int64_t n, std::int64_t, std::int64_t, std::int64_t,
                     std::int64_t batch)
SHEAF_MKL_SCRATCHPAD(getrs_batch, (n, batch), transpose, std::int64_t n, std::int64_t, std::int64_t, std::int64_t,
                     std::int64_t, std::int64_t, std::int64_t, std::int64_t batch)
SHEAF_MKL_SCRATCHPAD(potrf_batch, (0, batch), uplo, std::int64_t, std::int64_t, std::int64_t, std::int64_t batch)
SHEAF_MKL_SCRATCHPAD(gels_batch, (0, batch), transpose, std::int64_t, std::int64_t, std::int64_t, std::int64_t,
                     std::int64_t, std::int64_t, std::int64_t, std::int64_t batch)
SHEAF_MKL_SCRATCHPAD(getrf_batch, (n, groups, sizes), detail::sizes, detail::sizes n, detail::sizes,
                     std::int64_t groups, detail::sizes sizes)
SHEAF_MKL_SCRATCHPAD(getrs_batch, (n, groups, sizes), const transpose*, detail::sizes n, detail::sizes, detail::sizes,
                     detail::sizes, std::int64_t groups, detail::sizes sizes)
#undef SHEAF_MKL_SCRATCHPAD
#undef SHEAF_MKL_LIST

}  // namespace oneapi::mkl::lapack
