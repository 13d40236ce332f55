// Counts of the runtime's objects, for tests that something has been released. They are kept whether or not the
// checker is on.
//
//   { sycl::queue queue; queue.single_task([] {}); }
//   EXPECT_EQ(sheaf::live_objects().total(), 0) << sheaf::live_objects().to_string();
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sheaf/detail/boundary.hpp>

namespace sheaf {

struct object_count {
  std::string_view kind;  // As in "queue". The text lasts as long as the process.
  std::uint64_t created = 0;
  std::uint64_t destroyed = 0;

  std::uint64_t live() const { return created - destroyed; }
};

class SHEAF_FLAG_DEPENDENT object_counts {
 public:
  explicit object_counts(std::vector<object_count> counts) : counts_(std::move(counts)) {}

  // The live objects of all kinds, and of one. A kind that does not exist throws std::invalid_argument.
  std::uint64_t total() const {
    std::uint64_t sum = 0;
    for (const object_count& count : counts_) sum += count.live();
    return sum;
  }
  std::uint64_t operator[](std::string_view kind) const {
    std::string kinds;
    for (const object_count& count : counts_) {
      if (count.kind == kind) return count.live();
      kinds.append(kinds.empty() ? "" : ", ").append(count.kind);
    }
    throw std::invalid_argument("'" + std::string(kind) + "' is not a kind of object. The kinds are " + kinds);
  }

  // As in "queue: 1, event: 2", or "none".
  std::string to_string() const {
    std::string text;
    for (const object_count& count : counts_) {
      if (count.live() == 0) continue;
      text.append(text.empty() ? "" : ", ").append(count.kind).append(": ").append(std::to_string(count.live()));
    }
    return text.empty() ? "none" : text;
  }

  // Every kind, live or not.
  auto begin() const { return counts_.begin(); }
  auto end() const { return counts_.end(); }

 private:
  std::vector<object_count> counts_;
};

enum class when {
  // After all work that can run has ended, and released what it held. A blocked host task is given a few seconds.
  settled,
  now,
};

namespace detail {
SHEAF_API fixed_array<object_count> count_objects(when moment);
}

SHEAF_FLAG_DEPENDENT inline object_counts live_objects(when moment = when::settled) {
  return object_counts(detail::to_vector(detail::count_objects(moment)));
}

}  // namespace sheaf
