// The CUDA back end with streams that are busy, captured, or shared with the user.
#include <atomic>
#include <climits>
#include <numeric>
#include <thread>

#include "cuda/mock_process.hpp"

extern "C" {
int cuStreamCreate(CUstream_st** stream, unsigned flags);
int cuStreamDestroy_v2(CUstream_st* stream);
int cuStreamBeginCapture_v2(CUstream_st* stream, int mode);
int cuStreamEndCapture(CUstream_st* stream, void** graph);
int cuGraphLaunch(void* graph, CUstream_st* stream);
int cuGraphDestroy(void* graph);
int cuMemcpyAsync(void* to, const void* from, std::size_t bytes, CUstream_st* stream);
}

namespace mock {
namespace {

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
constexpr int global_mode = 0;
constexpr std::size_t large = 1 << 20;

sycl::event run_on_host(const sycl::queue& queue, std::function<void()> task) {
  return queue.submit([&](sycl::handler& group) { group.host_task(task); });
}

// Returns once some other thread has asked a few times after work that has not ended.
void let_the_monitor_poll() {
  for (const int before = controls.pending_queries; controls.pending_queries < before + 3;) std::this_thread::yield();
}

// A stream of the user's, in the context that this also makes current.
struct UsersStream {
  explicit UsersStream(const sycl::context& context) {
    sycl::get_native<cuda>(sycl::queue(context, sycl::device()));
    cuStreamCreate(&handle, 1);
  }
  UsersStream(const UsersStream&) = delete;
  ~UsersStream() { cuStreamDestroy_v2(handle); }

