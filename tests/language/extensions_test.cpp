// oneAPI's extensions that programs rely on, and the CUDA objects behind a queue.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include <sycl/ext/oneapi/experimental/group_load_store.hpp>
#include <sycl/sycl.hpp>

namespace {

namespace oneapi = sycl::ext::oneapi::experimental;
constexpr auto cuda = sycl::backend::ext_oneapi_cuda;

// What `kernel(item, out)` leaves in `count` zeroes, run by one group of 64.
template <class Kernel>
std::vector<int> run_group(std::size_t count, const Kernel& kernel) {
  sycl::queue queue(sycl::property::queue::in_order{});
  int* out = sycl::malloc_device<int>(count, queue);
  std::vector<int> result(count);
  queue.fill(out, 0, count);
  queue.parallel_for(sycl::nd_range<1>{64, 64}, [=](sycl::nd_item<1> item) { kernel(item, out); });
  queue.copy(out, result.data(), count).wait_and_throw();
  sycl::free(out, queue);
  return result;
}

TEST(NonUniformGroups, CollectivesSeeOnlyTheirMembers) {
  const auto got = run_group(65, [](sycl::nd_item<1> item, int* out) {
    const auto i = static_cast<int>(item.get_global_id(0));
    const auto alike = oneapi::get_ballot_group(item.get_sub_group(), i % 3 == 0);
    out[i] = 100 * sycl::reduce_over_group(alike, 1, sycl::plus<>()) +
             sycl::exclusive_scan_over_group(alike, 1, sycl::plus<>());
    if (i % 4 != 1) return;
    const auto together = oneapi::this_kernel::get_opportunistic_group();
    const int sum = sycl::reduce_over_group(together, i, sycl::plus<>());
    if (together.leader())
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>{out[64]} += sum;
  });
  EXPECT_EQ(got[9], 1103);
  EXPECT_EQ(got[35], 2102);
  EXPECT_EQ(got[64], 496);
}

TEST(GroupLoadStore, StripedAndBlockedTranspose) {
  const auto got = run_group(128, [](sycl::nd_item<1> item, int* out) {
    const auto i = static_cast<int>(item.get_global_id(0));
    oneapi::group_store(item.get_group(), sycl::int2{i, 64 + i}, out);
    int own[2];
    oneapi::group_load(item.get_group(), out, sycl::span{own}, oneapi::properties{oneapi::data_placement_striped});
    oneapi::group_store(item.get_group(), own[1], out);
  });
  EXPECT_EQ(std::vector<int>(got.begin(), got.begin() + 4), (std::vector<int>{32, 96, 33, 97}));
}

oneapi::device_global<const float[2]> weights{0.5, 3};

TEST(DeviceGlobal, TakesAListThatNarrows) {
  const auto got = run_group(64, [](sycl::nd_item<1> item, int* out) {
    out[item.get_global_id(0)] = static_cast<int>(10 * (weights[0] + weights[1]));
  });
  EXPECT_EQ(got[63], 35);
}

TEST(QueueBarrier, OrdersAnOutOfOrderQueue) {
  sycl::queue queue;
  std::atomic<bool> released{false};
  int first = 0;
  int second = 0;
  const sycl::event written = queue.submit([&](sycl::handler& h) {
    h.host_task([&] {
      while (!released) std::this_thread::yield();
      first = 7;
    });
  });
  const sycl::event barrier = queue.ext_oneapi_submit_barrier();
  const sycl::event copied = queue.submit([&](sycl::handler& h) { h.host_task([&] { second = first; }); });
  EXPECT_EQ(copied.get_info<sycl::info::event::command_execution_status>(),
            sycl::info::event_command_status::submitted);
  EXPECT_EQ(barrier.get_wait_list(), std::vector{written});
  EXPECT_NE(sycl::event(), sycl::event());
  released = true;
  queue.wait_and_throw();
  EXPECT_EQ(second, 7);
}

TEST(Interop, TheCpuGivesPointersAndRefusesCuda) {
  sycl::queue queue(sycl::cpu_selector_v);
  sycl::buffer<int> buffer(4);
  queue.submit([&](sycl::handler& h) {
    const sycl::accessor data(buffer, h);
    h.host_task([=](sycl::interop_handle native) { native.get_native_mem<sycl::backend::ext_sheaf_cpu>(data)[2] = 5; });
  });
  EXPECT_EQ(sycl::host_accessor(buffer)[2], 5);
  try {
    sycl::get_native<cuda>(queue);
    ADD_FAILURE();
  } catch (const sycl::exception& error) {
    EXPECT_EQ(error.code(), sycl::errc::backend_mismatch);
  }
}

template <class... Arguments>
void call_cuda(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  ASSERT_EQ(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...), 0) << name;
}

TEST(Interop, CudaWorkKeepsItsPlaceInTheQueue) {
  const sycl::device device;
  if (device.get_backend() != cuda) GTEST_SKIP() << "the default device is not an NVIDIA GPU";
  EXPECT_EQ(sycl::make_device<cuda>(sycl::get_native<cuda>(device)), device);
  const sycl::context context(device);
  ASSERT_EQ(sycl::get_native<cuda>(context).size(), 1U);
  CUstream_st* stream = nullptr;
  call_cuda("cuStreamCreate", &stream, 1U);
  constexpr std::size_t count = 1 << 22;
  {
    sycl::queue queue = sycl::make_queue<cuda>(stream, context);
    EXPECT_EQ(sycl::get_native<cuda>(queue), stream);
    int* data = sycl::malloc_device<int>(count, queue);
    int* last = sycl::malloc_host<int>(1, queue);
    call_cuda("cuMemsetD32Async", data, 20U, count, stream);
    queue.parallel_for(count, [=](std::size_t i) { data[i] += 1; });
    call_cuda("cuMemcpyAsync", last, data + count - 1, sizeof(int), stream);
    queue.wait_and_throw();
    EXPECT_EQ(*last, 21);
    sycl::free(data, queue);
    sycl::free(last, queue);
  }
  call_cuda("cuStreamDestroy_v2", stream);

  sycl::buffer<int> buffer(count);
  sycl::queue(context, device).submit([&](sycl::handler& h) {
    const sycl::accessor data(buffer, h, sycl::write_only);
    h.host_task([=](sycl::interop_handle native) {
      call_cuda("cuMemsetD32Async", native.get_native_mem<cuda>(data), 9U, count, native.get_native_queue<cuda>());
    });
  });
  EXPECT_EQ(sycl::host_accessor(buffer)[count - 1], 9);
}

}  // namespace
