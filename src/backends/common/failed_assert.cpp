#include "backends/common/failed_assert.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace sheaf::detail::backend {

void abort_if_asserted(const assert_record& record) noexcept {
  if (record.state == assert_record::empty) return;
  std::fprintf(stderr,
               "%.256s:%" PRIu32 ": %.256s: global id: [%" PRIu64 ",%" PRIu64 ",%" PRIu64 "], local id: [%" PRIu64
               ",%" PRIu64 ",%" PRIu64 "] Assertion `%.256s` failed.\n",
               record.file, record.line, record.function, record.global_id[0], record.global_id[1], record.global_id[2],
               record.local_id[0], record.local_id[1], record.local_id[2], record.expression);
  std::abort();
}

}  // namespace sheaf::detail::backend
