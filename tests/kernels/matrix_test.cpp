// `joint_matrix` against plain loops. All values are small integers, so every type computes them exactly.
#include <sycl/ext/oneapi/matrix/matrix.hpp>

#include "kernels/shared_array.hpp"

namespace {

using namespace sycl::ext::oneapi::experimental::matrix;
using std::size_t;
using sycl::half;
using sycl::ext::oneapi::bfloat16;

// Rows are this many elements apart, which is more than any matrix here needs.
constexpr size_t stride = 80;
constexpr size_t room = stride * 32;

template <class T>
auto global(T* pointer) {
  return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(pointer);
}

template <class T>
size_t index_of(layout order, size_t row, size_t column) {
  constexpr size_t packed = 4 / sizeof(T);
  if (order == layout::ext_intel_packed) return row / packed * stride + column * packed + row % packed;
  return order == layout::row_major ? row * stride + column : column * stride + row;
}

template <class T>
struct Input : SharedArray<T> {
  explicit Input(unsigned seed) : SharedArray<T>(room) {
    for (size_t i = 0; i < room; ++i) {
      seed = seed * 1664525 + 1013904223;
      const int small = static_cast<int>(seed >> 28) - 8;
      this->data()[i] = static_cast<T>(sizeof(T) == 1 ? small * 15 : small);
    }
  }
  double at(layout order, size_t row, size_t column) const {
    return static_cast<float>(this->data()[index_of<T>(order, row, column)]);
  }
};

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

enum Source { from_global, from_local };

template <class Ta, class Tb, class Tc, size_t M, size_t N, size_t K, layout LayoutA, layout LayoutB, Source From,
          unsigned Lanes = 32>
void check_product(layout order) {
  const Input<Stored<Ta>> a(1);
  const Input<Stored<Tb>> b(2);
  const Input<Tc> c(3);
  const SharedArray<Tc> d(2 * room + 1);
  queue().submit([&](sycl::handler& commands) {
    const sycl::local_accessor<Stored<Ta>> local_a(room, commands);
    const sycl::local_accessor<Stored<Tb>> local_b(room, commands);
    const auto kernel = [=, a = a.data(), b = b.data(), c = c.data(),
                         d = d.data()](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Lanes)]] {
      const sycl::sub_group group = item.get_sub_group();
      joint_matrix<sycl::sub_group, Ta, use::a, M, K, LayoutA> left;
      joint_matrix<sycl::sub_group, Tb, use::b, K, N, LayoutB> right;
      joint_matrix<sycl::sub_group, Tc, use::accumulator, M, N> sums;
      if constexpr (From == from_local) {
        for (size_t i = item.get_local_id(0); i < room; i += 2 * Lanes) local_a[i] = a[i], local_b[i] = b[i];
        sycl::group_barrier(item.get_group());
        joint_matrix_load(group, left, local_a.template get_multi_ptr<sycl::access::decorated::no>(), stride);
        joint_matrix_load(group, right, local_b.template get_multi_ptr<sycl::access::decorated::no>(), stride);
      } else {
        joint_matrix_load(group, left, global(a), stride);
        joint_matrix_load(group, right, global(b), stride);
      }
      joint_matrix_load(group, sums, global(c), stride, order);
      joint_matrix_mad(group, sums, left, right, sums);
      // The second copy is aligned only as its elements are.
      joint_matrix_store(group, sums, global(d + group.get_group_linear_id() * (room + 1)), stride, order);
    };
    commands.parallel_for(sycl::nd_range<1>(2 * Lanes, 2 * Lanes), kernel);
  });

  std::vector<Tc> expected(2 * room + 1, Tc{});
  for (size_t row = 0; row < M; ++row) {
    for (size_t column = 0; column < N; ++column) {
      double sum = c.at(order, row, column);
      for (size_t k = 0; k < K; ++k) sum += a.at(LayoutA, row, k) * b.at(LayoutB, k, column);
      const size_t index = index_of<Tc>(order, row, column);
      expected[index] = expected[index + room + 1] = static_cast<Tc>(sum);
    }
  }
  EXPECT_TRUE(d.read() == expected);
}

