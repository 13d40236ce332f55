// One piece of work, as a lane sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail {

namespace sanitizers {
struct Ordering;
}

// A position in a lane. Tickets rise, not always by one, and 0 comes before all work.
using Ticket = std::uint64_t;

namespace backend {

class Batch;
class Function;

// In nanoseconds, as `now_ns` gives them.
struct Timing {
  std::uint64_t submit = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint32_t chain_length = 0;  // If the operation was sent in a chain.
};

// The device's instances of `device_global` variables, for kernels that run on the host's processors.
class Variables {
 public:
  virtual void* address_of(const void* host, std::size_t size) = 0;

 protected:
  ~Variables() = default;
};

// Rows of `bytes` bytes. A pitch is the distance from one row to the next, and is at least `bytes`.
struct CopyPiece {
  char* destination;
  const char* source;
  std::size_t bytes;
  std::size_t rows;
  std::size_t destination_pitch;
  std::size_t source_pitch;
};

struct Operation {
  enum class Kind : std::uint8_t {
    marker,       // Nothing but `batch`, if there is one: it takes a place in the lane.
    launch,       // `function` over `shape`, with `closure`.
    copy,         // `bytes` from `source` to `destination`, which do not overlap. Either may be any memory of the host.
    copy_pieces,  // The same for each of `pieces`.
    fill,         // `bytes` at `destination`, with copies of the `closure_size` bytes at `closure`.
    prefetch,     // A hint that the device will use the `bytes` at `destination`.
    native,       // `native_call`, which does or starts work of its own, such as a library's.
  };

  Operation* next = nullptr;  // For the lane's use.
  Ticket ticket = 0;
  Kind kind = Kind::marker;
  // Somebody can still wait for the operation before this one, and should not have to wait for this one too.
  bool follows_observed = false;
  // Enqueuing it may take long: it is native, or the device has said `issuing_blocks`.
  bool may_block = false;
  // It is native, but no slower to enqueue than a launch is, so the lane's other calls may wait for it after all.
  bool is_brief = false;
  // All the launch's work-groups run at once, and may wait for each other. The device has room for that.
  bool is_cooperative = false;
  std::size_t closure_size = 0;
  void* closure = nullptr;
  Function* function = nullptr;
  Timing* timing = nullptr;  // If not null, the lane sets `start` and `end` before it reports the ticket.
  const sanitizers::Ordering* ordering = nullptr;

  launch_shape shape;
  Variables* variables = nullptr;

  void* destination = nullptr;
  const void* source = nullptr;
  std::size_t bytes = 0;
  std::span<const CopyPiece> pieces;

  const Batch* batch = nullptr;  // Made by the lane's own device.

  // A device with streams calls it inside `Lane::enqueue`, in the driver's context, to put work on the lane's stream
  // or on one that is capturing a batch. A device without calls it in its turn, with no stream. It may throw.
  void (*native_call)(void* closure, void* stream) = nullptr;
  // In its place, for a CPU only: called for each of `shape.units()` parts, by as many threads as are free.
  void (*native_part)(void* closure, std::uint64_t part) = nullptr;
  const char* native_name = nullptr;  // For traces and pictures. It may be null.
};

}  // namespace backend
}  // namespace sheaf::detail
