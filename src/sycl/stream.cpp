// What makes copies of one stream equal.
#include <atomic>
#include <cstdint>

#include <sycl/stream.hpp>

namespace sycl::detail {

std::uint64_t new_stream_identity() noexcept {
  static std::atomic<std::uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace sycl::detail
