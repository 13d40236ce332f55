// How a warp runs on NVIDIA GPUs, which schedule its lanes independently.
#include <string>

#include "../hip_language/run.hpp"

namespace {

class NvidiaWarps : public testing::Test {
 protected:
  void SetUp() override {
    hipDeviceProp_t device;
    ASSERT_EQ(hipGetDeviceProperties(&device, 0), hipSuccess);
    if (std::string(device.name).find("NVIDIA") == std::string::npos) GTEST_SKIP() << "the device is not NVIDIA's";
    ASSERT_EQ(hipMalloc(&cells_, 4096 * sizeof(int)), hipSuccess);
    ASSERT_EQ(hipMemset(cells_, 0, 4096 * sizeof(int)), hipSuccess);
  }
  void TearDown() override { EXPECT_EQ(hipFree(cells_), hipSuccess); }

  // `function` takes the thread's lane and zeroed memory, and returns the line of what it found wrong.
  template <class Function>
  void check(dim3 block, unsigned blocks, Function function) {
    const auto thread = [function, cells = cells_] __device__(unsigned) { return function(__lane_id(), cells); };
    EXPECT_THAT(run(block, thread, blocks), Each(0));
  }

 private:
  int* cells_ = nullptr;
};

// It takes each lane a different time, in a loop at which the hardware lets lanes go their own ways.
__device__ void scatter(unsigned lane, int* cells) {
  for (unsigned i = 0; i < lane * 8; ++i) {
    if (atomicAdd(&cells[2048 + i % 64], 1) == -1) break;
  }
}

__device__ __noinline__ unsigned long long vote_after_scattering(unsigned lane, int* cells) {
  scatter(lane, cells);
  return __ballot(1);
}

__device__ void lock(int* word) {
  while (atomicCAS(word, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void unlock(int* word) {
  __threadfence();
  atomicExch(word, 0);
}

TEST_F(NvidiaWarps, ComeTogetherAtEveryLevel) {
  check(80, 8, [] __device__(unsigned lane, int* cells) {
    const unsigned all = threadIdx.x < 64 ? ~0U : 0xffff;
    scatter(lane, cells);
    DEVICE_EXPECT(__activemask() == all);
    if (lane % 2 == 0) {
      scatter(lane, cells);
      DEVICE_EXPECT(__ballot(1) == (all & 0x55555555));
      DEVICE_EXPECT(vote_after_scattering(lane, cells) == (all & 0x55555555));
    } else {
      for (unsigned i = 0; i < lane; ++i) {
        if (lane % 4 == 1) scatter(lane, cells);
        DEVICE_EXPECT(__ballot(1) == (all & 0xaaaaaaaa & (~1U << i)));
      }
    }
    DEVICE_EXPECT(__shfl_xor(lane, 1) == (lane ^ 1));
    return 0;
  });
}

TEST_F(NvidiaWarps, LeaveOutThoseThatContinueBreakOrReturn) {
  check(64, 8, [] __device__(unsigned lane, int* cells) {
    int wrong = 0;
    for (unsigned round = 0; round < 4; ++round) {
      if (lane < 16) {
        scatter(lane, cells);
        if (lane == round) continue;
        if (lane == 8 + round) break;
      }
      if (__ballot(1) != ~(1U << round | ((2U << round) - 1) << 8)) wrong = __LINE__;
    }
    switch (lane % 4) {
      case 0: scatter(lane, cells); break;
      case 1: return wrong;
      case 2: atomicMax(reinterpret_cast<float*>(cells), 1.0F * lane); break;
      default: break;
    }
    DEVICE_EXPECT(__ballot(1) == 0xdddddddd);
    return wrong;
  });
}

TEST_F(NvidiaWarps, AreWholeAfterLookingBackOrTakingALock) {
  check(32, 48, [] __device__(unsigned lane, int* cells) {
    int seen = 1;
    if (lane < blockIdx.x) {
      while ((seen = __atomic_load_n(&cells[1 + blockIdx.x - 1 - lane], __ATOMIC_ACQUIRE)) == 0) {
      }
    }
    const bool was_whole = __ballot(seen) == ~0U;
    if (lane == 0) __atomic_store_n(&cells[1 + blockIdx.x], 1, __ATOMIC_RELEASE);
    lock(cells);
    unlock(cells);
    const bool is_whole = __ballot(1) == ~0U;
    if (lane == 0) lock(cells);
    const unsigned last = __shfl(lane, 31);
    if (lane == 0) unlock(cells);
    DEVICE_EXPECT(was_whole && is_whole && last == 31);
    return 0;
  });
}

TEST_F(NvidiaWarps, DoNotStopALaneThatOthersWaitFor) {
  check(64, 2, [] __device__(unsigned lane, int*) {
    __shared__ int word, total, values[64];
    __shared__ volatile int ready[64];
    word = total = ready[threadIdx.x] = 0;
    __syncthreads();
    lock(&word);
    const unsigned holders = __popcll(__ballot(1));
    total += 1;
    if (lane % 2 == 0) values[total - 1] = total;
    unlock(&word);
    __syncthreads();
    if (lane != 0) {
      while (ready[threadIdx.x - 1] == 0) {
      }
    }
    values[threadIdx.x] = lane == 0 ? 1 : values[threadIdx.x - 1] + 1;
    __threadfence_block();
    ready[threadIdx.x] = 1;
    DEVICE_EXPECT(holders == 1 && total == 64 && values[threadIdx.x] == static_cast<int>(lane) + 1);
    return 0;
  });
}

TEST_F(NvidiaWarps, MeetAtAShuffleWithAMaskFromDifferentIterations) {
  check(32, 2, [] __device__(unsigned lane, int*) {
    __shared__ unsigned history[32 * 16];
    unsigned sum = 0;
    history[lane * 16] = 0;
    for (unsigned rounds = 0, step = 0; rounds < 4; ++step) {
      history[lane * 16 + step + 1] = history[lane * 16 + step] + 1;
      if (history[lane * 16 + step] % (lane % 3 + 1) != 0) continue;
      sum += __shfl_xor_sync(~0U, lane, 1);
      ++rounds;
    }
    DEVICE_EXPECT(sum == 4 * (lane ^ 1));
    return 0;
  });
}

TEST_F(NvidiaWarps, SeeEachOthersSharedMemoryInEveryShape) {
  for (const dim3 block : {dim3(128), dim3(1, 128), dim3(4, 8, 4)}) {
    check(block, 8, [] __device__(unsigned lane, int* cells) {
      __shared__ unsigned rows[4][64];
      unsigned* row = rows[((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32];
      row[lane] = lane;
      row[lane + 32] = 0;
      scatter(lane, cells);
      for (unsigned gap = 16; gap > 0; gap /= 2) row[lane] += row[lane + gap];
      const unsigned sum = row[0];
      if (lane == 5) row[0] = 7;
      if (lane == 3) row[0] *= 2;
      if (lane == 1) row[1] = row[0] + 1;
      const unsigned chained = row[1];
      for (unsigned turn = 0; turn < 32; ++turn) {
        if (lane == turn) row[1] += lane;
      }
      for (unsigned turn = 0;; ++turn) {
        if (lane == turn) {
          row[1] += 1;
          break;
        }
      }
      const unsigned in_turn = row[1];
      row[lane] = 1;
      row[lane + 1] = 2;
      const unsigned overwritten = row[lane];
      row[41] = 3;
      if (lane == 9) row[41] = 4;
      bool has_written = false;
      if (lane == 2) {
        row[42] = row[41];
        has_written = true;
      }
      if (!has_written) DEVICE_EXPECT(row[42] == 4);
      row[40] = lane;
      DEVICE_EXPECT(__popcll(__ballot(row[40] == lane)) == 1);
      DEVICE_EXPECT(sum == 496 && chained == 15 && in_turn == 15 + 496 + 32);
      DEVICE_EXPECT(overwritten == (lane == 0 ? 1 : 2));
      return 0;
    });
  }
}

TEST_F(NvidiaWarps, RunInlinePtxThatTheCardHas) {
  hipDeviceProp_t device;
  ASSERT_EQ(hipGetDeviceProperties(&device, 0), hipSuccess);
  // No card has both.
  const auto hopper = [] __device__(unsigned) {
    asm volatile("wgmma.fence.sync.aligned;");
    return 1;
  };
  const auto blackwell = [] __device__(unsigned) {
    asm volatile("tcgen05.fence::before_thread_sync;");
    return 1;
  };
  int* out = nullptr;
  ASSERT_EQ(hipMalloc(&out, 128 * sizeof(int)), hipSuccess);
  gather<<<1, 128>>>(out, hopper);
  EXPECT_EQ(hipGetLastError() == hipSuccess, device.major == 9);
  gather<<<1, 128>>>(out, blackwell);
  EXPECT_EQ(hipGetLastError() == hipSuccess, device.major == 10 || device.major == 11);
  EXPECT_THAT(run(32, [] __device__(unsigned) { return 7; }), Each(7));
  EXPECT_EQ(hipFree(out), hipSuccess);
}

}  // namespace
