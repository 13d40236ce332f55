// Counts of the runtime's objects, for tests that something has been released. They are kept whether or not the
// checker is on.
//
//   { sycl::queue queue; queue.single_task([] {}); }
//   EXPECT_EQ(sheaf::live_objects().total(), 0) << sheaf::live_objects().to_string();
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sheaf/detail/export.hpp>

namespace sheaf {

struct object_count {
  std::string_view kind;  // As in "queue". The text lasts as long as the process.
  std::uint64_t created = 0;
  std::uint64_t destroyed = 0;

  std::uint64_t live() const { return created - destroyed; }
};

class SHEAF_API object_counts {
 public:
  explicit object_counts(std::vector<object_count> counts) : counts_(std::move(counts)) {}

  // The live objects of all kinds, and of one. A kind that does not exist throws std::invalid_argument.
  std::uint64_t total() const;
  std::uint64_t operator[](std::string_view kind) const;

  // As in "queue: 1, event: 2", or "none".
  std::string to_string() const;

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

SHEAF_API object_counts live_objects(when moment = when::settled);

}  // namespace sheaf
