// How threads run together: lockstep, coming together again, and waiting for each other. These are built with and
// without optimisation, and run with and without vector code.
#pragma once

#include "run.hpp"

namespace {

const dim3 blocks_of_96[] = {{96}, {1, 96}, {4, 8, 3}, {16, 6}, {1, 2, 48}};

template <class Function>
std::vector<int> tabulate(int count, Function value_at) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = value_at(i);
  return values;
}

// Zeroed device memory.
class Words {
 public:
  explicit Words(int count) {
    EXPECT_EQ(hipMalloc(&start_, count * sizeof(int)), hipSuccess);
    EXPECT_EQ(hipMemset(start_, 0, count * sizeof(int)), hipSuccess);
  }
  Words(const Words&) = delete;
  ~Words() { EXPECT_EQ(hipFree(start_), hipSuccess); }

  int* get() const { return start_; }

 private:
  int* start_ = nullptr;
};

struct Scratch {
  int* cells;
};

__device__ __attribute__((noinline)) void scan_warp(const Scratch& scratch, int i) {
  for (int gap = 1; gap < warpSize; gap *= 2) {
    if (i % warpSize >= gap) scratch.cells[i] += scratch.cells[i - gap];
  }
}

TEST(Lockstep, AWarpScansSharedMemoryWithNoBarrier) {
  const auto scan = [] __device__(int i) {
    extern __shared__ int cells[];
    cells[i] = i;
    scan_warp({cells}, i);
    return cells[i ^ 31];
  };
  const auto expected = [](int i) { return ((i ^ 31) + i / 32 * 32) * ((i ^ 31) % 32 + 1) / 2; };
  for (const dim3 block : blocks_of_96) EXPECT_EQ(run(block, scan, 1, 96 * sizeof(int)), tabulate(96, expected));
}

TEST(Lockstep, AStoreDoesNotHideOneThatAnotherLaneReads) {
  const auto twice = [] __device__(int i) {
    __shared__ int cells[97];
    cells[i] = i;
    const int first = cells[i | 1];
    cells[i] = -i;
    return 1000 * first + cells[i | 1];
  };
  for (const dim3 block : blocks_of_96) EXPECT_EQ(run(block, twice), tabulate(96, [](int i) { return 999 * (i | 1); }));
}

TEST(Convergence, AWarpIsWholeAgainInEachRound) {
  const auto count = [] __device__(int i) {
    int sum = 0;
    for (unsigned round = 0; round < 3 + gridDim.x; ++round) {
      sum += static_cast<int>(__popcll(__activemask()));
      if ((i + round) % 4 == 0) continue;
      sum += 100 * static_cast<int>(__popcll(__ballot(true)));
    }
    return sum;
  };
  for (const dim3 block : blocks_of_96) EXPECT_THAT(run(block, count), Each(4 * 32 + 3 * 2400));
}

TEST(Convergence, LanesThatLeaveALoopInDifferentRoundsVoteApart) {
  const auto peers = [] __device__(int i) {
    for (int round = 0;; ++round) {
      if (i % 3 == round) return static_cast<int>(__popcll(__activemask()));
    }
  };
  EXPECT_EQ(run(30, peers), std::vector<int>(30, 10));
}

TEST(Convergence, LanesMeetAfterALoopThatOnlyABreakLeaves) {
  const auto all = [] __device__(int i) {
    for (int round = 0;; ++round) {
      if (i % 3 == round) break;
    }
    return static_cast<int>(__popcll(__activemask()));
  };
  EXPECT_THAT(run(30, all), Each(30));
}

// AMD's lanes cannot run apart, so there the kernel has to stop.
template <class Function>
void expect_to_wait(Function function, const std::vector<int>& expected) {
  hipDeviceProp_t device;
  ASSERT_EQ(hipGetDeviceProperties(&device, 0), hipSuccess);
  const auto threads = static_cast<unsigned>(expected.size());
  if (std::string_view(device.gcnArchName).substr(0, 3) == "gfx") {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(run(threads, function), "contract.hpp:[1-9].*lanes that are in another branch");
  } else {
    EXPECT_EQ(run(threads, function), expected);
  }
}

TEST(Convergence, AFullMaskWaitsForLanesOnTheOtherSideOfABranch) {
  const auto swap = [] __device__(int i) {
    if (i % 2 == 0) return __shfl_xor_sync(~0ULL, i, 1);
    return -__shfl_xor_sync(~0ULL, 10 * i, 1);
  };
  expect_to_wait(swap, tabulate(64, [](int i) { return i % 2 == 0 ? 10 * (i + 1) : 1 - i; }));
}

TEST(Convergence, AFullMaskDoesNotWaitForLanesThatHaveReturned) {
  const auto count = [] __device__(int i) {
    int sum = 0;
    // All lanes take this branch, but the compiler cannot tell.
    if (i < 64 * static_cast<int>(gridDim.x)) {
      if (i % 4 == 0) return sum;
      sum += static_cast<int>(__popcll(__ballot_sync(~0ULL, true)));
    }
    if (i % 4 == 1) return sum;
    return sum + static_cast<int>(__popcll(__ballot_sync(~0ULL, true)));
  };
  EXPECT_EQ(run(64, count), tabulate(64, [](int i) { return i % 4 == 0 ? 0 : i % 4 == 1 ? 24 : 24 + 16; }));
}

