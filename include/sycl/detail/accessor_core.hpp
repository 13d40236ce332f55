// The part of an accessor that the runtime reads and writes.
//
// Accessors are plain bytes, with no reference to their buffer. Each holds a key that is unlikely to be anything else,
// by which the runtime finds it in a closure: to give a placeholder its address, or to notice one that has none.
//
// A placeholder that is not in the closure itself, but on the heap, cannot be found. It works on the host and in CPU
// kernels all the same, as it is made with its address in host memory, where such commands have the buffer.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/boundary.hpp>
#include <sycl/access.hpp>

namespace sycl::detail {

class command_group;
class handle;

struct accessor_core {
  static constexpr std::uint64_t placeholder_bit = 1;

  bool is_placeholder() const { return (key & placeholder_bit) != 0; }
  bool operator==(const accessor_core& other) const { return key == other.key && serial == other.serial; }

  // The first element of the accessed range. In a placeholder or a local accessor: its offset in bytes.
  char* address = nullptr;
  // What code on a CPU uses instead. It differs only in a placeholder, where it is in the host's copy of the buffer.
  char* host_address = nullptr;
  std::uint64_t key = 0;     // 0 if the accessor is empty.
  std::uint32_t serial = 0;  // The same in copies, and only in them.
  std::uint32_t no_init = 0;
};

inline std::size_t hash_of(const accessor_core& core) { return core.key * 31 + core.serial; }

// What an accessor asks of its buffer.
struct access_request {
  access_mode mode;
  bool no_init;
  bool is_whole;  // It covers all of the buffer or sub-buffer.
  bool is_on_host;
  std::size_t offset;  // Of its first element, in bytes from the start of the buffer or sub-buffer.
};

// Elements in a block of up to three dimensions, which lies in a larger one. Unused dimensions come first, and are 1.
struct strided_region {
  char* first = nullptr;
  std::size_t element_size = 1;
  std::size_t extent[3] = {1, 1, 1};
  std::size_t enclosing[3] = {1, 1, 1};

  std::size_t bytes() const { return extent[0] * extent[1] * extent[2] * element_size; }
  bool is_contiguous() const {
    return (extent[2] == enclosing[2] || extent[0] * extent[1] == 1) && (extent[1] == enclosing[1] || extent[0] == 1);
  }
};

// `commands` is null for a placeholder.
SHEAF_API accessor_core make_accessor(const handle& buffer, command_group* commands, const access_request& request);
SHEAF_API accessor_core make_local_accessor(command_group& commands, std::size_t count, std::size_t element_size,
                                            std::size_t alignment);

// Blocks until the host may use the buffer. `holder` receives what keeps it so.
SHEAF_API accessor_core make_host_accessor(const handle& buffer, const access_request& request, handle& holder);

// The start of a host task's closure: where its buffers are, if its command group required a placeholder.
struct required_buffers {
  struct entry {
    std::uint64_t storage;
    char* start;
  };

  fixed_array<entry> entries;
};

// Tells the runtime which buffers the calling thread's host task may use, for as long as it lasts.
class SHEAF_API host_task_scope {
 public:
  explicit host_task_scope(const required_buffers& buffers) noexcept;
  host_task_scope(const host_task_scope&) = delete;
  ~host_task_scope();

 private:
  const required_buffers* outer_;
};

// A placeholder's first element, for the running host task. If that did not require it, the first gives null and the
// second throws `errc::kernel_argument`.
SHEAF_API char* find_in_host_task(const accessor_core& placeholder) noexcept;
SHEAF_API char* address_in_host_task(const accessor_core& placeholder);

}  // namespace sycl::detail