  CUstream_st* handle = nullptr;
};

TEST(CudaCapture, AnotherLibrarysCaptureAndPendingWorkLeaveEachOtherAlone) {
  expect_clean_exit([] {
    const sycl::queue queue = in_order();
    const UsersStream theirs(queue.get_context());
    int launches_seen = 0;
    const sycl::event slow = launch(queue, gated_block);
    run_on_host(queue, [&] { launches_seen = controls.launches_run; });
    cuStreamBeginCapture_v2(theirs.handle, global_mode);
    let_the_monitor_poll();
    EXPECT_FALSE(is_complete(slow));
    void* memory = sycl::malloc_device(8, queue);
    open_gate();
    queue.wait_and_throw();
    void* graph = nullptr;
    ASSERT_EQ(cuStreamEndCapture(theirs.handle, &graph), 0);
    cuGraphDestroy(graph);
    sycl::free(memory, queue);
    EXPECT_EQ(launches_seen, 1);
  });
}

// The mock launches a graph as it is, with no instantiation.
void capture_and_replay(const sycl::queue& queue, CUstream_st* stream) {
  const sycl::event before = launch(queue, gated_block);
  sycl::queue watcher;
  watcher.submit([&](sycl::handler& group) {
    group.depends_on(before);
    group.host_task([] {});
  });
  cuStreamBeginCapture_v2(stream, global_mode);
  let_the_monitor_poll();
  for (int index = 0; index < 200; ++index) launch(queue);
  open_gate();
  watcher.wait_and_throw();
  EXPECT_THROW(queue.wait(), sycl::exception);
  EXPECT_EQ(controls.launches_run, 1);
  void* graph = nullptr;
  ASSERT_EQ(cuStreamEndCapture(stream, &graph), 0);
  for (int round = 0; round < 2; ++round) cuGraphLaunch(graph, stream);
  queue.wait_and_throw();
  cuGraphDestroy(graph);
  EXPECT_EQ(controls.launches_run, 401);
}

TEST(CudaCapture, AUserCapturesTheStreamThatAQueueBorrows) {
  expect_clean_exit([] {
    const sycl::context context = sycl::queue().get_context();
    const UsersStream stream(context);
    capture_and_replay(sycl::make_queue<cuda>(stream.handle, context), stream.handle);
  });
}

TEST(CudaCapture, AUserCapturesAQueuesOwnStream) {
  expect_clean_exit([] {
    const sycl::queue queue = in_order();
    capture_and_replay(queue, sycl::get_native<cuda>(queue));
  });
}

TEST(CudaStreams, ThePerThreadStreamKeepsAQueueInOrderAcrossThreads) {
  expect_clean_exit([] {
    const sycl::queue queue = sycl::make_queue<cuda>(reinterpret_cast<CUstream_st*>(2), sycl::queue().get_context());
    launch(queue, gated_block);
    sycl::event second;
    std::thread([&] { second = launch(queue); }).join();
    int launches_seen = 0;
    run_on_host(queue, [&] { launches_seen = controls.launches_run; });
    let_the_monitor_poll();
    EXPECT_FALSE(is_complete(second));
    open_gate();
    queue.wait_and_throw();
    EXPECT_EQ(launches_seen, 2);
  });
}

// Each submission would hang here if it waited for the gated kernel.
TEST(CudaStreams, NoCopyOrFillOfOrdinaryMemoryBlocksItsSubmitter) {
  expect_clean_exit([] {
    const sycl::queue queue = in_order();
    std::vector<char> source(large, 'a');
    std::vector<char> result(large);
    char* device = sycl::malloc_device<char>(large, queue);
    char* pinned = sycl::malloc_host<char>(6, queue);
    sycl::buffer<char> buffer(source.data(), large);
    char first = 0;
    launch(queue, gated_block);
    queue.memcpy(device, source.data(), large);
    queue.fill(pinned, std::array{'x', 'y', 'z'}, 1);
    queue.memcpy(pinned + 3, pinned, 3);
    queue.memcpy(device + 1, pinned, 6);
    const sycl::event last = queue.memcpy(result.data(), device, large);
    queue.fill(sycl::accessor(buffer, sycl::range<1>(1)), 'b');
    queue.submit([&](sycl::handler& group) {
      group.host_task([&, values = sycl::accessor(buffer, group, sycl::read_only_host_task)] { first = values[0]; });
    });
    EXPECT_FALSE(is_complete(last));
    open_gate();
    queue.wait_and_throw();
    EXPECT_EQ(std::string(result.data(), 9), "axyzxyzaa");
    EXPECT_EQ(first, 'b');
    sycl::free(device, queue);
    sycl::free(pinned, queue);
  });
}

TEST(CudaStreams, AUsersWorkDoesNotOvertakeACopyOfOrdinaryMemory) {
  expect_clean_exit([] {
    const sycl::queue queue = in_order();
    const sycl::queue other = in_order();
    char* device = sycl::malloc_device<char>(large, queue);
    char* seen = sycl::malloc_host<char>(200, queue);
    std::vector<std::vector<char>> sources;
    CUstream_st* stream = nullptr;
    for (int round = 0; round < 200; ++round) {
      const char* source = sources.emplace_back(large / 8, static_cast<char>(round)).data();
      if (round % 2 == 0) queue.memcpy(device, source, large / 8);
      if (round % 2 != 0)
        queue.ext_oneapi_submit_barrier({other.memcpy(device, source, large / 8, queue.ext_oneapi_submit_barrier())});
      if (stream == nullptr) stream = sycl::get_native<cuda>(queue);
      cuMemcpyAsync(seen + round, device, 1, stream);
    }
    queue.wait_and_throw();
    std::vector<char> expected(200);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(std::vector<char>(seen, seen + 200), expected);
    sycl::free(device, queue);
    sycl::free(seen, queue);
  });
}

TEST(CudaStreams, TextAppearsHoweverTheKernelsEndIsSeen) {
  expect_clean_exit([] {
    int expected = 0;
    for (const bool is_shared : {false, true}) {
      const sycl::queue queue = in_order();
      if (is_shared) sycl::get_native<cuda>(queue);
      for (const sycl::event polled = launch(queue, printing_block); !is_complete(polled);) std::this_thread::yield();
      EXPECT_EQ(controls.texts_shown, ++expected);
      launch(queue, printing_block);
      std::atomic<int> shown = 0;
      run_on_host(queue, [&] { shown = controls.texts_shown.load(); });
      while (shown == 0) std::this_thread::yield();
      EXPECT_EQ(shown, ++expected);
    }
  });
}

// The driver's free waits for the gated kernel. On the thread that watches the device it would stop all else.
TEST(CudaStreams, AFreeThatHasToWaitHoldsNothingElseUp) {
  expect_clean_exit([] {
    constexpr std::size_t too_large_to_keep = 256 << 20;
    const sycl::queue slow(sycl::context(sycl::device()), sycl::device{});
    const sycl::queue queue = in_order();
    void* at_once = sycl::malloc_device(too_large_to_keep, queue);
    void* deferred = sycl::malloc_device(too_large_to_keep, queue);
    launch(slow, gated_block);
    sycl::free(at_once, queue);
    launch(queue);
    sycl::free(deferred, queue);
    for (int round = 0; round < 3; ++round) {
      std::atomic<bool> has_run = false;
      launch(queue);
      run_on_host(queue, [&] { has_run = true; });
      while (!has_run) std::this_thread::yield();
    }
    EXPECT_EQ(controls.device_frees, 0);
    open_gate();
    while (controls.device_frees != 2) std::this_thread::yield();
  });
}

TEST(CudaGraphs, ARecordedQueueReplaysAsTheDriversGraph) {
  expect_clean_exit([] {
    const sycl::queue queue = in_order();
    sycl::ext::oneapi::experimental::command_graph graph(queue);
    graph.begin_recording(queue);
    for (int index = 0; index < 5; ++index) launch(queue);
    graph.end_recording();
    const auto executable = graph.finalize();
    for (int round = 0; round < 100; ++round) queue.ext_oneapi_graph(executable);
    queue.wait_and_throw();
    EXPECT_EQ(controls.launches_run, 500);
  });
}

// Launches with blocks of 1 to 5 in turn, until a few graphs have gone or there have been `most`. Returns their
// threads.
int repeat_launches(const sycl::queue& queue, int most = INT_MAX) {
  int threads = 0;
  for (int index = 0, before = controls.graphs_launched; index < most && controls.graphs_launched < before + 3;
       ++index) {
    launch(queue, 1 + index % 5);
    threads += 1 + index % 5;
  }
  return threads;
}

void set_window(const char* microseconds) { setenv("SHEAF_LAUNCH_WINDOW_US", microseconds, 1); }

TEST(CudaChains, RunEachLaunchWithItsOwnShapeAndAreReleasedAtExit) {
  expect_clean_exit([] {
    set_window("5000");
    static const sycl::queue queue = in_order();
    int threads = 0;
    for (int round = 0; round < 2; ++round) {
      threads += repeat_launches(queue);
      threads += repeat_launches(queue, 7);  // The start of a chain.
      queue.wait();
    }
    EXPECT_EQ(controls.threads_run, threads);
    repeat_launches(queue);
    launch(queue);
  });
}

TEST(CudaChains, GiveEachCopyItsOwnAddresses) {
  expect_clean_exit([] {
    set_window("5000");
    const sycl::queue queue = in_order();
    constexpr int most = 1 << 20;
    int* cells = sycl::malloc_device<int>(most + 1, queue);
    int value = 7, count = 0;
    queue.copy(&value, cells, 1).wait();
    for (; count < most && controls.graphs_launched < 3; ++count) {
      launch(queue);
      queue.copy(cells + count, cells + count + 1, 1);
    }
    value = 0;
    queue.copy(cells + count, &value, 1).wait();
    EXPECT_LT(count, most);
    EXPECT_EQ(value, 7);
    sycl::free(cells, queue);
  });
}

TEST(CudaChains, ReportAFaultOnce) {
  expect_clean_exit([] {
    set_window("5000");
    std::size_t errors = 0;
    const sycl::queue queue([&](const sycl::exception_list& list) { errors += list.size(); },
                            sycl::property::queue::in_order{});
    repeat_launches(queue);
    launch(queue, faulting_block);
    repeat_launches(queue, 11);
    queue.wait_and_throw();
    EXPECT_EQ(errors, 1U);
  });
}

TEST(CudaChains, AreNotUsedOnAStreamThatTheUserHasTaken) {
  expect_clean_exit([] {
    set_window("5000");
    const sycl::queue queue = in_order();
    repeat_launches(queue);
    sycl::get_native<cuda>(queue);
    controls.graphs_launched = 0;
    repeat_launches(queue, 2000);
    EXPECT_EQ(controls.graphs_launched, 0);
  });
}

TEST(CudaChains, AreTurnedOffByAWindowOfZero) {
  expect_clean_exit([] {
    set_window("0");
    repeat_launches(in_order(), 2000);
    EXPECT_EQ(controls.graphs_launched, 0);
  });
}

TEST(CudaChains, WarnOfAWindowThatIsNoNumber) {
  const auto program = [] {
    set_window("soon");
    launch(in_order());
  };
  expect_clean_exit(program, "SHEAF_LAUNCH_WINDOW_US=soon is ignored");
}

}  // namespace
}  // namespace mock