TEST(Waiting, ALockGuardsSharedMemoryAndTheWarpThenMeetsAgain) {
  const Words lock(1);
  const auto count = [lock = lock.get()] __device__(int i) {
    __shared__ volatile int total;
    if (i % 64 == 0) total = 0;
    __syncthreads();
    for (bool done = false; !done;) {
      if (atomicCAS(lock, 0, 1) != 0) continue;
      total = total + 1;
      __threadfence();
      atomicExch(lock, 0);
      done = true;
    }
    __syncthreads();
    return 100 * total + static_cast<int>(__popcll(__ballot(true)));
  };
  EXPECT_THAT(run(64, count, 3), Each(6432));
}

TEST(Waiting, SomeLanesTakeALockAndOthersPassIt) {
  const Words words(3);
  const auto count = [words = words.get()] __device__(int i) {
    if (i % 4 != 0) {
      while (atomicCAS(words, 0, 1) != 0) {
      }
      atomicAdd(words + 1, 1);
      __threadfence();
      atomicExch(words, 0);
    }
    atomicAdd(words + 2, 1);
    __syncthreads();
    return 100 * atomicAdd(words + 1, 0) + atomicAdd(words + 2, 0);
  };
  EXPECT_THAT(run(64, count), Each(4864));
}

TEST(Waiting, AWarpWaitsForALaterOne) {
  const auto relay = [] __device__(int i) {
    __shared__ volatile int turn;
    if (i == 0) turn = 3;
    __syncthreads();
    while (turn > i / 32) {
    }
    const int whole = __all(true) * static_cast<int>(__popcll(__activemask()));
    if (i % 32 == 0) turn = i / 32 - 1;
    return whole;
  };
  EXPECT_THAT(run(128, relay), Each(32));
}

// To a compiler this is a wait. It takes each lane a different time, and the first none.
__device__ void count_up(int* word, int i) {
  for (int round = 0; round < i % warpSize; ++round) {
    if (atomicAdd(word, 1) == -1) break;
  }
}

TEST(Waiting, AWarpIsWholeAndInStepAfterItsLanesLeaveAtDifferentTimes) {
  const Words word(1);
  const auto pass_on = [word = word.get()] __device__(int i) {
    __shared__ int cells[64];
    cells[i] = 0;
    count_up(word, i);
    count_up(word, i);
    cells[i] = i;
    const int other = cells[i ^ 31];
    const int whole = static_cast<int>(__popcll(__activemask()));
    atomicAdd(word, 1);
    return 100 * other + whole;
  };
  EXPECT_EQ(run(64, pass_on), tabulate(64, [](int i) { return 100 * (i ^ 31) + 32; }));
}

TEST(Waiting, ABlockWaitsForTheOneBeforeIt) {
  constexpr int blocks = 700;
  const Words totals(blocks);
  const auto look_back = [totals = totals.get()] __device__(int) {
    int before = 0;
    if (threadIdx.x == 0) {
      while (blockIdx.x > 0 && (before = atomicAdd(totals + blockIdx.x - 1, 0)) == 0) {
      }
      atomicExch(totals + blockIdx.x, before + 3);
    }
    return __shfl(before, 0);
  };
  EXPECT_EQ(run(32, look_back, blocks), tabulate(32 * blocks, [](int i) { return i / 32 * 3; }));
}

__device__ int from_first_lane(int value) { return __shfl(value, 0); }

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wuninitialized"
TEST(Shuffles, TakeAVariableThatOnlyTheSourceLaneHasSet) {
  const Words tickets(1);
  const auto draw = [tickets = tickets.get()] __device__(int i) {
    int ticket;
    if (i == 0) ticket = atomicAdd(tickets, 1) + 7;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): only the first lane's is read.
    return from_first_lane(ticket) + 100 * i;
  };
  EXPECT_EQ(run(32, draw), tabulate(32, [](int i) { return 7 + 100 * i; }));
}
#pragma clang diagnostic pop

struct Triple {
  double parts[3];
};

__device__ void shuffle_words(Triple& to, const Triple& from, int lane) {
#pragma nounroll
  for (int i = 0; i < 6; ++i) reinterpret_cast<int*>(&to)[i] = __shfl(reinterpret_cast<const int*>(&from)[i], lane);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

TEST(Shuffles, MoveAStructureAsWordsBeforeASignalFence) {
  const auto swap = [] __device__(int i) {
    const Triple own{{1.0 * i, 0, 2.0 * i}};
    Triple other = own;
    shuffle_words(other, own, i ^ 1);
    return static_cast<int>(other.parts[0] + other.parts[2]);
  };
  EXPECT_EQ(run(32, swap), tabulate(32, [](int i) { return 3 * (i ^ 1); }));
}

TEST(Division, ByZeroDoesNotStopAKernel) {
  const Words zeros(2);
  const auto divide = [zeros = zeros.get()] __device__(int i) {
    const long divisor = zeros[0];
    const long ignored = i % divisor + 1000L / (divisor + i % 2) + blockDim.x % zeros[0];
    return static_cast<int>(zeros[1] * ignored + i / (divisor - 2));
  };
  EXPECT_EQ(run(40, divide), tabulate(40, [](int i) { return i / -2; }));
}

}  // namespace
