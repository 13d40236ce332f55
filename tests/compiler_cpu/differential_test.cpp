// Runs generated kernels in each way that the CPU has, and compares all that they wrote with what their models write.
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <cfenv>
#include <cstdlib>
#include <random>
#include <string_view>

#include "compiler_cpu/generated.hpp"
#include "compiler_cpu/launch.hpp"
#include "compiler_cpu/model.hpp"

namespace sheaf::test {
namespace {

using detail::launch_shape;

struct Generated {
  u32 seed;
  std::string_view mode;
  const detail::kernel_record* record;
  void (*hip_kernel)(Data);
};

std::vector<Generated>& generated() {
  static std::vector<Generated> kernels;
  return kernels;
}

struct Results {
  std::vector<u32> out, counters, flags;
  std::vector<u8> bytes;

  bool operator==(const Results&) const = default;
};

template <class Run>
Results results_of(const launch_shape& shape, u32 seed, Run run) {
  const u64 group_size = shape.is_free() ? 1 : shape.local[0] * shape.local[1] * shape.local[2];
  const auto items = static_cast<u32>(shape.units() * group_size);
  std::minstd_rand random(seed + 1);
  const auto next = [&] { return static_cast<u32>(random() * 3); };
  std::vector<u32> in(input_size);
  std::generate(in.begin(), in.end(), next);
  Results results{std::vector<u32>(items * output_rows), std::vector<u32>(counter_count),
                  std::vector<u32>(shape.units() * flags_per_group), std::vector<u8>(items)};
  u32 locks[3] = {};
  Data data{in.data(),
            results.out.data(),
            results.bytes.data(),
            results.counters.data(),
            results.flags.data(),
            locks,
            items,
            {next() % 40 + 1, next() % 40 + 1, next() % 40 + 1},
            0};
  run(data);
  return results;
}

void launch_hip(void (*kernel)(Data), Data& data, const launch_shape& shape) {
  void* arguments[] = {&data};
  const dim3 grid(shape.groups[0], shape.groups[1], shape.groups[2]);
  const dim3 block(shape.local[0], shape.local[1], shape.local[2]);
  ASSERT_EQ(hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments, tile_bytes, nullptr),
            hipSuccess);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
}

// Each kernel gets the first, and some of the others.
const std::vector<launch_shape> grouped_shapes = {
    {{3, 1, 1}, {64, 1, 1}, tile_bytes},   {{5, 1, 1}, {1, 1, 1}, tile_bytes},  {{2, 2, 1}, {37, 1, 1}, tile_bytes},
    {{2, 1, 1}, {16, 6, 1}, tile_bytes},   {{2, 3, 2}, {5, 3, 2}, tile_bytes},  {{2, 1, 1}, {32, 2, 2}, tile_bytes},
    {{4, 1, 1}, {7, 1, 1}, tile_bytes},    {{2, 1, 1}, {2, 9, 1}, tile_bytes},  {{2, 1, 1}, {1, 70, 1}, tile_bytes},
    {{1, 1, 1}, {1024, 1, 1}, tile_bytes}, {{1, 2, 1}, {1, 1, 40}, tile_bytes}, {{2, 1, 1}, {24, 3, 1}, tile_bytes}};
const std::vector<launch_shape> free_shapes = {{{1000, 1, 1}}, {{1, 1, 1}}, {{37, 5, 3}}, {{2, 50, 1}}, {{64, 4, 1}}};

void check(const Generated& kernel, const launch_shape& shape, u32 seed) {
  const model::Model& model = model::Model::of_seed(kernel.seed);
  SCOPED_TRACE(testing::Message() << "seed " << kernel.seed << " (" << model.kind << ", " << kernel.mode << ", "
                                  << (kernel.record != nullptr ? "built-ins" : "HIP") << "), " << shape.units()
                                  << " units of " << shape.local[0] << "x" << shape.local[1] << "x" << shape.local[2]);
  const auto on_fibers = [&](Data& data) { run_fibers(*kernel.record, &data, shape); };
  const auto as_launched = [&](Data& data) {
    if (kernel.record != nullptr) return run_span(*kernel.record, &data, shape);
    launch_hip(kernel.hip_kernel, data, shape);
  };
  // The model has no rule for work-items that wait at different barriers.
  const Results expected = std::string_view(model.kind) == "stray barriers"
                               ? results_of(shape, seed, on_fibers)
                               : results_of(shape, seed, [&](Data& data) { model.run(data, shape); });
  if (kernel.record != nullptr) {
    EXPECT_TRUE(results_of(shape, seed, on_fibers) == expected) << "on fibers";
  }
  if (kernel.mode == "optimised") {
    at_each_level(
        [&](int level) { EXPECT_TRUE(results_of(shape, seed, as_launched) == expected) << "level " << level; });
  } else if (kernel.record == nullptr) {
    EXPECT_TRUE(results_of(shape, seed, as_launched) == expected);
  }
}

TEST(GeneratedKernels, GiveTheResultsOfTheirModels) {
  ASSERT_FALSE(generated().empty());
  setenv("SHEAF_DEVICE", "cpu", 1);  // The kernels are given the host's own memory.
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  for (const Generated& kernel : generated()) {
    const std::string_view kind = model::Model::of_seed(kernel.seed).kind;
    if (kernel.record != nullptr && kernel.mode == "optimised") {
      EXPECT_NE(kernel.record->flags & detail::kernel_record::publishes_ids, 0U) << "no span for seed " << kernel.seed;
    }
    const std::vector<launch_shape>& shapes = kind == "range" ? free_shapes : grouped_shapes;
    for (u32 i = 0; i < shapes.size(); ++i) {
      // Work-items that contend for a lock take a time that is quadratic in their number.
      if (kind == "waits" && shapes[i].local[0] > 100) continue;
      if (i == 0 || (i + kernel.seed / 2) % 3 == 0) check(kernel, shapes[i], kernel.seed * 16 + i);
    }
  }
  fedisableexcept(FE_ALL_EXCEPT);
}

}  // namespace

Entry::Entry(u32 seed, const char* mode, const detail::kernel_record& record) {
  generated().push_back({seed, mode, &record, nullptr});
}

Entry::Entry(u32 seed, const char* mode, void (*hip_kernel)(Data)) {
  generated().push_back({seed, mode, nullptr, hip_kernel});
}

}  // namespace sheaf::test
