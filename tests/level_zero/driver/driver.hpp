// A Level Zero driver for tests, which the real loader opens. Its kernels run on an OpenCL CPU device.
//
// It aborts with "test driver: ..." where a GPU would go wrong. SHEAF_TEST_DRIVER lists how it differs from its usual
// self, which is one CPU device with everything:
//   gpu           It says that it is a GPU.
//   no_fp64       It has no `double`.
//   small_blocks  Its limit on an allocation is 1 MiB.
//   two_drivers   There are two drivers, each with a device.
//   old_driver    It has API 1.3.
//   old_gpu       Its device is a Tiger Lake.
//   no_indirect   It forgets a kernel's flags for indirect access.
//   no_residency  It forgets to make memory resident.
// It declares for itself what is newer than the maker's headers, so that it checks the back end's declarations.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "backends/opencl/driver.hpp"
#include "level_zero/driver/tables.hpp"

namespace test_driver {

namespace opencl = sheaf::detail::opencl;
using SharedEvent = std::shared_ptr<_cl_event>;

bool is_set(std::string_view setting);
[[noreturn]] void fail(const std::string& rule);
inline void require(bool holds, const char* rule) {
  if (!holds) fail(rule);
}

// The structure of this type in a chain of extensions, or null. What follows its header is 32 bits.
std::uint32_t* find_extension(const void* next, std::uint32_t type);

inline constexpr std::size_t widest_pattern = 16;
inline constexpr std::uint64_t ticks_per_second = 19'200'000;
inline constexpr std::uint32_t tick_bits = 32;
std::uint64_t read_ticks();
std::uint64_t allocation_limit();

struct Allocation {
  ze_context_handle_t context;
  std::size_t bytes;
  bool is_resident;
};

// A command that has not been seen to end.
struct Command {
  SharedEvent end;
  std::vector<const void*> uses;  // Allocations, and its kernel.
};

// Never destroyed: the process's last destructors may still call the driver.
struct State {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  std::atomic<bool> is_lost{false};
  std::atomic<int> builds{0};  // From SPIR-V.

  std::mutex mutex;  // For the rest, and for the members of all objects.
  std::map<const char*, Allocation, std::less<>> allocations;
  std::set<ze_command_list_handle_t> lists;
  int contexts = 0;
};
State& state();

// With the mutex held, as the next two are. Null if the address is not in an allocation.
const char* allocation_at(const void* address);
// Notes that a command of the context uses the address, which has to be within its reach if it is in an allocation.
void use_memory(Command& command, ze_context_handle_t context, const void* address);
// Fails by the rule if a command that has not ended uses the object.
void require_unused(const void* object, const char* rule);

}  // namespace test_driver

struct _ze_device_handle_t {};

struct _ze_driver_handle_t {
  _ze_device_handle_t device;
};

struct _ze_context_handle_t {
  ze_driver_handle_t driver;
  int children = 0;
};

struct _ze_command_list_handle_t {
  ze_context_handle_t context;
  cl_command_queue queue;
  std::atomic<bool> is_in_call{false};
  std::deque<test_driver::Command> commands{};
};

struct _ze_event_pool_handle_t {
  ze_context_handle_t context;
  std::vector<bool> is_taken;
};

struct _ze_event_handle_t {
  ze_event_pool_handle_t pool;
  std::uint32_t index;
  bool has_host_scope;
  test_driver::SharedEvent latest{};
};

struct _ze_module_build_log_handle_t {
  std::string text;
};

struct _ze_module_handle_t {
  ze_context_handle_t context;
  cl_program program;
  int kernels = 0;
};

struct _ze_kernel_handle_t {
  struct Argument {
    std::vector<const void*> words;
    std::thread::id setter;
  };

  ze_module_handle_t module;
  cl_kernel kernel;
  ze_kernel_indirect_access_flags_t indirect_access = 0;
  std::array<std::size_t, 3> group_size{};
  std::map<std::uint32_t, Argument> arguments{};
};
