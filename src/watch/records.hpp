// The checker's list of live objects.
#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <mutex>

#include "core/object/object.hpp"
#include "support/blocks.hpp"
#include "watch/stacks.hpp"

namespace sheaf::detail {

struct Checker::Record : blocks::Pooled, boost::intrusive::list_base_hook<> {
  Record(const Object& object, const watch::Stack* stack) : object(object), stack(stack) {}

  const Object& object;
  const watch::Stack* const stack;  // Null for an internal object.
  const std::size_t shard = watch::own_shard();
  // Changed only while the record is off the list.
  const char* name = name_of(object.kind());
  std::size_t bytes = 0;
};

namespace watch {

class Records {
 public:
  void add(Checker::Record& record) {
    Shard& shard = shards_[record.shard];
    const std::lock_guard lock(shard.mutex);
    shard.list.push_back(record);
  }

  void remove(Checker::Record& record) {
    Shard& shard = shards_[record.shard];
    const std::lock_guard lock(shard.mutex);
    if (record.is_linked()) shard.list.erase(shard.list.iterator_to(record));
  }

  // No object is destroyed while it is being visited.
  template <class Visitor>
  void for_each(Visitor visit) {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      for (const Checker::Record& record : shard.list) visit(record);
    }
  }

 private:
  struct alignas(cache_line) Shard {
    std::mutex mutex;
    boost::intrusive::list<Checker::Record, boost::intrusive::constant_time_size<false>> list;
  };

  std::array<Shard, shard_count> shards_;
};

}  // namespace watch
}  // namespace sheaf::detail
