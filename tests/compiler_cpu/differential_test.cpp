// Runs generated kernels on fibers and through the spans that the plug-in wrote, and compares all that they wrote.
#include <gtest/gtest.h>

#include <random>

#include "compiler_cpu/generated.hpp"
#include "compiler_cpu/launch.hpp"

namespace sheaf::test {
namespace {

using detail::launch_shape;

struct Results {
  std::vector<u32> out, counters;
  std::vector<u8> bytes;

  bool operator==(const Results&) const = default;
};

template <class Run>
Results results_of(Run run, const detail::kernel_record& record, const launch_shape& shape, u32 seed) {
  const u64 group_size = shape.is_free() ? 1 : shape.local[0] * shape.local[1] * shape.local[2];
  const auto items = static_cast<u32>(shape.units() * group_size);
  std::minstd_rand random(seed + 1);
  const auto next = [&] { return static_cast<u32>(random() * 3); };
  std::vector<u32> in(input_size);
  std::generate(in.begin(), in.end(), next);
  Results results{std::vector<u32>(items * output_rows), std::vector<u32>(counter_count), std::vector<u8>(items)};
  const Data data{in.data(),
                  results.out.data(),
                  results.bytes.data(),
                  results.counters.data(),
                  items,
                  {next() % 40 + 1, next() % 40 + 1, next() % 40 + 1}};
  run(record, &data, shape);
  return results;
}

const std::vector<launch_shape> grouped_shapes = {
    {{3, 1, 1}, {64, 1, 1}, tile_bytes},  {{5, 1, 1}, {1, 1, 1}, tile_bytes},    {{2, 2, 1}, {37, 1, 1}, tile_bytes},
    {{2, 1, 2}, {16, 16, 1}, tile_bytes}, {{2, 3, 2}, {5, 3, 2}, tile_bytes},    {{3, 1, 1}, {32, 2, 2}, tile_bytes},
    {{4, 1, 1}, {7, 1, 1}, tile_bytes},   {{2, 1, 1}, {1024, 1, 1}, tile_bytes}, {{2, 1, 1}, {2, 9, 1}, tile_bytes}};
const std::vector<launch_shape> free_shapes = {{{1000, 1, 1}}, {{1, 1, 1}}, {{37, 5, 3}}, {{2, 50, 1}}, {{64, 4, 1}}};

TEST(GeneratedKernels, GiveTheSameResultsAsLoopsAsOnFibers) {
  u32 seed = 0;
  for (const Generated& kernel : generated_kernels) {
    SCOPED_TRACE(kernel.record->name);
    EXPECT_NE(kernel.record->flags & detail::kernel_record::publishes_ids, 0U) << "the plug-in wrote no span";
    for (const launch_shape& shape : kernel.free ? free_shapes : grouped_shapes) {
      const Results expected = results_of(run_fibers, *kernel.record, shape, ++seed);
      at_each_level([&](int level) {
        EXPECT_TRUE(results_of(run_span, *kernel.record, shape, seed) == expected)
            << "level " << level << ", " << shape.units() << " units of " << shape.local[0] << "x" << shape.local[1];
      });
    }
  }
}

}  // namespace
}  // namespace sheaf::test
