// When freed memory is reused or given back, seen through the test back end.
#include <thread>

#include "core/schedule/allocations.hpp"
#include "faces/sycl/bridge.hpp"
#include "support/fixtures.hpp"
#include "support/test_backend.hpp"

namespace sheaf::testing {
namespace {

using MemoryPool = RuntimeTest;
using sycl::detail::unwrap;

const sycl::property::queue::in_order in_order;

TEST_F(MemoryPool, ABlockThatIsFreedInOrderIsReusedAtOnceByItsQueueAlone) {
  if (detail::sanitizers::watch_memory()) GTEST_SKIP() << "nothing is pooled under a sanitizer";
  const sycl::queue queue(in_order);
  const sycl::queue other(in_order);
  const detail::AllocationRequest request{.kind = detail::MemoryKind::device, .bytes = 12345};
  Gate gate(queue);
  void* first = allocate_in_order(unwrap(queue), request);
  queue.memset(first, 1, request.bytes);
  deallocate_in_order(unwrap(queue), first);

  void* for_other = allocate_in_order(unwrap(other), request);
  void* for_anybody = sycl::malloc_device(request.bytes, queue);
  void* again = allocate_in_order(unwrap(queue), request);
  EXPECT_NE(for_other, first);
  EXPECT_NE(for_anybody, first);
  EXPECT_EQ(again, first);

  deallocate_in_order(unwrap(queue), again);
  gate.open();
  queue.wait();
  void* later = allocate_in_order(unwrap(other), request);
  EXPECT_EQ(later, first);
  for (void* block : {for_other, for_anybody, later}) sycl::free(block, queue);
}

TEST_F(MemoryPool, ADriversFreeThatBlocksHoldsNoCompletionUp) {
  static std::atomic<bool> is_freeing;
  static std::atomic<bool> may_return;
  is_freeing = may_return = false;
  const sycl::queue queue(in_order);
  void* too_large_to_keep = sycl::malloc_device(test_memory_bytes / 2, queue);
  Gate gate(queue);
  queue.memset(too_large_to_keep, 0, 1);
  sycl::free(too_large_to_keep, queue);
  controls.before_free = [] {
    is_freeing = true;
    may_return.wait(false);
  };
  gate.open();
  queue.wait();
  while (!is_freeing) std::this_thread::yield();

  bool has_run = false;
  queue.single_task([] {});
  queue.submit([&](sycl::handler& group) { group.host_task([&] { has_run = true; }); }).wait();
  EXPECT_TRUE(has_run);
  controls.before_free = nullptr;
  may_return = true;
  may_return.notify_all();
}

TEST_F(MemoryPool, AFreeWaitsForEveryQueueThatWasBusyAndForNoLaterWork) {
  const sycl::queue first(in_order);
  const sycl::queue second(in_order);
  constexpr std::size_t too_large_to_keep = test_memory_bytes / 2;
  Gate holds_first(first);
  Gate holds_second(second);
  sycl::free(sycl::malloc_device(too_large_to_keep, first), first);
  const Gate later(first);
  holds_first.open();
  holds_first.task.wait();
  EXPECT_GE(controls.allocated_bytes, too_large_to_keep);
  holds_second.open();
  while (controls.allocated_bytes >= too_large_to_keep) std::this_thread::yield();
}

}  // namespace
}  // namespace sheaf::testing
