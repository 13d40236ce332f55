// Placeholder accessors work wherever a command holds them, or the command is refused.
#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <thread>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "support/fixtures.hpp"

namespace sheaf::testing {
namespace {

using Ints = std::vector<int>;
using ForHostTask = sycl::accessor<int, 1, sycl::access_mode::read_write, sycl::target::host_task>;
using ForKernel = sycl::accessor<int>;

class Placeholders : public OnDevice {
 protected:
  // Leaves the only current copy on the device.
  static void fill(const sycl::queue& queue, sycl::buffer<int>& buffer, int value) {
    queue.fill(sycl::accessor(buffer, sycl::write_only, sycl::no_init), value);
  }

  template <class Accessor, class Task>
  static void submit_task(const sycl::queue& queue, const Accessor& required, Task task) {
    queue.submit([&](sycl::handler& group) {
      group.require(required);
      group.host_task(task);
    });
  }

  template <class Accessor>
  void check_every_holder() {
    const sycl::queue queue = out_of_order();
    sycl::buffer<int> whole(6);
    sycl::buffer<int> part(whole, sycl::id<1>(1), sycl::range<1>(5));
    const Accessor tail(part, sycl::range<1>(4), sycl::id<1>(1));
    fill(queue, whole, 1);
    submit_task(queue, tail, [all = std::vector{tail}] { all[0][0] += 10; });
    submit_task(queue, tail, [shared = std::make_shared<Accessor>(tail)] { shared->begin()[1] += 20; });
    submit_task(queue, tail, std::function<void()>([tail] { tail[2] += 30; }));
    submit_task(queue, tail, [&tail] { std::thread([&] { tail[3] += 40; }).join(); });
    queue.submit([&](sycl::handler& group) {
      group.parallel_for(6, [all = sycl::accessor(whole, group)](sycl::id<1> index) { all[index] *= 2; });
    });
    EXPECT_EQ(contents(whole), (Ints{2, 2, 22, 42, 62, 82}));
  }
};
SHEAF_ON_ALL_BACKENDS(Placeholders);

TEST_P(Placeholders, AHostTaskMayHoldThemAnywhere) {
  check_every_holder<ForHostTask>();
  check_every_holder<ForKernel>();
}

TEST_P(Placeholders, OnTheHeapTheyWorkInEveryRunOfAGraph) {
  namespace graphs = sycl::ext::oneapi::experimental;
  const sycl::queue queue = in_order();
  Ints values{1, 2};
  {
    sycl::buffer<int> buffer(values);
    const std::vector all{ForHostTask(buffer)};
    graphs::command_graph graph(queue, graphs::property::graph::assume_buffer_outlives_graph{});
    graph.begin_recording(queue);
    submit_task(queue, all[0], [all] { all[0][1] *= 3; });
    graph.end_recording();
    const auto executable = graph.finalize();
    queue.ext_oneapi_graph(executable);
    queue.ext_oneapi_graph(executable).wait();
  }
  EXPECT_EQ(values, (Ints{1, 18}));
}

template <sycl::backend Backend>
void check_native_memory(const sycl::queue& queue) {
  sycl::buffer<int> required(4);
  sycl::buffer<int> other(4);
  const std::vector all{ForKernel(required, sycl::range<1>(1), sycl::id<1>(2)), ForKernel(other)};
  queue.submit([&](sycl::handler& group) {
    group.require(all[0]);
    group.host_task([&all, captured = all[0]](const sycl::interop_handle& native) {
      EXPECT_EQ(native.get_native_mem<Backend>(all[0]), native.get_native_mem<Backend>(captured));
      EXPECT_EQ(error_of([&] { native.get_native_mem<Backend>(all[1]); }), sycl::errc::invalid);
    });
  });
  queue.wait_and_throw();
}

TEST_P(Placeholders, OnTheHeapTheyGiveTheirNativeMemory) {
  if (GetParam() == "cpu") return check_native_memory<sycl::backend::ext_sheaf_cpu>(in_order());
  if (GetParam() == "cuda") return check_native_memory<sycl::backend::ext_oneapi_cuda>(in_order());
  if (GetParam() == "level_zero") return check_native_memory<sycl::backend::ext_oneapi_level_zero>(in_order());
  GTEST_SKIP() << "this back end does not give its memory out";
}

TEST_P(Placeholders, OneThatAHostTaskDidNotRequireIsAnError) {
  std::vector<std::string> errors;
  const sycl::queue queue(device(), collect_into(errors));
  sycl::buffer<int> first(1);
  sycl::buffer<int> second(1);
  const std::vector all{ForHostTask(first), ForHostTask(second)};
  submit_task(queue, all[0], [all] { all[1][0] = 1; });
  submit_task(queue, all[0], [captured = all[1]] { captured[0] = 1; });
  queue.wait_and_throw();
  EXPECT_THAT(errors,
              ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(::testing::HasSubstr("handler::require"))));
  EXPECT_EQ(error_of([&] { all[0][0] = 1; }), sycl::errc::kernel_argument);
}

TEST_P(Placeholders, OneWhoseBufferHasMovedMustBeCapturedByValue) {
  const sycl::queue queue = in_order();
  Ints values{1};
  sycl::buffer<int> buffer(values);
  const ForKernel early(buffer);
  buffer.set_write_back(false);
  const ForKernel late(buffer);
  EXPECT_EQ(error_of([&] { submit_task(queue, early, [&early] { early[0] = 0; }); }), sycl::errc::kernel_argument);
  submit_task(queue, early, [early] { early[0] += 10; });
  submit_task(queue, late, [&late] { late[0] += 100; });
  EXPECT_EQ(contents(buffer), Ints{111});
  EXPECT_EQ(values, Ints{1});
}

TEST_P(Placeholders, AKernelMayHoldThemOnTheHeapOnlyWhereItUsesHostMemory) {
  const sycl::queue queue = in_order();
  sycl::buffer<int> buffer(64);
  fill(queue, buffer, 1);
  const std::vector all{ForKernel(buffer)};
  const sycl::errc error = error_of([&] {
    queue.submit([&](sycl::handler& group) {
      group.require(all[0]);
      group.parallel_for(64, [all](sycl::id<1> index) { all[0][index] += 1; });
    });
  });
  const bool uses_host_memory = device().has(sycl::aspect::usm_system_allocations);
  EXPECT_EQ(error, uses_host_memory ? sycl::errc::success : sycl::errc::kernel_argument);
  EXPECT_EQ(contents(buffer), Ints(64, uses_host_memory ? 2 : 1));
}

}  // namespace
}  // namespace sheaf::testing