constexpr layout rows = layout::row_major, columns = layout::col_major, packed = layout::ext_intel_packed;

TEST(JointMatrix, MultipliesHalves) {
  check_product<half, half, float, 16, 16, 16, rows, rows, from_local>(rows);
  check_product<half, half, half, 8, 32, 16, columns, columns, from_global>(rows);
}

TEST(JointMatrix, MultipliesBfloat16) {
  check_product<bfloat16, bfloat16, float, 32, 8, 16, columns, columns, from_local>(columns);
  check_product<bfloat16, bfloat16, float, 16, 16, 32, rows, packed, from_global>(rows);
}

TEST(JointMatrix, MultipliesTf32) {
  check_product<precision::tf32, precision::tf32, float, 16, 16, 8, rows, rows, from_local>(rows);
}

TEST(JointMatrix, MultipliesBytes) {
  check_product<std::int8_t, std::uint8_t, int, 8, 32, 16, rows, columns, from_local>(rows);
  check_product<std::int8_t, std::int8_t, int, 16, 16, 16, rows, rows, from_global>(columns);
}

TEST(JointMatrix, WorksInSmallerSubGroups) {
  check_product<std::uint8_t, std::int8_t, int, 8, 16, 32, rows, packed, from_global, 16>(rows);
}

TEST(JointMatrix, FillsAppliesAndCopies) {
  namespace intel = sycl::ext::intel::experimental::matrix;
  const SharedArray<float> out(256);
  const SharedArray<half> operand(256);
  queue().parallel_for(sycl::nd_range<1>(32, 32), [out = out.data(), operand = operand.data()](sycl::nd_item<1> item) {
    const sycl::sub_group group = item.get_sub_group();
    joint_matrix<sycl::sub_group, float, use::accumulator, 16, 16> sums;
    joint_matrix<sycl::sub_group, half, use::accumulator, 16, 16> narrow;
    joint_matrix<sycl::sub_group, half, use::b, 16, 16, rows> right;
    joint_matrix_fill(group, sums, 3);
    intel::joint_matrix_apply(group, sums, [](float& x, size_t row, size_t column) { x += row * 16 + column; });
    joint_matrix_copy(group, sums, right);
    joint_matrix_copy(group, sums, narrow);
    joint_matrix_apply(group, narrow, [](half& x) { x *= 2; });
    joint_matrix_apply(group, narrow, sums, [](const half& x, float& y) { y += x; });
    auto own = sycl::ext::oneapi::detail::get_wi_data(group, sums);
    for (size_t i = 0; i < own.length(); ++i) own[i] -= 9;
    joint_matrix_store(group, sums, global(out), 16, rows);
    intel::joint_matrix_store(group, right, global(operand), 16);
  });
  EXPECT_EQ(out.read(), tabulate(256, [](size_t i) { return 3.0F * i; }));
  EXPECT_TRUE(operand.read() == tabulate(256, [](size_t i) { return half(3.0F + i); }));
}

TEST(JointMatrix, IsOfferedByTheDevice) {
  static_assert(SYCL_EXT_ONEAPI_MATRIX == 1);
  const sycl::device device = queue().get_device();
  EXPECT_TRUE(device.has(sycl::aspect::ext_intel_matrix));
  const auto all = device.get_info<sycl::ext::oneapi::experimental::info::device::matrix_combinations>();
  const auto is_tf32 = [](const combination& each) { return each.atype == matrix_type::tf32; };
  const auto found = std::find_if(all.begin(), all.end(), is_tf32);
  ASSERT_NE(found, all.end());
  EXPECT_EQ(found->ksize, 8U);
  EXPECT_EQ(round_to_tf32(1 + 0x1p-11F), 1 + 0x1p-10F);
  EXPECT_EQ(round_to_tf32(-1 - 0x1p-12F), -1);
}

}  // namespace
