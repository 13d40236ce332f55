// SYCL's command_graph, which shares HIP's graph core, and queues and streams that wrap each other.
#include <sheaf/hip_interop.hpp>
#include <sycl/sycl.hpp>

#include "api_fixture.hpp"

namespace {

namespace graphs = sycl::ext::oneapi::experimental;

#define REFUSED(...) EXPECT_EQ(code_of([&] { __VA_ARGS__; }), sycl::errc::invalid)

template <class Action>
std::error_code code_of(Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return error.code();
  }
  return {};
}

using CommandGraph = ApiTest;

struct Push {
  void operator()() const { *cell = *cell * 10 + digit; }
  void operator()(sycl::handler& group) const { group.single_task(*this); }

  int* cell;
  int digit;
};

TEST_F(CommandGraph, RecordingFollowsEventsToOtherQueues) {
  sycl::queue first{sycl::property::queue::in_order{}};
  sycl::queue second{sycl::property::queue::enable_profiling{}};
  graphs::command_graph graph(first);
  graph.begin_recording(first);
  first.submit(Push{cells, 1});
  const sycl::event recorded = first.submit(Push{cells, 2});
  second.single_task(recorded, Push{cells, 3});
  second.ext_oneapi_submit_barrier();
  second.submit(Push{cells, 4});
  EXPECT_EQ(second.ext_oneapi_get_graph(), graph);
  REFUSED(second.wait());
  REFUSED(recorded.wait());
  REFUSED(graph.begin_recording(first));
  REFUSED(graph.add());
  graph.end_recording();
  EXPECT_EQ(graphs::node::get_node_from_event(recorded).get_predecessors(), graph.get_root_nodes());
  EXPECT_EQ(read(1), Ints{0});

  const auto executable = graph.finalize();
  first.ext_oneapi_graph(executable);
  const sycl::event run = second.ext_oneapi_graph(executable);
  EXPECT_LT(run.get_profiling_info<sycl::info::event_profiling::command_start>(),
            run.get_profiling_info<sycl::info::event_profiling::command_end>());
  EXPECT_EQ(read(1), Ints{12341234});
}

TEST_F(CommandGraph, DroppingTheGraphEndsRecording) {
  sycl::queue queue;
  graphs::command_graph(queue).begin_recording(queue);
  EXPECT_EQ(queue.ext_oneapi_get_state(), graphs::queue_state::executing);
  queue.submit(Push{cells, 1}).wait();
  EXPECT_EQ(read(1), Ints{1});
}

TEST_F(CommandGraph, ExplicitNodesSubgraphsAndUpdates) {
  sycl::queue queue;
  const auto pair = [&](int digit) {
    graphs::command_graph graph(queue);
    const graphs::node later = graph.add(Push{cells, digit + 1});
    const graphs::node earlier = graph.add(Push{cells, digit});
    graph.make_edge(earlier, later);
    REFUSED(graph.make_edge(later, earlier));
    return graph;
  };
  auto inner = pair(1).finalize(graphs::property::graph::updatable{});
  graphs::command_graph outer(queue);
  const graphs::node nested = outer.add([&](sycl::handler& group) { group.ext_oneapi_graph(inner); });
  outer.add(Push{cells, 3}, graphs::property::node::depends_on(nested));
  EXPECT_EQ(nested.get_type(), graphs::node_type::subgraph);
  REFUSED(inner.update(outer));
  REFUSED(outer.finalize().update(outer));
  REFUSED(sycl::queue(sycl::context(queue.get_device()), queue.get_device()).ext_oneapi_graph(inner));
  inner.update(pair(4));
  queue.ext_oneapi_graph(inner, queue.ext_oneapi_graph(outer.finalize())).wait();
  EXPECT_EQ(read(1), Ints{12345});
}

TEST_F(CommandGraph, BuffersOrderNodesAndRuns) {
  sycl::queue queue;
  int value = 0;
  {
    sycl::buffer buffer(&value, sycl::range(1));
    const auto push = [&](int digit) {
      return [&buffer, digit](sycl::handler& group) {
        group.single_task([cell = sycl::accessor(buffer, group), digit] { cell[0] = cell[0] * 10 + digit; });
      };
    };
    REFUSED(graphs::command_graph(queue).add(push(9)));
    graphs::command_graph graph(queue, graphs::property::graph::assume_buffer_outlives_graph{});
    const graphs::node first = graph.add(push(2));
    EXPECT_EQ(graph.add(push(3)).get_predecessors(), std::vector{first});
    REFUSED(buffer.get_host_access());
    queue.submit(push(1));
    graphs::execute_graph(queue, graph.finalize());
    queue.submit(push(4));
  }
  EXPECT_EQ(value, 1234);
}

TEST_F(CommandGraph, ClosuresLastUntilTheLastRunHasEnded) {
  const sycl::queue queue = sheaf::make_sycl_queue(other);
  auto witness = std::make_shared<int>(0);
  const std::weak_ptr<int> watched = witness;
  int seen = 0;
  close_gate(other);
  {
    graphs::command_graph graph(queue);
    graph.add([&](sycl::handler& group) { group.host_task([&seen, kept = std::move(witness)] { seen = ++*kept; }); });
    queue.ext_oneapi_graph(graph.finalize());
  }
  EXPECT_FALSE(watched.expired());
  open_gate();
  sheaf::live_objects();
  EXPECT_EQ(seen, 1);
  EXPECT_TRUE(watched.expired());
}

TEST_F(CommandGraph, ACaptureLeavesAQueuesRecordingAlone) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  hipStream_t wrapper = sheaf::make_hip_stream(queue);
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.submit(Push{cells, 1});
  FAILS(IllegalState, hipStreamBeginCapture(wrapper, hipStreamCaptureModeRelaxed));
  queue.submit(Push{cells, 2});
  graph.end_recording();

  hipGraph_t captured = nullptr;
  OK(hipStreamBeginCapture(wrapper, hipStreamCaptureModeRelaxed));
  REFUSED(graph.begin_recording(queue));
  OK(hipStreamEndCapture(wrapper, &captured));
  queue.ext_oneapi_graph(graph.finalize()).wait();
  EXPECT_EQ(read(1), Ints{12});
  OK(hipGraphDestroy(captured));
  OK(hipStreamDestroy(wrapper));
}

TEST_F(CommandGraph, QueueAndStreamShareOrderAndPointers) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  hipStream_t wrapper = sheaf::make_hip_stream(queue);
  int* cell = sycl::malloc_device<int>(1, queue);
  close_gate(wrapper);
  OK(hipMemsetD32Async(cell, 1, 1, wrapper));
  queue.submit(Push{cell, 2});
  OK(hipMemcpyAsync(cells, cell, sizeof(int), hipMemcpyDeviceToDevice, wrapper));
  open_gate();
  EXPECT_EQ(read(1), Ints{12});
  EXPECT_EQ(sheaf::make_sycl_queue(wrapper), queue);
  EXPECT_EQ(sycl::get_pointer_type(cells, queue.get_context()), sycl::usm::alloc::device);

  OK(hipStreamBeginCapture(wrapper, hipStreamCaptureModeRelaxed));
  REFUSED(queue.submit(Push{cell, 3}));
  OK(hipStreamDestroy(wrapper));
  queue.wait();
  REFUSED(sheaf::make_sycl_queue(wrapper));
  REFUSED(sheaf::make_hip_stream(sycl::queue()));
  OK(hipFree(cell));
}

}  // namespace
