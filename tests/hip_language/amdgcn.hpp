// AMD's built-ins, and the members that its types have.
#pragma once

#include <hip/hip_fp16.h>

#include "run.hpp"

// As rocPRIM does.
extern "C" void __builtin_amdgcn_s_sleep(int);  // NOLINT(readability-redundant-declaration)

namespace {

TEST(Amdgcn, LanesMoveValuesAsInAWaveOf32) {
  const auto check = [] __device__(int i) {
    static_assert(__AMDGCN_WAVEFRONT_SIZE == warpSize);
    const int lane = i % 32, first = i - lane;
    DEVICE_EXPECT(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)) == 1U * lane);
    DEVICE_EXPECT(__builtin_amdgcn_readlane(i, 5) == first + 5 && __builtin_amdgcn_readfirstlane(i) == first);
    DEVICE_EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane + 3), i) == first + (lane + 3) % 32);
    DEVICE_EXPECT(__builtin_amdgcn_ds_permute(4 * (lane / 2), i) == (lane < 16 ? first + 2 * lane + 1 : 0));
    DEVICE_EXPECT(__builtin_amdgcn_ds_swizzle(i, 0x1e0) == first + 15 &&
                  __builtin_amdgcn_ds_swizzle(i, 0x41f) == (i ^ 1));
    DEVICE_EXPECT(__builtin_amdgcn_ds_swizzle(i, 0x801b) == (i ^ 3));
    DEVICE_EXPECT(__builtin_amdgcn_ds_swizzle(i, 0xc020) == first + (lane + 1) % 32);
    DEVICE_EXPECT(__builtin_amdgcn_update_dpp(-1, i, 0x112, 15, 15, false) == (lane % 16 < 2 ? -1 : i - 2));
    DEVICE_EXPECT(__builtin_amdgcn_update_dpp(-1, i, 0x101, 1, 15, true) == (lane > 15 ? -1 : lane == 15 ? 0 : i + 1));
    DEVICE_EXPECT(__builtin_amdgcn_update_dpp(-1, i, 0x140, 15, 2, false) == (lane / 4 % 4 == 1 ? i ^ 15 : -1));
    DEVICE_EXPECT(__builtin_amdgcn_mov_dpp(i + 0.5F, 0xb1, 15, 15, false) == (i ^ 1) + 0.5F);
    __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    if (lane % 4 != 3) return 0;
    DEVICE_EXPECT(__builtin_amdgcn_readfirstlane(i) == first + 3 && __builtin_amdgcn_read_exec() == 0x88888888);
    DEVICE_EXPECT(__builtin_amdgcn_ds_bpermute(0, i) == 0);
    return 0;
  };
  EXPECT_THAT(run(64, check), Each(0));
}

TEST(Amdgcn, BitsAndBytes) {
  const auto check = [] __device__(int zero) {
    const unsigned word = 0x12f45678U + zero;
    DEVICE_EXPECT(__bitextract_u32(word, 4, 8) == 0x67 && __bitextract_u32(word, 4, 0) == 0);
    DEVICE_EXPECT(__bitextract_u64(0xabULL << 40 | word, 36, 12) == 0xab0);
    DEVICE_EXPECT(__bitinsert_u32(word, 0xfab, 8, 8) == 0x12f4ab78);
    DEVICE_EXPECT(__builtin_amdgcn_sbfe(word, 16, 8) == 0xfffffff4 && __builtin_amdgcn_sbfe(word, 0, 8) == 0x78);
    DEVICE_EXPECT(__builtin_amdgcn_perm(word, 0x80000001, 0x0d0c0600) == 0xff00f401);
    DEVICE_EXPECT(__builtin_amdgcn_perm(word, 0x80000001, 0x0b0a0908) == 0x0000ff00);
    DEVICE_EXPECT(__builtin_amdgcn_alignbit(1, word, 8) == 0x0112f456);
    DEVICE_EXPECT(__builtin_amdgcn_sdot4(word, 0x01020000, 10, false) == 0x12 - 2 * 12 + 10);
    DEVICE_EXPECT(__builtin_amdgcn_udot4(word, 0x01020000, ~0U, true) == ~0U);
    __shared__ unsigned counter;
    counter = 3;
    DEVICE_EXPECT(__builtin_amdgcn_atomic_inc32(&counter, 3, __ATOMIC_RELAXED, "agent") == 3 && counter == 0);
    return 0;
  };
  EXPECT_THAT(run(1, check), Each(0));
}

TEST(Amdgcn, VectorsAndRawHalvesHaveData) {
  const auto check = [] __device__(int i) {
    uint4 four = make_uint4(5, 6, 7, 8);
    float3 three = make_float3(1, 2, 3);
    four.data[i] += 10;
    three.data[i] = 9;
    four.data = four.data + four.data;
    DEVICE_EXPECT(four.x + four.y == 42 && (i == 0 ? three.x : three.y) == 9 && three.data[2] == 3);
    __half_raw raw = __float2half(1.5F);
    raw.data += 1;
    DEVICE_EXPECT(__half2float(raw) == 2.5F && static_cast<__half2_raw>(__floats2half2_rn(1, 2)).data.y == 2);
    return 0;
  };
  EXPECT_THAT(run(2, check), Each(0));
}

}  // namespace
