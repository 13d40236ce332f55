// Runs a test's kernel on the calling thread, through its span or on fibers.
#pragma once

#include <algorithm>
#include <vector>

#include "abi/cpu_span.hpp"
#include "backends/cpu/executor.hpp"

namespace sheaf::test {

// Calls `test` at each level that this processor runs.
template <class Test>
void at_each_level(Test test) {
  const detail::cpu_level best = __sheaf_cpu_level;
  for (const auto level : {detail::cpu_level::baseline, detail::cpu_level::avx2, detail::cpu_level::avx512}) {
    if (level > best) break;
    __sheaf_cpu_level = level;
    test(static_cast<int>(level));
  }
  __sheaf_cpu_level = best;
}

// In two parts, so that the second starts in the middle of a row.
inline void run_span(const detail::kernel_record& record, const void* closure, const detail::launch_shape& shape) {
  const std::uint64_t middle = shape.units() * 3 / 7;
  detail::cpu::run_units(record, closure, shape, 0, middle);
  detail::cpu::run_units(record, closure, shape, middle, shape.units());
}

inline void run_fibers(detail::kernel_record record, const void* closure, detail::launch_shape shape) {
  record.span = nullptr;
  if (shape.is_free()) std::fill_n(shape.local, 3, 1);
  detail::cpu::run_units(record, closure, shape, 0, shape.units());
}

}  // namespace sheaf::test
