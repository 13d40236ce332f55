// Immediate lists, each of which is an in-order OpenCL queue, and counter-based events.
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <span>
#include <thread>

#include "level_zero/driver/driver.hpp"

namespace test_driver {
namespace {

bool has_ended(const SharedEvent& event) {
  const auto status = opencl::ask<cl_int>(opencl::driver.event_info, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  require(status >= 0, "OpenCL failed a command");
  return status == CL_COMPLETE;
}

void forget_ended(ze_command_list_handle_t list) {
  while (!list->commands.empty() && has_ended(list->commands.front().end)) list->commands.pop_front();
}

// What each call that appends a command ends with.
struct Ordering {
  ze_event_handle_t signalled;
  std::uint32_t count;
  ze_event_handle_t* awaited;
};

// `enqueue(command, event)` gives OpenCL the command, and notes what that uses.
template <class Enqueue>
ze_result_t append(ze_command_list_handle_t list, Ordering ordering, Enqueue enqueue) {
  require(!list->is_in_call.exchange(true), "a list was used by two threads at once");
  const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> leave(&list->is_in_call,
                                                                               [](auto* flag) { *flag = false; });
  if (state().is_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  const std::lock_guard lock(state().mutex);
  forget_ended(list);
  for (ze_event_handle_t event : std::span(ordering.awaited, ordering.count)) {
    require(event->pool->context == list->context, "a list waits for an event of another context");
    if (cl_event latest = event->latest.get()) opencl::driver.marker(list->queue, 1, &latest, nullptr);
  }
  Command& command = list->commands.emplace_back();
  cl_event end = nullptr;
  if (const cl_int result = enqueue(command, &end); result != CL_SUCCESS) {
    fail("OpenCL refused a command: error " + std::to_string(result));
  }
  command.end = {end, opencl::driver.event_release};
  if (ordering.signalled != nullptr) ordering.signalled->latest = command.end;
  opencl::driver.flush(list->queue);
  return ZE_RESULT_SUCCESS;
}

// Runs `action`, which is trivially copyable, in the list's order.
template <class Action>
ze_result_t append_action(ze_command_list_handle_t list, Ordering ordering,
                          std::initializer_list<const void*> addresses, Action action) {
  static const auto enqueue_native = reinterpret_cast<decltype(&clEnqueueNativeKernel)>(
      dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueNativeKernel"));
  return append(list, ordering, [&](Command& command, cl_event* end) {
    for (const void* address : addresses) use_memory(command, list->context, address);
    const auto run = [](void* copy) { (*static_cast<Action*>(copy))(); };
    return enqueue_native(list->queue, run, &action, sizeof action, 0, nullptr, nullptr, 0, nullptr, end);
  });
}

ze_result_t append_barrier(ze_command_list_handle_t list, ze_event_handle_t signalled, std::uint32_t count,
                           ze_event_handle_t* awaited) {
  return append(list, {signalled, count, awaited},
                [&](Command&, cl_event* end) { return opencl::driver.marker(list->queue, 0, nullptr, end); });
}

ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t* groups,
                          auto... ordering) {
  return append(list, {ordering...}, [&](Command& command, cl_event* end) {
    constexpr std::uint32_t all_memory = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                         ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
    require(kernel->indirect_access == all_memory, "a kernel was launched without the flags for indirect access");
    require(kernel->arguments[0].setter == std::this_thread::get_id(), "another thread has set the kernel's arguments");
    command.uses.push_back(kernel);
    for (const auto& [index, argument] : kernel->arguments) {
      for (const void* word : argument.words) use_memory(command, list->context, word);
    }
    const std::size_t* local = kernel->group_size.data();
    const std::size_t global[] = {groups->groupCountX * local[0], groups->groupCountY * local[1],
                                  groups->groupCountZ * local[2]};
    return opencl::driver.launch(list->queue, kernel->kernel, 3, nullptr, global, local, 0, nullptr, end);
  });
}

ze_result_t append_copy(ze_command_list_handle_t list, void* to, const void* from, std::size_t bytes,
                        auto... ordering) {
  require(bytes != 0, "a copy has no bytes");
  return append_action(list, {ordering...}, {to, from}, [=] { std::memcpy(to, from, bytes); });
}

ze_result_t append_rows(ze_command_list_handle_t list, void* to, const ze_copy_region_t* to_region,
                        std::uint32_t to_pitch, std::uint32_t /*to_slice*/, const void* from,
                        const ze_copy_region_t* from_region, std::uint32_t from_pitch, std::uint32_t /*from_slice*/,
                        auto... ordering) {
  const ze_copy_region_t plain{0, 0, 0, to_region->width, to_region->height, 0};
  for (const ze_copy_region_t* region : {to_region, from_region}) {
    require(std::memcmp(region, &plain, sizeof plain) == 0, "regions differ, or have an origin or a depth");
  }
  return append_action(list, {ordering...}, {to, from}, [=] {
    for (std::size_t row = 0; row < plain.height; ++row) {
      std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                  plain.width);
    }
  });
}

ze_result_t append_fill(ze_command_list_handle_t list, void* to, const void* pattern, std::size_t period,
                        std::size_t bytes, auto... ordering) {
  require(std::has_single_bit(period) && period <= widest_pattern, "a fill's pattern is too wide, or no power of two");
  std::array<char, widest_pattern> own{};
  std::memcpy(own.data(), pattern, period);
  return append_action(list, {ordering...}, {to}, [=] {
    for (std::size_t i = 0; i < bytes; ++i) static_cast<char*>(to)[i] = own[i & (period - 1)];
  });
}

ze_result_t append_time(ze_command_list_handle_t list, std::uint64_t* ticks, auto... ordering) {
  return append_action(list, {ordering...}, {ticks}, [=] { *ticks = read_ticks(); });
}

ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                        const ze_command_queue_desc_t* description, ze_command_list_handle_t* list) {
  constexpr std::uint32_t in_order = 2;
  require(device == &context->driver->device, "a list's device is not of its context");
  require(description->ordinal == 1, "a list is in a group that cannot run kernels");
  require(description->flags == in_order && description->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
          "a list is not asynchronous and in order");
  if (state().is_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  const std::lock_guard lock(state().mutex);
  *list = new _ze_command_list_handle_t{context,
                                        opencl::driver.queue_create(state().context, state().device, nullptr, nullptr)};
  state().lists.insert(*list);
  ++context->children;
  return ZE_RESULT_SUCCESS;
}

ze_result_t destroy_list(ze_command_list_handle_t list) {
  const std::lock_guard lock(state().mutex);
  if (state().is_lost) opencl::driver.finish(list->queue);
  forget_ended(list);
  require(list->commands.empty(), "a list was destroyed under running work");
  opencl::driver.queue_release(list->queue);
  state().lists.erase(list);
  --list->context->children;
  delete list;
  return ZE_RESULT_SUCCESS;
}

ze_result_t wait_for_event(ze_event_handle_t event, std::uint64_t timeout) {
  require(event->has_host_scope, "the host waits for an event without host scope");
  if (state().is_lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  std::unique_lock lock(state().mutex);
  const SharedEvent latest = event->latest;
  lock.unlock();
  // OpenCL's own wait lends it this thread, which may then be given a later kernel that waits for the caller.
  while (latest && timeout != 0 && !has_ended(latest)) std::this_thread::sleep_for(std::chrono::microseconds(20));
  return !latest || has_ended(latest) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

}  // namespace

void require_unused(const void* object, const char* rule) {
  for (ze_command_list_handle_t list : state().lists) {
    // A lost GPU has stopped, but OpenCL has not.
    if (state().is_lost) opencl::driver.finish(list->queue);
    forget_ended(list);
    for (const Command& command : list->commands) {
      require(std::ranges::count(command.uses, object) == 0 || has_ended(command.end), rule);
    }
  }
}

void fill_table(ze_command_list_dditable_t& table) {
  table.pfnCreateImmediate = create_list;
  table.pfnDestroy = destroy_list;
  table.pfnAppendBarrier = append_barrier;
  table.pfnAppendLaunchKernel = append_launch;
  table.pfnAppendMemoryCopy = append_copy;
  table.pfnAppendMemoryCopyRegion = append_rows;
  table.pfnAppendMemoryFill = append_fill;
  table.pfnAppendWriteGlobalTimestamp = append_time;
  table.pfnAppendWaitOnEvents = [](ze_command_list_handle_t list, std::uint32_t count, ze_event_handle_t* awaited) {
    return append_barrier(list, nullptr, count, awaited);
  };
}

void fill_table(ze_event_pool_dditable_t& table) {
  table.pfnCreate = [](ze_context_handle_t context, const ze_event_pool_desc_t* description, std::uint32_t,
                       ze_device_handle_t*, ze_event_pool_handle_t* pool) {
    constexpr std::uint32_t counter_based_type = 0x20014;
    const std::uint32_t* flags = find_extension(description->pNext, counter_based_type);
    require(flags != nullptr && *flags == 1, "a pool's events are not counter-based ones for immediate lists");
    require((description->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0, "a pool is not visible to the host");
    const std::lock_guard lock(state().mutex);
    *pool = new _ze_event_pool_handle_t{context, std::vector<bool>(description->count)};
    ++context->children;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_event_pool_handle_t pool) {
    const std::lock_guard lock(state().mutex);
    require(std::ranges::count(pool->is_taken, true) == 0, "a pool was destroyed before its events");
    --pool->context->children;
    delete pool;
    return ZE_RESULT_SUCCESS;
  };
}

void fill_table(ze_event_dditable_t& table) {
  table.pfnCreate = [](ze_event_pool_handle_t pool, const ze_event_desc_t* description, ze_event_handle_t* event) {
    const std::lock_guard lock(state().mutex);
    const std::uint32_t index = description->index;
    require(index < pool->is_taken.size() && !pool->is_taken[index], "an event's place in its pool is not free");
    pool->is_taken[index] = true;
    *event = new _ze_event_handle_t{pool, index, (description->signal & ZE_EVENT_SCOPE_FLAG_HOST) != 0};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_event_handle_t event) {
    const std::lock_guard lock(state().mutex);
    event->pool->is_taken[event->index] = false;
    delete event;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnHostSynchronize = wait_for_event;
  table.pfnQueryStatus = [](ze_event_handle_t event) { return wait_for_event(event, 0); };
}

}  // namespace test_driver
