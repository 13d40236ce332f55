// A work-item's part of a `joint_matrix`, and where in the matrix each of its elements is.
//
// The layout is that of <sheaf/detail/matrix_blocks.hpp> on every device. It has 32 lanes, so each work-item of a
// smaller sub-group stands for two or four of them, in turns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sheaf/detail/matrix_blocks.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>
#include <sycl/half.hpp>
#include <sycl/sub_group.hpp>

// For loops over a fragment's words, which a GPU then keeps in registers.
#ifdef __SHEAF_PLUGIN__
#define SHEAF_EACH_WORD _Pragma("unroll")
#else
#define SHEAF_EACH_WORD
#endif

namespace sycl::detail {

namespace matrix = ext::oneapi::experimental::matrix;
using sheaf::detail::block_lines;
using sheaf::detail::lanes_per_line;
using sheaf::detail::matrix_element;

template <class T, class... Types>
inline constexpr bool is_matrix_type_among = (std::is_same_v<T, Types> || ...);

inline bool has_tensor_cores() noexcept {
  return has_plugin && __sheaf_target() == sheaf::detail::target::nvptx &&
         __sheaf_sub_group_size() == sheaf::detail::sub_group_size;
}

// Calls `function(turn, lane)` for each lane that the work-item stands for.
template <class Function>
void for_each_turn(const sub_group& group, const Function& function) {
  const unsigned size = __sheaf_sub_group_size();
  for (unsigned turn = 0; turn < sheaf::detail::sub_group_size / size; ++turn) {
    function(turn, turn * size + group.get_local_linear_id());
  }
}

struct matrix_place {
  unsigned row;
  unsigned column;
};

template <class T, matrix::use Use, std::size_t Rows, std::size_t Columns>
struct matrix_fragment {
  using stored = std::conditional_t<std::is_same_v<T, matrix::precision::tf32>, float, T>;
  static constexpr bool is_operand = Use != matrix::use::accumulator;
  static constexpr bool lines_are_rows = Use != matrix::use::b;
  static constexpr unsigned lines = lines_are_rows ? Rows : Columns;
  static constexpr unsigned length = lines_are_rows ? Columns : Rows;
  static constexpr unsigned per_word = sizeof(stored) < 4 ? 4 / sizeof(stored) : 1;
  static constexpr unsigned run = is_operand ? per_word : 2;  // A lane's elements in one block.
  static constexpr unsigned block_length = run * lanes_per_line;
  static constexpr unsigned line_blocks = lines / block_lines;
  static constexpr unsigned element_count = Rows * Columns / sheaf::detail::sub_group_size;
  static constexpr unsigned word_count = element_count / per_word;

  static constexpr matrix_element element_type = std::is_same_v<T, half>                    ? matrix_element::half
                                                 : std::is_same_v<T, ext::oneapi::bfloat16> ? matrix_element::bfloat16
                                                 : std::is_same_v<T, std::int8_t>           ? matrix_element::int8
                                                 : std::is_same_v<T, std::uint8_t>          ? matrix_element::uint8
                                                                                            : matrix_element::tf32;

  static_assert(
      !is_operand ||
          is_matrix_type_among<T, half, ext::oneapi::bfloat16, matrix::precision::tf32, std::int8_t, std::uint8_t>,
      "an operand of joint_matrix_mad must be of half, bfloat16, precision::tf32, int8_t or uint8_t");
  static_assert(is_operand || is_matrix_type_among<T, float, half, ext::oneapi::bfloat16, std::int32_t>,
                "an accumulator joint_matrix must be of float, half, bfloat16 or int32_t");
  static_assert(Rows > 0 && Rows <= 64 && Columns > 0 && Columns <= 64 && lines % block_lines == 0 &&
                    length % (is_operand ? block_length * product_depth(element_type) : block_length) == 0,
                "this shape of joint_matrix is not supported: M and N must be multiples of 8, K a multiple of 16 (of 8 "
                "for tf32), and none above 64");

