// The specialization constants that a command group or kernel bundle has set.
//
// Kernels are compiled ahead of time, so the values travel in the closure. A constant's key is a hash of its symbol,
// which is the same on every target and puts its slot at an offset that is known at compile time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/exception.hpp>

namespace sycl {

namespace detail {
class specialization_values;
}

template <class T>
class specialization_id {
 public:
  using value_type = T;

  template <class... Arguments>
  explicit constexpr specialization_id(Arguments&&... arguments) : default_(static_cast<Arguments&&>(arguments)...) {}
  specialization_id(const specialization_id&) = delete;
  specialization_id(specialization_id&&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;
  specialization_id& operator=(specialization_id&&) = delete;

 private:
  friend class detail::specialization_values;

  T default_;
};

namespace detail {

template <auto& Id>
using specialization_t = typename std::remove_reference_t<decltype(Id)>::value_type;

#ifdef __SHEAF_PLUGIN__
// The plug-in has it return a hash of its own symbol. The names that clang spells leave out a variable's template
// arguments.
template <auto& Id, bool WithPlugin = true>
[[clang::annotate("sheaf.specialization")]] std::uint64_t hash_of_id() {
  __builtin_trap();
}
#else
template <auto& Id>
std::uint64_t hash_of_id() {
  return reinterpret_cast<std::uintptr_t>(&Id) * 0x9e3779b97f4a7c15;
}
#endif

class specialization_values {
 public:
  template <auto& Id>
  void set(const specialization_t<Id>& value) {
    const std::uint64_t key = key_of<Id>();
    std::uint64_t& slot = slots_[find(key)];
    if (slot == 0) {
      if (count_ + 1 == slot_count || sizeof(value) > sizeof(bytes_) - used_) {
        fail(errc::invalid, "at most 127 specialization constants, of 1024 bytes in all, can be set at once");
      }
      slot = key | used_;
      used_ += sizeof(value);
      ++count_;
    }
    __builtin_memcpy(bytes_ + (slot & offset_mask), &value, sizeof(value));
  }

  template <auto& Id>
  specialization_t<Id> get() const {
    const std::uint64_t key = key_of<Id>();
    specialization_t<Id> value = Id.default_;
    if (const std::uint64_t slot = slots_[find(key)]; slot != 0) {
      __builtin_memcpy(static_cast<void*>(&value), bytes_ + (slot & offset_mask), sizeof(value));
    }
    return value;
  }

  // Adds the values that `other` has and this lacks.
  void merge(const specialization_values& other) {
    if (count_ + other.count_ >= slot_count || other.used_ > sizeof(bytes_) - used_) {
      fail(errc::invalid, "the kernel bundles have too many specialization constants between them");
    }
    __builtin_memcpy(bytes_ + used_, other.bytes_, other.used_);
    for (const std::uint64_t slot : other.slots_) {
      std::uint64_t& own = slots_[find(slot & ~offset_mask)];
      if (slot == 0 || own != 0) continue;
      own = slot + used_;
      ++count_;
    }
    used_ += other.used_;
  }

  bool empty() const { return count_ == 0; }

 private:
  static constexpr std::size_t slot_count = 128;
  static constexpr std::uint64_t offset_mask = 0x3ff;

  template <auto& Id>
  static std::uint64_t key_of() {
    return (hash_of_id<Id>() | 1ULL << 63) & ~offset_mask;
  }

  // The slot that has `key`, or the empty one where it would go.
  std::size_t find(std::uint64_t key) const {
    std::size_t index = (key >> 32) % slot_count;
    while (slots_[index] != 0 && (slots_[index] & ~offset_mask) != key) index = (index + 1) % slot_count;
    return index;
  }

  // A key, with the value's offset in its low bits; or 0. One slot always stays empty.
  std::uint64_t slots_[slot_count] = {};
  unsigned char bytes_[offset_mask + 1] = {};
  std::uint32_t used_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace detail
}  // namespace sycl
