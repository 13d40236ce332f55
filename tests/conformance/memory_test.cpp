// Every back end allocates, copies, fills and migrates memory in the same way.
#include <array>
#include <numeric>

#include "support/fixtures.hpp"

namespace sheaf::testing {

sycl::ext::oneapi::experimental::device_global<int[4]> totals;

namespace {

using Memory = OnDevice;
SHEAF_ON_ALL_BACKENDS(Memory);

std::vector<int> count_from(int first, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

void add(const sycl::queue& queue, sycl::buffer<int>& buffer, int amount) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group);
    group.parallel_for(buffer.get_range(), [=](sycl::id<1> index) { values[index] += amount; });
  });
}

TEST_P(Memory, EachKindOfUsmIsAlignedKnownAndUsable) {
  const sycl::queue queue = in_order();
  for (const sycl::usm::alloc kind : {sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared}) {
    int* values = sycl::aligned_alloc<int>(8192, 1000, queue, kind);
    ASSERT_NE(values, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values) % 8192, 0U);
    EXPECT_EQ(sycl::get_pointer_type(values + 999, queue.get_context()), kind);
    EXPECT_EQ(sycl::get_pointer_type(values + 1000, queue.get_context()), sycl::usm::alloc::unknown);
    EXPECT_EQ(sycl::get_pointer_device(values, queue.get_context()), device());
    std::vector<int> host = count_from(0, 1000);
    queue.copy(host.data(), values, 1000);
    queue.prefetch(values, 4000);
    queue.parallel_for(1000, [=](sycl::id<1> index) { values[index] += 5; });
    queue.copy(values, host.data(), 1000).wait();
    EXPECT_EQ(host, count_from(5, 1000));
    sycl::free(values, queue);
  }
}

TEST_P(Memory, AnAllocationThatCannotBeMetIsNull) {
  const sycl::queue queue = in_order();
  EXPECT_EQ(sycl::malloc_device(1ULL << 50, queue), nullptr);
  EXPECT_EQ(sycl::malloc_host(SIZE_MAX, queue), nullptr);
  EXPECT_EQ(sycl::malloc_device<double>(SIZE_MAX / 4, queue), nullptr);
  EXPECT_EQ(sycl::aligned_alloc_device(48, 64, queue), nullptr);
  sycl::buffer<int> huge{sycl::range<1>(1ULL << 48)};
  EXPECT_EQ(error_of([&] { add(queue, huge, 1); }), sycl::errc::memory_allocation);
}

