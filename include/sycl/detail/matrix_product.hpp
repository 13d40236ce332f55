// Adds the product of two `matrix_fragment`s to a third: on tensor cores, or else by shuffles and plain arithmetic.
#pragma once

#include <sycl/detail/matrix_fragment.hpp>

namespace sycl::detail {

// An instruction takes two blocks of rows. Where there is only one left, the other is zeros.
template <class Sums, class Left, class Right>
void add_tensor_product(Sums& sums, const Left& a, const Right& b, unsigned row, unsigned column, unsigned step) {
  constexpr unsigned depth = product_depth(Left::element_type);
  constexpr unsigned block_words = Sums::run / Sums::per_word;
  const bool has_lower = row + 1 < Sums::line_blocks;
  std::uint32_t left[2 * depth];
  std::uint32_t right[depth];
  std::uint32_t result[2 * block_words];
  std::uint32_t* own = sums.words[0] + Sums::block_at(row, column) * block_words;
  SHEAF_EACH_WORD
  for (unsigned i = 0; i < depth; ++i) {
    left[2 * i] = a.words[0][Left::block_at(row, step + i)];
    left[2 * i + 1] = has_lower ? a.words[0][Left::block_at(row + 1, step + i)] : 0;
    right[i] = b.words[0][Right::block_at(column, step + i)];
  }
  SHEAF_EACH_WORD
  for (unsigned i = 0; i < block_words; ++i) {
    result[i] = own[i];
    result[block_words + i] = has_lower ? own[block_words + i] : 0;
  }
  __sheaf_matrix_product(Left::element_type, Right::element_type, block_words == 1, left, right, result);
  SHEAF_EACH_WORD
  for (unsigned i = 0; i < block_words; ++i) {
    own[i] = result[i];
    if (has_lower) own[block_words + i] = result[block_words + i];
  }
}

template <class Sums, class Left, class Right>
void multiply_on_tensor_cores(Sums& sums, const Left& a, const Right& b) {
  SHEAF_EACH_WORD
  for (unsigned step = 0; step < Left::length / Left::block_length; step += product_depth(Left::element_type)) {
    SHEAF_EACH_WORD
    for (unsigned row = 0; row < Left::line_blocks; row += 2) {
      SHEAF_EACH_WORD
      for (unsigned column = 0; column < Right::line_blocks; ++column)
        add_tensor_product(sums, a, b, row, column, step);
    }
  }
}

// The sums have 32 bits. Unrolled, it would take a driver many seconds to compile.
template <class Sums, class Left, class Right>
void multiply_plainly(const sub_group& group, Sums& sums, const Left& a, const Right& b) {
  for_each_turn(group, [&](unsigned turn, unsigned lane) {
    SHEAF_UNROLL(1)
    for (unsigned block = 0; block < Sums::word_count / 2; ++block) {
      const unsigned row = block % Sums::line_blocks;
      const unsigned column = block / Sums::line_blocks;
      SHEAF_UNROLL(1)
      for (unsigned step = 0; step < Left::length / Left::block_length; ++step) {
        const auto left = [&](unsigned source) { return a.word_of(source, Left::block_at(row, step)); };
        const auto right = [&](unsigned source) { return b.word_of(source, Right::block_at(column, step)); };
        sheaf::detail::add_block_product(Left::element_type, Right::element_type, lane, left, right,
                                         sums.words[turn][2 * block], sums.words[turn][2 * block + 1]);
      }
    }
  });
}

}  // namespace sycl::detail
