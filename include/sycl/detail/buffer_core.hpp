// The untyped part of a buffer, which the library implements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <sycl/detail/handle.hpp>
#include <sycl/property.hpp>

namespace sycl::detail {

// The host memory that a buffer is made with.
struct host_source {
  enum class role {
    none,
    initial,  // Its contents are copied, and it is not touched again.
    shared,   // It has the first contents, may be used in place, and gets the last ones.
    storage,  // The user's allocator provided it, for the buffer to use.
  };

  role use = role::none;
  const void* memory = nullptr;
  std::shared_ptr<const void> owner;  // Kept until the buffer has gone.
};

struct SHEAF_API buffer_core {
  // Throws `errc::memory_allocation` if it overflows.
  static std::size_t byte_size(const std::size_t* extent, int dimensions, std::size_t element_size);

  buffer_core(std::size_t bytes, std::size_t alignment, host_source source, const property_list& properties);
  // A sub-buffer. `offset`, `extent` and `whole`, the parent's range, have this many dimensions.
  buffer_core(const buffer_core& parent, int dimensions, const std::size_t* offset, const std::size_t* extent,
              const std::size_t* whole, std::size_t element_size);

  // The same bytes, as a buffer that is not equal to this one.
  buffer_core reinterpret() const;

  bool is_sub_buffer() const;
  const property_list& properties() const;
  // The function is given the final contents. If it is empty, they go nowhere.
  void set_final_data(std::function<void(const void*)> write) const;
  void set_write_back(bool enabled) const;

  bool operator==(const buffer_core& other) const { return object == other.object && view == other.view; }

  handle object;
  std::uint64_t view = 0;
};

inline std::size_t hash_of(const buffer_core& core) { return hash_of(core.object) + core.view; }

}  // namespace sycl::detail
