// Checks the kernels of large_launches.cpp, at each level of the processor. Of a huge launch only a few groups run.
#include <sys/mman.h>

#include <numeric>
#include <utility>

#include "compiler_cpu/check_output.hpp"

namespace sheaf::test {
namespace {

// Any index of 32 bits is within it, and so is one that has failed to wrap round.
class Space {
 public:
  Space()
      : start_(mmap(nullptr, 4 * reach, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {}
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  ~Space() { munmap(start_, 4 * reach); }

  bool exists() const { return start_ != MAP_FAILED; }
  u8* middle() const { return static_cast<u8*>(start_) + 2 * reach; }

 private:
  static constexpr std::size_t reach = std::size_t{1} << 32;
  void* start_;
};

constexpr u32 group_size = 64;

// Runs the last group of the launch, whose work-item `i` is to store `i + 1` at `index_of(i)`.
template <class IndexOf>
void expect_last_group(const kernel_record& kernel, u64 count, u32 number, IndexOf index_of) {
  at_each_level([&](int level) {
    const Space space;
    ASSERT_TRUE(space.exists());
    const Arrays arrays{nullptr, space.middle(), number};
    detail::cpu::run_units(kernel, &arrays, groups(count, group_size), count - 1, count);
    for (u32 i = 0; i < group_size; ++i) ASSERT_EQ(space.middle()[index_of(i)], i + 1) << level << ", " << count;
  });
}

TEST(Indices, SignedOnesWrapRoundWithinAVector) {
  for (const u64 count : {u64{1}, (u64{1} << 25) - 1, u64{1} << 25, u64{1} << 26}) {
    for (const u32 offset : {0U, 3U, -3U, 0x7ffffffdU}) {
      expect_last_group(signed_index, count, offset,
                        [&](u32 i) { return static_cast<int>((count - 1) * group_size + i + offset); });
    }
  }
}

TEST(Indices, UnsignedOnesWrapRoundWithinAVector) {
  for (const u64 count : {u64{1} << 25, (u64{1} << 26) - 1, u64{1} << 26, u64{1} << 27}) {
    expect_last_group(unsigned_index, count, 0,
                      [&](u32 i) { return static_cast<u32>((count - 1) * group_size + i + 5); });
  }
  for (const u32 pitch : {70U, 0x7fffffe0U, 0x7ffffffdU, -3U}) {
    expect_last_group(pitched_index, 3, pitch, [&](u32 i) { return 2 * pitch + i; });
  }
}

TEST(Indices, NegativeOffsetsDoNotCostASmallLaunchItsVectors) {
  at_each_level([](int level) {
    std::vector<u32> out(128);
    const Arrays arrays{nullptr, out.data(), -1U};
    run_span(backward_indices, &arrays, groups(1, 32));
    EXPECT_EQ(out[65], level == 0 ? 2 : 1);
  });
}

TEST(Indices, LongOnesAreComparedWhole) {
  constexpr u64 places[] = {0, u64{1} << 30, -(u64{1} << 30), u64{1} << 31, u64{1} << 32, u64{1} << 63};
  for (const u64 first : places) {
    for (const u64 bound : places) {
      const u64 in[] = {first - 21, bound - 2};
      expect_output<u32>(long_comparisons, groups(1, 45), {in, nullptr, 0}, 45, [&](u32 i) {
        const bool is_less = static_cast<std::int64_t>(in[0] + i) < static_cast<std::int64_t>(in[1]);
        return (in[0] + i < in[1] ? 1 : 0) + (is_less ? 2 : 0) + (in[0] + i == in[1] ? 4 : 0);
      });
    }
  }
}

class StreamingStores : public testing::Test {
 protected:
  StreamingStores() { std::iota(in_.begin(), in_.end(), 1); }
  ~StreamingStores() override { __sheaf_cache_bytes = cache_bytes_; }

  template <class T, class Expected>
  void expect(const kernel_record& kernel, const launch_shape& shape, u32 number, Expected expected_at) {
    at_each_level([&](int level) {
      alignas(64) T out[size] = {};
      const Arrays arrays{in_.data(), out, number};
      run_span(kernel, &arrays, shape);
      for (u32 i = 0; i < size; ++i) ASSERT_EQ(out[i], expected_at(i)) << level << ", " << number << ", " << i;
    });
  }

 private:
  static constexpr u32 size = 600;
  std::vector<u32> in_ = std::vector<u32>(size);
  u64 cache_bytes_ = std::exchange(__sheaf_cache_bytes, 0);
};

TEST_F(StreamingStores, RowsNeedNotStartOrEndAtALine) {
  for (const u32 length : {64, 56, 61}) {
    expect<u32>(streamed_rows, {{2, 2, 1}, {32, 4, 1}}, length,
                [&](u32 i) { return i < 8 * length ? 3 * (i + 1) : 0; });
  }
}

TEST_F(StreamingStores, NorNeedARange) {
  for (const u32 start : {0, 1, 4}) {
    expect<double>(streamed_doubles, items(555), start, [&](u32 i) { return i - start < 555 ? i - start + 1 : 0; });
  }
}

}  // namespace
}  // namespace sheaf::test
