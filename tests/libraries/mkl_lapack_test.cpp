// oneMKL's forms of LAPACK. lapack_test.cpp checks the factorisations themselves.
#include "libraries/arrays.hpp"

namespace sheaf::testing {
namespace {

namespace lapack = mkl::lapack;

class MklLapack : public ::testing::Test {
 protected:
  static constexpr Index room = 4096;
  static constexpr auto as_given = mkl::transpose::N;

  void SetUp() override {
    const sycl::backend backend = queue.get_backend();
    if (!uses_vendors() || (backend != sycl::backend::ext_sheaf_cpu && backend != sycl::backend::ext_oneapi_cuda))
      GTEST_SKIP() << "the device has no LAPACK";
  }

  static Array array_of(element type, const Numbers& values) {
    Array made(type, static_cast<Index>(values.size()));
    for (Index i = 0; i < made.size; ++i) made.set(i, values[i]);
    return made;
  }

  // It is far from singular, and its largest elements lie off the diagonal.
  Dense drawn(element type, Index rows, Index columns) {
    return Dense::of(rows, columns,
                     [&](Index i, Index j) { return draw.number(type) + (i == (j + 1) % columns ? 40. : 0.); });
  }

  static void rethrow(const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); }

  sycl::queue queue{rethrow};
  Draw draw;
  Array scratchpad{element::f32, room};
};

TEST_F(MklLapack, SolvesStridedBatches) {
  for (const element type : classic_types) {
    for (const Index n : {0, 3, 11}) {
      constexpr Index batch = 3;
      const Array a(type, batch * (n * n + 1)), b(type, batch * n), pivots(element::i64, batch * (n + 2));
      Numbers expected;
      for (Index item = 0; item < batch; ++item) {
        const Dense matrix = drawn(type, n, n), x = drawn(type, n, 1), right = matrix * x;
        for (Index i = 0; i < n * n; ++i) a.set(item * (n * n + 1) + i, matrix.values[i]);
        for (Index i = 0; i < n; ++i) b.set(item * n + i, right.values[i]);
        expected.insert(expected.end(), x.values.begin(), x.values.end());
      }
      const Index size = lapack::getrf_batch_scratchpad_size<float>(queue, n, n, n, n * n + 1, n + 2, batch);
      const sycl::event factorised =
          lapack::getrf_batch(queue, n, n, a, n, n * n + 1, pivots, n + 2, batch, scratchpad, size);
      lapack::getrs_batch(queue, as_given, n, 1, a, n, n * n + 1, pivots, n + 2, b, n, n, batch, scratchpad, size,
                          {factorised})
          .wait_and_throw();
      EXPECT_TRUE(b.has(expected));
      if (n != 0) EXPECT_EQ(pivots.get(n + 2), 2.) << "pivots count from 1";
    }
  }
}

TEST_F(MklLapack, GroupsHaveTheirOwnSizes) {
  const Array a = array_of(element::f64, {2, 4, 0, 1, 2, 0}), b = array_of(element::f64, {6, 8, 10, 7});
  const auto pivots = shared_array<Index>(4);
  const auto matrices = shared_array<double*>(3), rights = shared_array<double*>(3);
  const auto pivot_lists = shared_array<Index*>(3);
  for (int i = 0; i < 3; ++i) {
    matrices[i] = static_cast<double*>(a.address()) + i;
    rights[i] = static_cast<double*>(b.address()) + i;
    pivot_lists[i] = pivots.get() + i;
  }
  const Index n[] = {1, 2}, counts[] = {2, 1}, ones[] = {1, 1};
  const mkl::transpose options[] = {as_given, as_given};
  const Index size = lapack::getrf_batch_scratchpad_size<float>(queue, n, n, n, 2, counts);
  lapack::getrf_batch(queue, n, n, matrices.get(), n, pivot_lists.get(), 2, counts, scratchpad, size).wait_and_throw();
  lapack::getrs_batch(queue, options, n, ones, matrices.get(), n, pivot_lists.get(), rights.get(), n, 2, counts,
                      scratchpad, size)
      .wait_and_throw();
  EXPECT_TRUE(b.has({3, 2, 7, 5}));
  EXPECT_THAT(std::vector(pivots.get(), pivots.get() + 4), ::testing::ElementsAre(1, 1, 2, 2));
}

TEST_F(MklLapack, TakesBuffers) {
  std::vector<float> a{0, 3, 0, 4, 0, 0}, s(2), u(6), vt(4);
  {
    constexpr auto thin = mkl::jobsvd::somevec;
    const Index size = lapack::gesvd_scratchpad_size<float>(queue, thin, thin, 3, 2, 3, 3, 2);
    sycl::buffer<float> a_buffer(a), s_buffer(s), u_buffer(u), vt_buffer(vt), work(size);
    lapack::gesvd(queue, thin, thin, 3, 2, a_buffer, 3, s_buffer, u_buffer, 3, vt_buffer, 2, work, size);
  }
  EXPECT_THAT(s, ::testing::Pointwise(::testing::FloatEq(), {4, 3}));
  EXPECT_FLOAT_EQ(u[0] * vt[2], 1);
  EXPECT_FLOAT_EQ(u[4] * vt[1], 1);
}

TEST_F(MklLapack, OtherRoutinesGetTheirArguments) {
  const Array positive = array_of(element::f64, {4, 2, 99, 10}), hermitian = array_of(element::c64, {2, 99, {0, 1}, 2});
  const Array tall = array_of(element::f32, {1, 1, 1, 0, 1, 2}), right = array_of(element::f32, {1, 3, 5});
  const Array column = array_of(element::f32, {3, 4}), tau(element::f32, 1), w(element::f64, 2);
  lapack::potrf(queue, mkl::uplo::L, 2, positive, 2, scratchpad, room).wait_and_throw();
  lapack::heevd(queue, mkl::job::novec, mkl::uplo::U, 2, hermitian, 2, w, scratchpad, room).wait_and_throw();
  lapack::gels_batch(queue, as_given, 3, 2, 1, tall, 3, 6, right, 3, 3, 1, scratchpad, room).wait_and_throw();
  lapack::geqrf(queue, 2, 1, column, 2, tau, scratchpad, room).wait_and_throw();
  lapack::orgqr(queue, 2, 1, 1, column, 2, tau, scratchpad, room).wait_and_throw();
  EXPECT_TRUE(positive.has({2, 1, 99, 3}));
  EXPECT_TRUE(w.has({1, 3}));
  EXPECT_TRUE(right.has({1, 2, 0}));
  EXPECT_TRUE(column.has({-0.6, -0.8}));
}

TEST_F(MklLapack, FailuresAreAsynchronousErrors) {
  const Array one = array_of(element::f32, {1, 2, 2, 1}), three = array_of(element::f32, {1, 0, 2}),
              pivots(element::i64, 3);
  EXPECT_THAT([&] { lapack::potrf(queue, mkl::uplo::U, 2, one, 2, scratchpad, room).wait_and_throw(); },
              ::testing::Throws<lapack::computation_error>(::testing::Property(&lapack::exception::info, 2)));
  EXPECT_THAT([&] { lapack::getrf_batch(queue, 1, 1, three, 1, 1, pivots, 1, 3, scratchpad, room).wait_and_throw(); },
              ::testing::Throws<lapack::batch_error>(
                  ::testing::Property(&lapack::batch_error::ids, ::testing::ElementsAre(1))));
}

TEST_F(MklLapack, BadArgumentsAreNamed) {
  const Array a = array_of(element::f32, {1, 2, 3, 4}), pivots(element::i64, 4), narrow(element::i32, 2);
  const auto says = [](const char* text) { return ThrowsMessage<lapack::invalid_argument>(HasSubstr(text)); };
  EXPECT_THAT([&] { lapack::getrf(queue, 2, 2, a, 1, pivots, scratchpad, room); }, says("getrf: lda is 1"));
  EXPECT_THAT([&] { lapack::getrf(queue, -1, 2, a, 2, pivots, scratchpad, room); }, says("m is -1"));
  EXPECT_THAT([&] { lapack::getrf(queue, 2, 2, a, 2, nullptr, scratchpad, room); }, says("ipiv"));
  EXPECT_THAT([&] { lapack::getrf(queue, 2, 2, a, 2, narrow, scratchpad, room); }, says("ipiv must be of type"));
  EXPECT_THAT([&] { lapack::getrf(queue, 2, 2, a, 2, pivots, scratchpad, 1); }, says("scratchpad_size is 1"));
  EXPECT_THAT([&] { lapack::getrf_batch(queue, 1, 1, a, 1, 1, pivots, 0, 2, scratchpad, room); },
              says("stride_ipiv is 0"));
  EXPECT_THAT([&] { lapack::potrf(queue, mkl::uplo{7}, 2, a, 2, scratchpad, room); }, says("uplo has no such value"));
  EXPECT_THROW(
      lapack::gesvd(queue, mkl::jobsvd::N, mkl::jobsvd::N, 1, 2, a, 1, a, nullptr, 1, nullptr, 1, scratchpad, room),
      mkl::unimplemented);
  queue.wait();
  EXPECT_TRUE(a.has({1, 2, 3, 4}));
}

}  // namespace
}  // namespace sheaf::testing
