// The sanitizers' interfaces, as weak symbols: a program may be instrumented while this library is not.
#pragma once

#include <cstddef>

#define SHEAF_WEAK __attribute__((weak, visibility("default")))

extern "C" {
SHEAF_WEAK void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
SHEAF_WEAK void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom, std::size_t* old_size);
SHEAF_WEAK void __asan_poison_memory_region(const volatile void* start, std::size_t size);
SHEAF_WEAK void __asan_unpoison_memory_region(const volatile void* start, std::size_t size);
SHEAF_WEAK void* __tsan_get_current_fiber();
SHEAF_WEAK void* __tsan_create_fiber(unsigned flags);
SHEAF_WEAK void __tsan_destroy_fiber(void* fiber);
SHEAF_WEAK void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

#undef SHEAF_WEAK