TEST_P(Memory, ADoubleOrForeignFreeThrowsAndFreesNothing) {
  const sycl::queue queue = in_order();
  int local = 0;
  int* values = sycl::malloc_device<int>(8, queue);
  EXPECT_EQ(error_of([&] { sycl::free(&local, queue); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([&] { sycl::free(values + 1, queue); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([&] { sycl::free(values, sycl::context(device())); }), sycl::errc::invalid);
  EXPECT_EQ(error_of([&] { sycl::free(values, queue); }), sycl::errc::success);
  EXPECT_EQ(error_of([&] { sycl::free(values, queue); }), sycl::errc::invalid);
}

TEST_P(Memory, ABlockThatIsFreedUnderPendingWorkIsNotReused) {
  const sycl::queue queue = in_order();
  const sycl::queue other = in_order();
  int* values = sycl::malloc_device<int>(256, queue);
  queue.fill(values, 7, 256);
  Gate gate(queue);
  std::vector<int> read(256);
  queue.copy(values, read.data(), 256);
  sycl::free(values, queue);
  int* next = sycl::malloc_device<int>(256, other);
  other.fill(next, 0, 256).wait();
  gate.open();
  queue.wait();
  EXPECT_EQ(read, std::vector<int>(256, 7));
  sycl::free(next, other);
}

template <std::size_t Size>
void check_fill(const sycl::queue& queue, std::size_t count) {
  std::array<unsigned char, Size> pattern{};
  std::iota(pattern.begin(), pattern.end(), 1);
  std::vector<unsigned char> expected(Size * count + 2, 0xee);
  for (std::size_t index = 0; index < Size * count; ++index) expected[index + 1] = pattern[index % Size];
  auto* bytes = sycl::malloc_device<unsigned char>(expected.size(), queue);
  std::vector<unsigned char> read(expected.size());
  queue.memset(bytes, 0xee, read.size());
  queue.fill(bytes + 1, pattern, count);
  queue.copy(bytes, read.data(), read.size()).wait();
  EXPECT_TRUE(read == expected) << count << " patterns of " << Size << " bytes";
  sycl::free(bytes, queue);
}

TEST_P(Memory, AFillWritesExactlyItsPatterns) {
  for (const std::size_t count : {1, 1000, 50001}) {
    check_fill<1>(in_order(), count);
    check_fill<4>(in_order(), count);
    check_fill<24>(in_order(), count);
  }
  check_fill<20000>(in_order(), 5);
}

TEST_P(Memory, ABufferFollowsItsCommandsAndIsWrittenBack) {
  std::vector<int> host = count_from(0, 5000);
  {
    sycl::buffer<int> buffer(host);
    int total = 0;
    for (const std::string& other : backend_names()) {
      add(out_of_order(), buffer, 1);
      add(sycl::queue(find_device(other == "test" ? other : "cpu", other == "test" ? 1 : 0).value_or(device())), buffer,
          10);
      total += 11;
      if (other == "cpu") EXPECT_EQ(contents(buffer), count_from(total, 5000));
    }
    add(in_order(), buffer, 100 - total);
  }
  EXPECT_EQ(host, count_from(100, 5000));
}

TEST_P(Memory, FinalDataGoesOnlyWhereItWasSent) {
  const std::vector<int> constant = count_from(0, 4);
  std::vector<int> kept = constant;
  std::vector<int> spared = constant;
  std::vector<int> elsewhere;
  {
    std::array buffers{sycl::buffer<int>(constant), sycl::buffer<int>(kept), sycl::buffer<int>(spared)};
    buffers[1].set_write_back(false);
    buffers[2].set_final_data(std::back_inserter(elsewhere));
    for (sycl::buffer<int>& buffer : buffers) add(out_of_order(), buffer, 3);
  }
  for (const auto& untouched : {constant, kept, spared}) EXPECT_EQ(untouched, count_from(0, 4));
  EXPECT_EQ(elsewhere, count_from(3, 4));
}

TEST_P(Memory, AHostAccessorHoldsBackOnlyWhatConflictsWithIt) {
  const sycl::queue queue = out_of_order();
  sycl::buffer<int> buffer{sycl::range<1>(4)};
  sycl::buffer<int> unrelated{sycl::range<1>(4)};
  {
    const sycl::host_accessor held(buffer, sycl::write_only);
    add(queue, buffer, 1);
    queue.fill(sycl::accessor(unrelated), 9).wait();
    std::iota(held.begin(), held.end(), 10);
  }
  EXPECT_EQ(contents(buffer), count_from(11, 4));
  EXPECT_EQ(contents(unrelated), std::vector<int>(4, 9));
}

TEST_P(Memory, SubBuffersAndNoInitLeaveTheRestAlone) {
  const sycl::queue queue = out_of_order();
  const std::vector<int> initial = count_from(0, 6);
  sycl::buffer<int> whole(initial);
  sycl::buffer<int> middle(whole, sycl::id<1>(2), sycl::range<1>(2));
  queue.submit(
      [&](sycl::handler& group) { group.fill(sycl::accessor(middle, group, sycl::write_only, sycl::no_init), 7); });
  add(queue, middle, 1);
  queue.submit([&](sycl::handler& group) {
    group.fill(sycl::accessor(whole, group, sycl::range<1>(1), sycl::id<1>(5), sycl::write_only, sycl::no_init), 9);
  });
  EXPECT_EQ(contents(whole), (std::vector<int>{0, 1, 8, 8, 4, 9}));
}

TEST_P(Memory, BlocksOfBuffersAreCopiedAndFilled) {
  const sycl::queue queue = out_of_order();
  const std::vector<int> initial = count_from(0, 24);
  sycl::buffer<int, 3> source(initial.data(), {2, 3, 4});
  sycl::buffer<int, 2> destination(initial.data(), {4, 4});
  const sycl::accessor block(source, sycl::range<3>(2, 2, 2), sycl::id<3>(0, 1, 1), sycl::read_only);
  std::vector<int> flat(8);
  queue.copy(block, flat.data()).wait();
  EXPECT_EQ(flat, (std::vector<int>{5, 6, 9, 10, 17, 18, 21, 22}));
  queue.copy(block, sycl::accessor(destination, sycl::range<2>(3, 3), sycl::id<2>(1, 1)));
  queue.fill(sycl::accessor(destination, sycl::range<2>(2, 1)), -1);
  EXPECT_EQ(contents(destination), (std::vector<int>{-1, 1, 2, 3, -1, 5, 6, 9, 8, 10, 17, 18, 12, 21, 22, 15}));
}

TEST_P(Memory, PlaceholdersAreBoundInKernelsAndHostTasks) {
  const sycl::queue queue = out_of_order();
  std::vector<int> host = count_from(0, 4);
  std::optional<sycl::buffer<int>> buffer(host);
  const sycl::accessor tail(*buffer, sycl::range<1>(2), sycl::id<1>(2));
  const auto doubling = [=] { tail[1] *= 2; };
  const auto submit = [&](bool on_host) {
    queue.submit([&](sycl::handler& group) {
      group.require(tail);
      on_host ? group.host_task(doubling) : group.single_task(doubling);
    });
  };
  EXPECT_EQ(error_of([&] { queue.single_task(doubling); }), sycl::errc::kernel_argument);
  for (const bool on_host : {false, true, false}) submit(on_host);
  buffer.reset();
  EXPECT_EQ(host, (std::vector<int>{0, 1, 2, 24}));
  EXPECT_EQ(error_of([&] { submit(false); }), sycl::errc::invalid);
}

TEST_P(Memory, ADeviceGlobalHasOneInstanceInEachContext) {
  for (int round = 0; round < 2; ++round) {
    const sycl::queue queue(sycl::context(device()), device(), sycl::property::queue::in_order{});
    const int start = 40;
    std::array<int, 4> read{};
    queue.copy(&start, totals, 1, 2);
    queue.parallel_for(4, [](sycl::id<1> index) { totals.get()[index] += 2; });
    queue.memcpy(read.data(), totals).wait();
    EXPECT_EQ(read, (std::array{2, 2, 42, 2}));
    EXPECT_EQ(error_of([&] { queue.memcpy(totals, &start, 4, 16); }), sycl::errc::invalid);
  }
}

}  // namespace
}  // namespace sheaf::testing
