// Idioms that the NVIDIA lowering rewrites keep their results. It is built with fast math and machine code.
#include <hip/hip_bf16.h>

#include <cmath>

#include "../hip_language/run.hpp"

namespace {

struct Table {
  int values[100];
};

__global__ void look_up(int* out, Table table, Table changed) {
  changed.values[threadIdx.x] = -1;
  out[threadIdx.x] = table.values[threadIdx.x * 3] + changed.values[threadIdx.x] + changed.values[threadIdx.x + 1];
}

TEST(Idioms, LargeParametersAreReadInPlaceOrCopied) {
  Table table;
  for (int i = 0; i < 100; ++i) table.values[i] = i * i;
  int* out = nullptr;
  ASSERT_EQ(hipMallocManaged(&out, 32 * sizeof(int)), hipSuccess);
  look_up<<<1, 32>>>(out, table, table);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
  for (int i = 0; i < 32; ++i) EXPECT_EQ(out[i], 9 * i * i - 1 + (i + 1) * (i + 1));
  EXPECT_EQ(hipFree(out), hipSuccess);
}

TEST(Idioms, LargePrivateArraysAreFilledWhole) {
  const auto sums = run(32, [] __device__(unsigned i) {
    alignas(16) unsigned cells[300];
    memset(cells, 2, sizeof cells);
    cells[i * 9] = 0;
    return static_cast<int>(cells[299 - i] + cells[i + 1] - 2 * 0x02020202);
  });
  for (int i = 0; i < 32; ++i) EXPECT_EQ(sums[i], 299 - i == i * 9 || i + 1 == i * 9 ? -0x02020202 : 0);
}

TEST(Idioms, FastPowersKeepTheirSigns) {
  const auto powers = run<float>(28, [] __device__(unsigned i) { return powf(1.5F * (i % 4) - 2, (i >> 2) - 3.0F); });
  for (int i = 0; i < 28; ++i) {
    const float exact = std::pow(1.5F * (i % 4) - 2, (i >> 2) - 3.0F);
    EXPECT_NEAR(powers[i], exact, 1e-5F * std::abs(exact)) << i;
  }
}

TEST(Idioms, Bfloat16RoundsToNearestEven) {
  const auto compute = [] __host__ __device__(unsigned i) {
    const __hip_bfloat16 x = 1 + i / 512.0F, y = 3 - i / 64.0F;
    const __hip_bfloat162 pair(x, y), sum = pair + __hip_bfloat162(y, y), product = pair * pair;
    const __hip_bfloat162 difference = pair - __hip_bfloat162(y, x), fused = __hfma2(pair, pair, sum);
    unsigned digest = __bfloat16_as_ushort(x * y);
    for (const __hip_bfloat162 each : {sum, product, difference, fused}) {
      digest = (digest * 31 + __bfloat16_as_ushort(each.x)) * 31 + __bfloat16_as_ushort(each.y);
    }
    return digest;
  };
  const auto results = run<unsigned>(128, compute);
  for (unsigned i = 0; i < 128; ++i) EXPECT_EQ(results[i], compute(i)) << i;
}

}  // namespace
