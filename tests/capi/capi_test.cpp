// The C interface: ownership, statuses, ordering, and exchange with SYCL.
#include <gmock/gmock.h>

#include <array>
#include <future>
#include <map>
#include <sheaf/sycl_handles.hpp>
#include <thread>

extern "C" {
sheaf_status round_trip(const int* value, int* copy);
sheaf_status release_twice(sheaf_device device);
sheaf_status use_after_release(sheaf_queue queue);
}

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

#define ASSERT_OK(call) ASSERT_EQ(call, SHEAF_OK) << sheaf_last_error()

// Returns the status, having checked its message.
int failure(sheaf_status status, const char* text) {
  EXPECT_THAT(sheaf_last_error(), HasSubstr(text));
  return status;
}

std::map<std::string, std::uint64_t> live_counts() {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t index = 0; index < sheaf_live_kinds(); ++index) {
    const char* kind = nullptr;
    std::uint64_t count = 0;
    EXPECT_EQ(sheaf_live_count(index, &kind, &count), SHEAF_OK);
    counts[kind] = count;
  }
  return counts;
}

int wait_for_future(void* future) {
  static_cast<std::future<void>*>(future)->wait();
  return 0;
}

// Every test has to leave the counts where they were.
class C : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(sheaf_device_acquire_default(&device));
    ASSERT_OK(sheaf_queue_create(device, &queue));
    ASSERT_OK(sheaf_memory_create(queue, SHEAF_MEMORY_DEVICE, sizeof values, &memory));
  }
  void TearDown() override {
    ASSERT_OK(sheaf_memory_release(memory));
    ASSERT_OK(sheaf_queue_release(queue));
    ASSERT_OK(sheaf_device_release(device));
    EXPECT_EQ(live_counts(), before);
  }

  const std::map<std::string, std::uint64_t> before = live_counts();
  sheaf_device device = nullptr;
  sheaf_queue queue = nullptr;
  sheaf_memory memory = nullptr;
  std::array<int, 4> values{1, 2, 3, 4};
  std::promise<void> gate;
  std::future<void> opened = gate.get_future();
};

TEST_F(C, AC99ProgramRunsAndItsMistakesAreStatuses) {
  ASSERT_OK(round_trip(&values[3], values.data()));
  EXPECT_EQ(values[0], 4);
  EXPECT_EQ(failure(release_twice(device), "has been released, or was never a sheaf_queue"), SHEAF_ERROR_HANDLE);
  EXPECT_EQ(failure(use_after_release(queue), "sheaf_event"), SHEAF_ERROR_HANDLE);
}

TEST_F(C, EachGiveIsAHandleOfItsOwn) {
  sheaf_queue first = nullptr;
  sheaf_queue second = nullptr;
  ASSERT_OK(sheaf_queue_acquire(queue, &first));
  EXPECT_EQ(live_counts()["c_handle"], before.at("c_handle") + 4);
  ASSERT_OK(sheaf_queue_release(first));
  ASSERT_OK(sheaf_queue_acquire(queue, &second));  // It gets the first one's slot.
  EXPECT_EQ(sheaf_queue_release(first), SHEAF_ERROR_HANDLE);
  int same = 0;
  ASSERT_OK(sheaf_queue_same(second, queue, &same));
  EXPECT_TRUE(same);
  ASSERT_OK(sheaf_queue_release(second));
  ASSERT_OK(sheaf_queue_release(nullptr));
}

TEST_F(C, CommandsRunInOrderAndOutliveTheirMemoryAndQueue) {
  const int pattern = 7;
  sheaf_event done = nullptr;
  ASSERT_OK(sheaf_queue_call(queue, wait_for_future, &opened));
  ASSERT_OK(sheaf_queue_write(queue, memory, 0, values.data(), sizeof values));
  ASSERT_OK(sheaf_queue_fill(queue, memory, 4, 4, &pattern, sizeof pattern));
  ASSERT_OK(sheaf_queue_copy(queue, memory, 8, memory, 0, 8));
  ASSERT_OK(sheaf_queue_read(queue, values.data(), memory, 0, sizeof values));
  ASSERT_OK(sheaf_event_create(queue, &done));
  EXPECT_EQ(sheaf_queue_wait(queue, 1000), SHEAF_TIMED_OUT);
  ASSERT_OK(sheaf_memory_release(std::exchange(memory, nullptr)));
  ASSERT_OK(sheaf_queue_release(std::exchange(queue, nullptr)));
  EXPECT_EQ(sheaf_event_wait(done, 0), SHEAF_TIMED_OUT);
  gate.set_value();
  ASSERT_OK(sheaf_event_wait(done, SHEAF_FOREVER - 1));
  EXPECT_THAT(values, ElementsAre(1, 7, 1, 7));
  ASSERT_OK(sheaf_event_release(done));
}

