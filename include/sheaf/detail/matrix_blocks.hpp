// Matrices that 32 lanes hold between them, in blocks, as NVIDIA's tensor cores want them.
//
// A block is eight lines: rows, or for the right operand of a product, columns. Four lanes in a row share each line. Of
// an operand each of them has one word, with neighbouring elements from the low end up; of a sum, two elements.
#pragma once

#include <cstdint>

#include <sheaf/detail/device_math.hpp>

namespace sheaf::detail {

enum class matrix_element : int { half, bfloat16, tf32, int8, uint8 };

inline constexpr unsigned block_lines = 8;
inline constexpr unsigned lanes_per_line = 4;

constexpr bool is_integer(matrix_element type) { return type >= matrix_element::int8; }
constexpr unsigned bits_in(matrix_element type) {
  return is_integer(type) ? 8 : type == matrix_element::tf32 ? 32 : 16;
}
// How many blocks of each operand's lines `__sheaf_matrix_product` takes.
constexpr unsigned product_depth(matrix_element type) { return is_integer(type) ? 1 : 2; }

// The element at the low end of `bits`.
constexpr float real_element(matrix_element type, std::uint32_t bits) {
  if (type == matrix_element::tf32) return __builtin_bit_cast(float, bits & 0xffffe000U);
  const auto low = static_cast<std::uint16_t>(bits);
  return type == matrix_element::half ? __sheaf_half_to_float(low) : __sheaf_bfloat16_to_float(low);
}
constexpr int integer_element(matrix_element type, std::uint32_t bits) {
  return type == matrix_element::int8 ? static_cast<std::int8_t>(bits) : static_cast<std::uint8_t>(bits);
}

// `sum` plus the dot product of two words. Sums are the bits of a `float`, or of an integer that wraps.
constexpr std::uint32_t add_word_product(matrix_element left, matrix_element right, std::uint32_t a, std::uint32_t b,
                                         std::uint32_t sum) {
  for (unsigned shift = 0; shift < 32; shift += bits_in(left)) {
    if (is_integer(left)) {
      sum += static_cast<std::uint32_t>(integer_element(left, a >> shift) * integer_element(right, b >> shift));
    } else {
      const float product = real_element(left, a >> shift) * real_element(right, b >> shift);
      sum = __builtin_bit_cast(std::uint32_t, __builtin_bit_cast(float, sum) + product);
    }
  }
  return sum;
}

// Adds the product of two blocks to a lane's two sums, with no tensor core. `a(n)` and `b(n)` give the word of lane n.
template <class Left, class Right>
void add_block_product(matrix_element left, matrix_element right, unsigned lane, const Left& a, const Right& b,
                       std::uint32_t& first, std::uint32_t& second) {
  const unsigned row = lane / lanes_per_line;
  const unsigned column = lane % lanes_per_line * 2;
  for (unsigned part = 0; part < lanes_per_line; ++part) {
    const std::uint32_t word = a(row * lanes_per_line + part);
    first = add_word_product(left, right, word, b(column * lanes_per_line + part), first);
    second = add_word_product(left, right, word, b((column + 1) * lanes_per_line + part), second);
  }
}

}  // namespace sheaf::detail

// Only NVIDIA GPUs have these, for sub-groups of 32. All lanes make each call, and its arguments that are not pointers
// or words are constants.
extern "C" {

// Adds a product to two blocks of sums, one above the other. `a` has the two blocks of those rows for each step of
// `product_depth`, and `b` one. With `sums_are_half` a block of sums is one word, and else two.
inline void __sheaf_matrix_product(sheaf::detail::matrix_element /*left*/, sheaf::detail::matrix_element /*right*/,
                                   bool /*sums_are_half*/, const std::uint32_t* /*a*/, const std::uint32_t* /*b*/,
                                   std::uint32_t* /*sums*/) noexcept {
  __builtin_trap();
}

// Loads 1, 2 or 4 blocks of an operand from local memory. Lane n names the 16 aligned bytes of line n % 8 of block
// n / 8. Blocks of 16-bit elements may be transposed on the way.
inline void __sheaf_load_blocks(unsigned /*count*/, bool /*transposes*/, const void* /*line*/,
                                std::uint32_t* /*words*/) noexcept {
  __builtin_trap();
}

// For a block of 16-bit elements.
inline std::uint32_t __sheaf_transpose_block(std::uint32_t /*word*/) noexcept { __builtin_trap(); }

}  // extern "C"