  // Blocks are numbered down the lines first.
  static constexpr unsigned block_at(unsigned line_block, unsigned step) { return step * line_blocks + line_block; }

  static constexpr matrix_place place_at(unsigned line, unsigned position) {
    return lines_are_rows ? matrix_place{line, position} : matrix_place{position, line};
  }
  static constexpr matrix_place corner_of(unsigned block) {
    return place_at(block % line_blocks * block_lines, block / line_blocks * block_length);
  }
  static constexpr matrix_place place_of(unsigned lane, unsigned element) {
    const matrix_place corner = corner_of(element / run);
    const matrix_place within = place_at(lane / lanes_per_line, lane % lanes_per_line * run + element % run);
    return {corner.row + within.row, corner.column + within.column};
  }
  // These two undo `place_of`.
  static constexpr unsigned lane_at(matrix_place place) {
    const auto [line, position] = place_at(place.row, place.column);
    return line % block_lines * lanes_per_line + position % block_length / run;
  }
  static constexpr unsigned element_at(matrix_place place) {
    const auto [line, position] = place_at(place.row, place.column);
    return block_at(line / block_lines, position / block_length) * run + position % run;
  }

  using bits =
      std::conditional_t<per_word == 1, std::uint32_t, std::conditional_t<per_word == 2, std::uint16_t, std::uint8_t>>;
  static constexpr unsigned shift_of(unsigned element) { return element % per_word * 8 * sizeof(stored); }

  static stored element_in(std::uint32_t word, unsigned element) {
    return __builtin_bit_cast(stored, static_cast<bits>(word >> shift_of(element)));
  }
  stored get(unsigned turn, unsigned element) const { return element_in(words[turn][element / per_word], element); }

  // Sets each element of a turn to `value(element)`, which may read the old one.
  template <class Function>
  void generate(unsigned turn, const Function& value) {
    SHEAF_EACH_WORD
    for (unsigned index = 0; index < word_count; ++index) {
      std::uint32_t word = 0;
      SHEAF_EACH_WORD
      for (unsigned part = 0; part < per_word; ++part) {
        const auto element = static_cast<stored>(value(index * per_word + part));
        word |= std::uint32_t{__builtin_bit_cast(bits, element)} << shift_of(part);
      }
      words[turn][index] = word;
    }
  }

  // Another lane's word. All work-items make the call, with the same `index`.
  std::uint32_t word_of(unsigned lane, unsigned index) const {
    const unsigned size = __sheaf_sub_group_size();
    std::uint32_t word = __sheaf_shuffle(all_lanes, words[0][index], lane % size);
    for (unsigned turn = 1; turn < sheaf::detail::sub_group_size / size; ++turn) {
      const std::uint32_t later = __sheaf_shuffle(all_lanes, words[turn][index], lane % size);
      word = lane / size == turn ? later : word;
    }
    return word;
  }

  std::uint32_t words[sheaf::detail::sub_group_size / sheaf::detail::min_sub_group_size]
                     [word_count > 0 ? word_count : 1];
};

// Converts each element. Two layouts that differ take a shuffle for each pair of an element and a word.
template <class From, class To>
void copy_fragment(const sub_group& group, const From& from, To& to) {
  constexpr bool is_same_layout = From::lines_are_rows == To::lines_are_rows && From::run == To::run;
  for_each_turn(group, [&](unsigned turn, unsigned lane) {
    to.generate(turn, [&](unsigned element) {
      if constexpr (is_same_layout) {
        return from.get(turn, element);
      } else {
        const matrix_place place = To::place_of(lane, element);
        const unsigned source = From::element_at(place);
        std::uint32_t found = 0;
        SHEAF_UNROLL(1)
        for (unsigned index = 0; index < From::word_count; ++index) {
          const std::uint32_t word = from.word_of(From::lane_at(place), index);
          found = index == source / From::per_word ? word : found;
        }
        return From::element_in(found, source);
      }
    });
  });
}

}  // namespace sycl::detail
