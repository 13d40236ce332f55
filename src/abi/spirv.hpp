// What the SPIR-V lowering and the back ends that launch its code agree on.
//
// Each kernel is a module of its own, so a driver builds only what is launched.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail::spirv {

// A kernel's parameters.
enum parameter : unsigned {
  closure_parameter,  // By value, padded to whole words. See `closure_in_memory`.
  local_parameter,    // The local memory at `__sheaf_local_memory()`.
  slots_parameter,    // The address, as a word, of a table of pointers in memory that the device can read.
};

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + 7) / 8; }

// The table's entries. The image's variables follow in their order.
enum slot : unsigned { assert_record_slot, print_ring_slot, first_variable_slot };

// SPIR-V's own bits of `image_code::traits`.
enum trait : std::uint32_t {
  prints = image_code::first_format_trait,
  // A driver starts a new sub-group at each row of a work-group, and Sheaf's run on across rows. Where that differs,
  // the kernel is built with the constants below and launched with all of a group's work-items in one row.
  uses_sub_groups = prints << 1,
  // The closure's parameter is one word: the address of the closure in device memory.
  closure_in_memory = prints << 2,
};

// What a kernel's other parameters take of the driver's room for arguments.
inline constexpr std::size_t other_parameter_bytes = 32;
// Intel's GPUs have no more room than this. A larger closure is passed in memory.
inline constexpr std::size_t largest_closure_by_value = 2048 - other_parameter_bytes;

// The ids of specialisation constants, of 32 bits each.
enum constant : unsigned { is_one_row_constant, local_x_constant, local_y_constant };

// What the slot of the assert record points to, in host memory. Not every GPU has atomic operations there.
struct assert_report {
  assert_record record;
  std::uint32_t* claim;  // In device memory. Work-items race for this, in place of the record's `state`.
};

// Where kernels leave their `printf` calls for the host to format, in host memory.
//
// A call is a run of words: their number, which is written last; the format; then each argument. A text, be it the
// format or the argument of `%s`, takes the words that hold it and its null byte.
struct print_ring {
  static constexpr std::uint64_t capacity = 1 << 20;

  std::uint64_t* reserved;  // The words handed out so far. In device memory, where atomic operations work.
  std::uint64_t consumed;   // The words that the host has read and set to zero again.
  std::uint64_t has_overflowed;
  std::uint64_t words[capacity];
};

inline constexpr const char* print_slot = "__sheaf_print_ring";

}  // namespace sheaf::detail::spirv
