// Every back end runs a graph as it would have run the commands that the graph was made of.
#include <array>
#include <random>

#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/reduction.hpp>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;

using Graphs = OnDevice;
SHEAF_ON_ALL_BACKENDS(Graphs);

// Appends a decimal digit to a cell, which so records the order of commands.
struct Append {
  void operator()() const { *cell = *cell * 10 + digit; }
  void operator()(sycl::handler& group) const { group.single_task(*this); }

  long* cell;
  int digit;
};

TEST_P(Graphs, EveryKindOfCommandIsRecordedAndRunsOnlyWhenLaunched) {
  constexpr std::size_t count = 64;
  const sycl::queue queue = in_order();
  int* on_device = sycl::malloc_device<int>(count, queue);
  const HostArray<int> on_host(queue, count);
  const HostArray<int> total(queue, 1);
  std::vector<int> seen;
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.fill(on_device, 3, count);
  queue.memset(on_device, 0, 2 * sizeof(int));
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> tile(count, group);
    group.parallel_for(sycl::nd_range<1>(count, count), [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = on_device[item.get_local_id(0)];
      sycl::group_barrier(item.get_group());
      on_device[item.get_local_id(0)] = tile[count - 1 - item.get_local_id(0)];
    });
  });
  queue.parallel_for(count, sycl::reduction(total.get(), sycl::plus<>()),
                     [=](sycl::id<1> index, auto& sum) { sum += on_device[index]; });
  queue.copy(on_device, on_host.get(), count);
  queue.submit([&](sycl::handler& group) { group.host_task([&] { seen.push_back(total[0]); }); });
  graph.end_recording();
  const auto executable = graph.finalize();
  queue.wait();
  EXPECT_EQ(total[0], 0);

  for (int run = 0; run < 3; ++run) queue.ext_oneapi_graph(executable);
  queue.wait();
  EXPECT_EQ(seen, (std::vector{186, 372, 558}));
  EXPECT_EQ((std::array{on_host[0], on_host[count - 3], on_host[count - 2]}), (std::array{3, 3, 0}));
  sycl::free(on_device, queue);
}

// Adds the values of the nodes that it depends on to its own, so it is right only if it runs after them.
struct Accumulate {
  void operator()() const {
    for (int earlier = 0; earlier < index; ++earlier) {
      if ((dependencies >> earlier & 1) != 0) values[index] += values[earlier];
    }
    ++values[index];
  }

  unsigned* values;
  int index;
  std::uint32_t dependencies;
};

TEST_P(Graphs, RandomGraphsOfKernelsAndHostTasksKeepEveryEdge) {
  constexpr int size = 32;
  const sycl::queue queue = out_of_order();
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const HostArray<unsigned> values(queue, size);
    std::vector<unsigned> expected(size);
    std::vector<Accumulate> model;
    std::vector<graphs::node> nodes;
    graphs::command_graph graph(queue);
    for (int index = 0; index < size; ++index) {
      std::uint32_t dependencies = (1U << index) - 1;
      for (int halving = 0; halving < 3; ++halving) dependencies &= random();
      const Accumulate step{values.get(), index, dependencies};
      nodes.push_back(graph.add([&](sycl::handler& group) {
        if (random() % 5 == 0) {
          group.host_task(step);
        } else {
          group.single_task(step);
        }
      }));
      for (int earlier = 0; earlier < index; ++earlier) {
        if ((dependencies >> earlier & 1) != 0) graph.make_edge(nodes[earlier], nodes[index]);
      }
      model.push_back({expected.data(), index, dependencies});
    }
    // Runs of one graph never overlap, even in a queue that has no order.
    const auto executable = graph.finalize();
    for (int run = 0; run < 2; ++run) {
      queue.ext_oneapi_graph(executable);
      for (const Accumulate& step : model) step();
    }
    queue.wait();
    EXPECT_EQ(values.values(), expected) << seed;
  }
}

TEST_P(Graphs, ARunWaitsForEventsAndOutlivesItsGraph) {
  const sycl::queue queue = out_of_order();
  const HostArray<long> cell(queue, 1);
  Gate gate(queue);
  sycl::event run;
  {
    graphs::command_graph graph(queue);
    graph.add(Append{cell.get(), 2});
    run = queue.ext_oneapi_graph(graph.finalize(), queue.single_task(gate.task, Append{cell.get(), 1}));
  }
  const sycl::event last = in_order().single_task(run, Append{cell.get(), 3});
  EXPECT_FALSE(is_complete(run));
  gate.open();
  last.wait();
  EXPECT_EQ(cell[0], 123);
}

TEST_P(Graphs, AnUpdateHoldsOnlyForLaterRunsAndNotForParents) {
  const sycl::queue queue = in_order();
  const HostArray<long> cell(queue, 1);
  const auto pair = [&](int digit) {
    graphs::command_graph graph(queue);
    graph.add(Append{cell.get(), digit + 1}, graphs::property::node::depends_on(graph.add(Append{cell.get(), digit})));
    return graph;
  };
  auto inner = pair(1).finalize(graphs::property::graph::updatable{});
  graphs::command_graph outer(queue);
  outer.add([&](sycl::handler& group) { group.ext_oneapi_graph(inner); });
  outer.add(Append{cell.get(), 9}, graphs::property::node::depends_on_all_leaves{});
  Gate gate(queue);
  queue.ext_oneapi_graph(inner);
  inner.update(pair(3));
  queue.ext_oneapi_graph(inner);
  queue.ext_oneapi_graph(outer.finalize());
  gate.open();
  queue.wait();
  EXPECT_EQ(cell[0], 1234129);
}

TEST_P(Graphs, BuffersMoveBetweenRunsAndOtherCommands) {
  const sycl::queue queue = out_of_order();
  int value = 1;
  {
    sycl::buffer buffer(&value, sycl::range<1>(1));
    const auto append = [&](int digit) {
      return [&buffer, digit](sycl::handler& group) {
        group.single_task([cell = sycl::accessor(buffer, group), digit] { cell[0] = cell[0] * 10 + digit; });
      };
    };
    graphs::command_graph graph(queue, graphs::property::graph::assume_buffer_outlives_graph{});
    graph.add(append(2));
    graph.add(append(3));
    const auto executable = graph.finalize();
    queue.ext_oneapi_graph(executable);
    queue.submit([&](sycl::handler& group) {
      group.host_task([cell = sycl::accessor(buffer, group, sycl::read_write_host_task)] { cell[0] = -cell[0]; });
    });
    queue.ext_oneapi_graph(executable);
  }
  EXPECT_EQ(value, -12277);
}

TEST_P(Graphs, AHostTasksErrorReachesTheQueueOfEachRun) {
  std::vector<std::string> errors;
  const sycl::queue queue(device(), collect_into(errors));
  graphs::command_graph graph(queue);
  graph.add([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("on purpose"); }); });
  const auto executable = graph.finalize();
  queue.ext_oneapi_graph(executable);
  queue.ext_oneapi_graph(executable);
  queue.wait_and_throw();
  EXPECT_EQ(errors, std::vector<std::string>(2, "on purpose"));
}

}  // namespace
}  // namespace sheaf::testing
