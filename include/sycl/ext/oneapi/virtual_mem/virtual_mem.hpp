// oneAPI's virtual memory: ranges of addresses, and device memory that is mapped into them.
//
// Addresses, sizes and offsets are multiples of the minimum granularity. A call that breaks a rule throws
// `errc::invalid` and changes nothing. One that takes access away first waits for the context's work so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_VIRTUAL_MEM 1

namespace sycl::ext::oneapi::experimental {

enum class granularity_mode : char { minimum, recommended };
enum class address_access_mode : char { none, read, read_write };

SHEAF_API std::size_t get_mem_granularity(const device& target, const context& owner,
                                          granularity_mode mode = granularity_mode::recommended);
SHEAF_API std::size_t get_mem_granularity(const context& owner, granularity_mode mode = granularity_mode::recommended);

// `start` is only a wish.
SHEAF_API std::uintptr_t reserve_virtual_mem(std::uintptr_t start, std::size_t bytes, const context& owner);
inline std::uintptr_t reserve_virtual_mem(std::size_t bytes, const context& owner) {
  return reserve_virtual_mem(0, bytes, owner);
}
// The range is a whole reservation, with nothing mapped in it.
SHEAF_API void free_virtual_mem(std::uintptr_t start, std::size_t bytes, const context& owner);

// For these two, all of the range is mapped. The second also needs it to have one mode.
SHEAF_API void set_access_mode(const void* start, std::size_t bytes, address_access_mode mode, const context& owner);
SHEAF_API address_access_mode get_access_mode(const void* start, std::size_t bytes, const context& owner);
// The range is one or more whole mappings, with no gap between them.
SHEAF_API void unmap(const void* start, std::size_t bytes, const context& owner);

// Its memory is freed when its last copy and its last mapping have gone.
class SHEAF_API physical_mem : public sycl::detail::shared_identity<physical_mem> {
 public:
  physical_mem(const device& target, const context& owner, std::size_t bytes);
  physical_mem(const queue& like, std::size_t bytes) : physical_mem(like.get_device(), like.get_context(), bytes) {}

  void* map(std::uintptr_t start, std::size_t bytes, address_access_mode mode, std::size_t offset = 0) const;

  context get_context() const { return context_; }
  device get_device() const { return device_; }
  std::size_t size() const noexcept { return bytes_; }

 private:
  friend struct sycl::detail::internals;

  std::shared_ptr<const std::uint64_t> impl_;  // The device's name for the memory.
  context context_;
  device device_;
  std::size_t bytes_;
};

}  // namespace sycl::ext::oneapi::experimental

template <>
struct std::hash<sycl::ext::oneapi::experimental::physical_mem> {
  std::size_t operator()(const sycl::ext::oneapi::experimental::physical_mem& memory) const {
    return sycl::detail::hash_of(sycl::detail::internals::of(memory).get());
  }
};
