// Adds the work-item's ids to the message of an `assert` that fails in a kernel.
//
// The library comes before the C library in a program's search order, so this takes the place of its handler.
#include <dlfcn.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include <sheaf/detail/builtins.hpp>

extern "C" SHEAF_API __attribute__((noreturn)) void __assert_fail(const char* expression, const char* file,
                                                                  unsigned line, const char* function) noexcept {
  const sheaf::detail::cpu_work_item* item = __sheaf_item;
  if (item == nullptr) {
    if (auto* next = reinterpret_cast<decltype(&__assert_fail)>(dlsym(RTLD_NEXT, "__assert_fail"))) {
      next(expression, file, line, function);
    }
    std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, expression);
    std::abort();
  }
  const std::uint32_t* local = item->local_id;
  const auto global = [&](int axis) {
    return item->group_id[axis] * std::max(item->shape->local[axis], 1U) + local[axis];
  };
  std::fprintf(stderr,
               "%s:%u: %s: global id: [%" PRIu64 ",%" PRIu64 ",%" PRIu64
               "], local id: [%u,%u,%u] Assertion `%s` failed.\n",
               file, line, function, global(0), global(1), global(2), local[0], local[1], local[2], expression);
  std::abort();
}