TEST_F(C, AFailedCallbackIsReportedOnceByAWait) {
  ASSERT_OK(sheaf_queue_call(queue, [](void*) { return 3; }, nullptr));
  EXPECT_EQ(failure(sheaf_queue_wait(queue, SHEAF_FOREVER), "a callback returned 3"), SHEAF_ERROR_WORK_FAILED);
  ASSERT_OK(sheaf_queue_wait(queue, SHEAF_FOREVER));
}

TEST_F(C, BadArgumentsAreStatusesThatNameTheCause) {
  sheaf_memory other = memory;
  EXPECT_EQ(failure(sheaf_memory_create(queue, SHEAF_MEMORY_HOST, SIZE_MAX, &other), "no room"),
            SHEAF_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(failure(sheaf_queue_create(device, nullptr), "result is null"), SHEAF_ERROR_ARGUMENT);
  EXPECT_EQ(failure(sheaf_queue_wait(nullptr, 0), "sheaf_queue is null"), SHEAF_ERROR_HANDLE);
  EXPECT_EQ(sheaf_queue_wait(reinterpret_cast<sheaf_queue>(device), 0), SHEAF_ERROR_HANDLE);
  EXPECT_EQ(failure(sheaf_queue_read(queue, values.data(), memory, 8, SIZE_MAX), "do not fit"), SHEAF_ERROR_ARGUMENT);
  EXPECT_EQ(failure(sheaf_queue_copy(queue, memory, 4, memory, 0, 8), "overlap"), SHEAF_ERROR_ARGUMENT);
  EXPECT_EQ(failure(sheaf_queue_fill(queue, memory, 0, 6, values.data(), 4), "multiple"), SHEAF_ERROR_ARGUMENT);
  sheaf_device missing = nullptr;
  EXPECT_EQ(failure(sheaf_device_acquire_at(1000, &missing), "no device 1000"), SHEAF_ERROR_NO_DEVICE);
  std::thread([] { EXPECT_STREQ(sheaf_last_error(), ""); }).join();

  sheaf_context context = nullptr;
  sheaf_queue stranger = nullptr;
  ASSERT_OK(sheaf_context_create(&device, 1, &context));
  ASSERT_OK(sheaf_queue_create_in(context, device, &stranger));
  ASSERT_OK(sheaf_context_release(context));
  EXPECT_EQ(failure(sheaf_queue_read(stranger, values.data(), memory, 0, 4), "another context"), SHEAF_ERROR_ARGUMENT);
  ASSERT_OK(sheaf_queue_release(stranger));
}

TEST_F(C, HandlesAndSyclObjectsStandForTheSameThings) {
  const sycl::queue ours = sheaf::to_sycl(queue);
  const char* name = nullptr;
  sheaf_context context = nullptr;
  ASSERT_OK(sheaf_device_name(device, &name));
  ASSERT_OK(sheaf_context_acquire_default(device, &context));
  EXPECT_EQ(ours.get_device().get_info<sycl::info::device::name>(), name);
  EXPECT_EQ(ours.get_device(), sheaf::to_sycl(device));
  EXPECT_EQ(ours.get_context(), sheaf::to_sycl(context));
  ASSERT_OK(sheaf_context_release(context));
  EXPECT_THROW(sheaf::to_sycl(context), sycl::exception);

  sheaf_event complete = sheaf::acquire_handle(sycl::event());
  ASSERT_OK(sheaf_event_wait(complete, 0));
  ASSERT_OK(sheaf_event_release(complete));
}

TEST_F(C, CommandsOnAnOutOfOrderSyclQueueFollowItsWorkAndOtherEvents) {
  sheaf_queue unordered = sheaf::acquire_handle(sycl::queue(sheaf::to_sycl(device)));
  sheaf::to_sycl(unordered).submit([&](sycl::handler& group) {
    group.host_task([&] {
      opened.wait();
      values[0] = 9;
    });
  });
  sheaf_event written = nullptr;
  ASSERT_OK(sheaf_queue_write(unordered, memory, 0, values.data(), 4));
  ASSERT_OK(sheaf_event_create(unordered, &written));
  ASSERT_OK(sheaf_queue_follow(queue, written));
  ASSERT_OK(sheaf_queue_read(queue, &values[1], memory, 0, 4));
  gate.set_value();
  ASSERT_OK(sheaf_queue_wait(queue, SHEAF_FOREVER));
  EXPECT_EQ(values[1], 9);
  ASSERT_OK(sheaf_event_release(written));
  ASSERT_OK(sheaf_queue_release(unordered));
}

}  // namespace
