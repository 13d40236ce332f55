// Finds the processor's level, and keeps each thread's frame.
#include "abi/cpu_span.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

#include "backends/cpu/executor.hpp"
#include "backends/cpu/mapping.hpp"
#include "support/error.hpp"

namespace sheaf::detail::cpu {
namespace {

cpu_level processor_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  if (has_avx2) return has_avx512 ? cpu_level::avx512 : cpu_level::avx2;
#endif
  return cpu_level::baseline;
}

cpu_level allowed_level() {
  const char* setting = std::getenv("SHEAF_CPU_LEVEL");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "baseline") return cpu_level::baseline;
  if (name == "avx2") return cpu_level::avx2;
  if (!name.empty() && name != "avx512") {
    std::fprintf(stderr, "sheaf: ignoring SHEAF_CPU_LEVEL=%s, which is not baseline, avx2 or avx512\n", setting);
  }
  return cpu_level::avx512;
}

thread_local void* frame = nullptr;
thread_local std::uint64_t frame_bytes = 0;

void release_frame(void* /*unused*/) noexcept {
  if (frame != nullptr) unmap_memory(frame, frame_bytes, 0);
  frame = nullptr;
  frame_bytes = 0;
}

// A key's destructor runs after those of `thread_local` objects, and runs again if one after it launches.
void grow_frame(std::uint64_t bytes) {
  static const pthread_key_t key = [] {
    pthread_key_t created;
    if (pthread_key_create(&created, release_frame) != 0) throw std::bad_alloc();
    return created;
  }();
  if (pthread_setspecific(key, &frame) != 0) throw std::bad_alloc();
  release_frame(nullptr);
  bytes = std::bit_ceil(std::max<std::uint64_t>(bytes, 1 << 16));
  frame = map_memory(bytes);
  frame_bytes = bytes;
}

}  // namespace
}  // namespace sheaf::detail::cpu

using namespace sheaf::detail;

// Until this is initialised it is the baseline, which is always right.
cpu_level __sheaf_cpu_level = std::min(cpu::processor_level(), cpu::allowed_level());

std::uint64_t __sheaf_cache_bytes = UINT64_MAX;

void* __sheaf_frame(std::uint64_t bytes) {
  if (bytes > cpu::frame_bytes) cpu::grow_frame(bytes);
  return cpu::frame;
}

void __sheaf_run_region(item_function part, const void* context) { cpu::run_region(part, context, max_group_size); }

void __sheaf_run_rows(item_function part, const void* context, std::uint32_t length) {
  cpu::run_region(part, context, length);
}

void __sheaf_stop(const char* message) noexcept { fatal(message); }
