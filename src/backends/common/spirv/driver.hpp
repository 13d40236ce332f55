// What a back end for SPIR-V has to supply: one device, as its driver presents it. The rest is shared.
//
// Calls may come from any thread, at the same time unless a contract says otherwise, and none comes after
// `Driver::close`. One that fails throws `Error`. Destroying an object releases what it has of the driver's.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "backends/api/backend.hpp"
#include "backends/common/spirv/layout.hpp"

namespace sheaf::detail::spirv {

// The end of a command. It is destroyed before its stream.
class Event {
 public:
  virtual ~Event() = default;

  // Throws if the command has failed, which also ends it.
  virtual bool has_ended() = 0;
  virtual void wait() noexcept = 0;
  // Sets `start` and `end`, for a timed operation that has ended. They are never in the future.
  virtual void read_times(backend::Timing& timing) noexcept = 0;
};

using EventPointer = std::shared_ptr<Event>;

struct KernelSource {
  const kernel_record& record;
  // The kernel's own code, and then that of the files whose functions it calls.
  std::span<const image_code* const> codes;
  RowFolding folding;
};

struct KernelLimits {
  std::uint64_t group_size;
  std::uint64_t fixed_local_bytes;
};

// A kernel that may reach all of the context's memory, since a closure's pointers are just bytes to the driver.
// Its arguments are part of its state, so one thread at a time uses it.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // With a null `value` it is local memory.
  virtual void set_argument(parameter index, std::size_t bytes, const void* value) = 0;
  virtual KernelLimits limits() = 0;
  // What `Driver::load_kernel` takes. Empty if the driver does not give it out.
  virtual std::string binary() = 0;
};

// The driver's in-order queue. One thread at a time uses it. Its destructor waits for its work.
//
// An operation is `begin` and then commands. The last of these gets a `done` that is not null, and sets it.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void begin(bool is_timed) = 0;
  virtual void launch(Kernel& kernel, const Grid& grid, EventPointer* done) = 0;
  virtual void copy(void* destination, const void* source, std::size_t bytes, EventPointer* done) = 0;
  // False if the driver has no one command for these rows.
  virtual bool copy_rows(const backend::CopyPiece& /*piece*/) { return false; }
  // The pattern's size is a power of two, and at most `Driver::widest_pattern`.
  virtual void fill(void* destination, std::span<const std::byte> pattern, std::size_t bytes, EventPointer* done) = 0;
  virtual void mark(EventPointer* done) = 0;

  // Holds later commands back until an event of the same device, which need not outlive this call.
  virtual void wait_for(Event& event) = 0;

  // The driver's own object. On a device that has `handles`, any thread may ask at any time.
  virtual void* handle() = 0;
  // On such a device: puts commands on a user's queue from now on, or with null on its own again.
  virtual void borrow(void* /*handle*/) noexcept {}

  // Waits for all that it has been given, as far as the driver still can.
  void finish() noexcept {
    try {
      mark_end()->wait();
    } catch (const std::exception&) {
      return;
    }
  }

  EventPointer mark_end() {
    EventPointer end;
    begin(false);
    mark(&end);
    return end;
  }
};

class Driver {
 public:
  virtual ~Driver() = default;

  // Returns null if there is no room. `alignment` is at most `widest_alignment`.
  virtual void* allocate(backend::MemoryKind kind, std::size_t bytes, std::size_t alignment) = 0;
  // It need not wait for any work.
  virtual void free(void* block) noexcept = 0;

  virtual std::unique_ptr<Stream> open_stream() = 0;

  // A failure of the driver's compiler throws `Fault::build` with its log.
  virtual std::unique_ptr<Kernel> build_kernel(const KernelSource& source) = 0;
  // Null if the driver does not take the binary back.
  virtual std::unique_ptr<Kernel> load_kernel(const kernel_record& record, const std::string& binary) = 0;

  // Gives up the device's share of the context. All that was made from it has been released.
  virtual void close() noexcept = 0;

  // These are set by the constructor.
  backend::Capabilities info;
  std::string compiler_identity;   // What else decides a binary, beside the names and versions in `info`.
  std::size_t argument_bytes = 0;  // For all of a kernel's parameters.
  std::size_t widest_alignment = 0;
  std::size_t widest_pattern = 0;
  std::optional<backend::Handles> handles;  // For interop.
};

}  // namespace sheaf::detail::spirv
