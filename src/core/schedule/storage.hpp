// A buffer's bytes: a copy in each memory where they have been needed, and who is using them.
//
// Commands do not hold storage. It knows the points of those that use it, and outlives them: when its last reference
// goes, it frees its copies once they are complete, without blocking.
#pragma once

#include <boost/container/small_vector.hpp>
#include <mutex>

#include "core/memory/memory_pool.hpp"
#include "core/object/object.hpp"
#include "core/schedule/point.hpp"
#include "core/schedule/waits.hpp"

namespace sheaf::detail {

class Command;
class Context;
class Device;
struct Submitter;

// Where buffers keep their host copies, and in whose name the host uses them. Neither is ever destroyed.
struct Host {
  Device& device;
  Context& context;
};

// What a command does with storage.
struct Use {
  std::size_t begin = 0;  // In bytes. Uses that do not overlap are not ordered.
  std::size_t end = 0;
  bool writes = false;
  bool discards = false;     // It needs none of the earlier contents between `begin` and `end`.
  Device* device = nullptr;  // Whose memory it uses; null for the host's.

  bool conflicts_with(const Use& other) const {
    return (writes || other.writes) && begin < other.end && other.begin < end;
  }
  bool covers(const Use& other) const { return begin <= other.begin && other.end <= end; }
};

class Storage final : public Object, private Deferred {
 public:
  static constexpr Rank rank = Rank::context;

  Storage(Host host, std::size_t bytes, std::size_t alignment);

  Host host() const { return host_; }
  std::uint64_t id() const { return id_; }
  std::size_t size() const { return size_; }

  // Makes the caller's memory the host's copy. It comes before any use, and the memory outlives all uses.
  void borrow(void* memory, bool has_contents) noexcept;
  // Takes a copy of borrowed memory instead, unless its address has been given out.
  void stop_borrowing();

  // The `Use::device` of a command on this device.
  static Device* memory_of(Device& device);
  // The copy in that memory. It is allocated at first, and never moves.
  void* address_in(Device* device);

  // Held across `prepare`, the command's submission, and `record`.
  std::mutex& mutex() { return mutex_; }
  // Starts the copies that the use needs, and makes the command depend on them and on the uses it conflicts with.
  // The copy in `use.device` has been allocated. If the command is then not submitted, no harm is done.
  // `records` is the most calls of `record` that may follow.
  void prepare(const Use& use, const Submitter& submitter, std::size_t records, Command& command);
  void record(const Use& use, Point point) noexcept;
  // Only starts the copies, also with the mutex held. Returns where they end, or no point if none is needed.
  Point fetch(const Use& use, const Submitter& submitter);
  // The copy to the host that ends at this point has failed, so the next use of the host's is to try again.
  void forget_fetch(Point end);

  // Blocks until no pending command conflicts with the use.
  void wait_for_uses(const Use& use);
  bool has_been_written() const;
  // The host's copy, or null if it is not current.
  const void* current_on_host() const;
  // Whether there are contents that the host lacks.
  bool is_only_on_devices() const;

  std::atomic<unsigned> recorded_in{0};  // How many modifiable graphs use it.

 private:
  struct Copy {
    Device* device = nullptr;
    Block block;  // Its capacity is 0 if it is borrowed.
    bool is_current = false;
    Point filled;  // The transfer that last made it current.
  };

  struct Access {
    Use use;
    Point point;
  };

  Copy* find(const Device* device);
  MemoryPool& pool_of(Device* device) const;
  Block allocate(Device* device) const;
  void transfer(Copy& from, Copy& to, const Submitter& submitter);
  void make_room(std::size_t accesses);

  void destroy() noexcept override;
  Point take_point() noexcept override;
  void finish() noexcept override;

  const std::uint64_t id_ = new_id();
  const std::size_t size_;
  const std::size_t alignment_;
  const Host host_;

  mutable std::mutex mutex_;
  boost::container::small_vector<Copy, 2> copies_;  // The first is the host's.
  boost::container::small_vector<Access, 6> accesses_;
  bool is_written_ = false;
  bool is_address_known_ = false;
};

}  // namespace sheaf::detail
