// Loads and stores of a `matrix_fragment`. Any device can move it an element at a time, and NVIDIA's have wider ways.
#pragma once

#include <sycl/detail/matrix_fragment.hpp>

namespace sycl::detail {

// A matrix in memory. `stride` counts elements.
template <class Element>
struct matrix_memory {
  Element* start;
  std::size_t stride;
  matrix::layout order;

  Element* at(matrix_place place) const {
    if (order == matrix::layout::col_major) return start + place.column * stride + place.row;
    if (order != matrix::layout::ext_intel_packed) return start + place.row * stride + place.column;
    // Each word has neighbouring rows of one column.
    constexpr unsigned rows = 4 / sizeof(Element);
    return start + place.row / rows * stride + place.column * rows + place.row % rows;
  }

  template <class Fragment>
  bool runs_along_lines() const {
    return order == (Fragment::lines_are_rows ? matrix::layout::row_major : matrix::layout::col_major);
  }

  // Whether a lane's elements in each block can move as one.
  template <class Fragment>
  bool has_whole_runs() const {
    const std::uintptr_t offsets = reinterpret_cast<std::uintptr_t>(start) | stride * sizeof(Element);
    return has_tensor_cores() && runs_along_lines<Fragment>() && offsets % (Fragment::run * sizeof(Element)) == 0;
  }
};

// A lane's elements in one block, as they move.
template <class Fragment>
struct alignas(Fragment::run * sizeof(typename Fragment::stored)) [[gnu::may_alias]] run_of {
  static constexpr unsigned word_count = Fragment::run / Fragment::per_word;
  std::uint32_t words[word_count];
};

// `address(block)` is where the lane's run is.
template <class Fragment, class Address>
void load_runs(Fragment& fragment, const Address& address) {
  using run = run_of<Fragment>;
  SHEAF_EACH_WORD
  for (unsigned index = 0; index < Fragment::word_count; index += run::word_count) {
    const run value = *reinterpret_cast<const run*>(address(index / run::word_count));
    SHEAF_EACH_WORD
    for (unsigned part = 0; part < run::word_count; ++part) fragment.words[0][index + part] = value.words[part];
  }
}

template <bool Transposes, class Fragment, class Element>
void load_local_blocks(Fragment& fragment, unsigned lane, matrix_memory<Element> memory) {
  constexpr unsigned count = Fragment::word_count % 4 == 0 ? 4 : Fragment::word_count % 2 == 0 ? 2 : 1;
  SHEAF_EACH_WORD
  for (unsigned first = 0; first < Fragment::word_count; first += count) {
    const Element* corner = memory.at(Fragment::corner_of(first + lane / block_lines % count));
    __sheaf_load_blocks(count, Transposes, corner + lane % block_lines * memory.stride, fragment.words[0] + first);
  }
}

// As in CUDA, the rows in memory must be aligned. False if there is no wider way than element by element.
template <matrix::layout Order, bool IsLocal, class Fragment, class Element>
bool load_operand_blocks(Fragment& fragment, unsigned lane, matrix_memory<Element> memory) {
  constexpr bool is_packed = Order == matrix::layout::ext_intel_packed;
  constexpr bool transposes = !is_packed && Fragment::lines_are_rows != (Order == matrix::layout::row_major);
  if constexpr (transposes && sizeof(Element) != 2) {
    return false;
  } else if constexpr (IsLocal && !is_packed) {
    load_local_blocks<transposes>(fragment, lane, memory);
  } else if constexpr (transposes) {
    const std::size_t offset = lane / lanes_per_line * memory.stride + lane % lanes_per_line * Fragment::run;
    load_runs(fragment, [&](unsigned block) { return memory.at(Fragment::corner_of(block)) + offset; });
    SHEAF_EACH_WORD
    for (std::uint32_t& word : fragment.words[0]) word = __sheaf_transpose_block(word);
  } else {
    load_runs(fragment, [&](unsigned block) { return memory.at(Fragment::place_of(lane, block * Fragment::run)); });
  }
  return true;
}

template <class Fragment, class Element>
void load_elements(const sub_group& group, Fragment& fragment, matrix_memory<Element> memory) {
  for_each_turn(group, [&](unsigned turn, unsigned lane) {
    fragment.generate(turn, [&](unsigned element) { return *memory.at(Fragment::place_of(lane, element)); });
  });
}

template <class Fragment, class Element>
void load_sums(const sub_group& group, Fragment& fragment, matrix_memory<Element> memory) {
  if (!memory.template has_whole_runs<Fragment>()) return load_elements(group, fragment, memory);
  const unsigned lane = group.get_local_linear_id();
  load_runs(fragment, [&](unsigned block) { return memory.at(Fragment::place_of(lane, block * Fragment::run)); });
}

template <class Fragment, class Element>
void store_fragment(const sub_group& group, const Fragment& fragment, matrix_memory<Element> memory) {
  for_each_turn(group, [&](unsigned turn, unsigned lane) {
    if (memory.template has_whole_runs<Fragment>()) {
      using run = run_of<Fragment>;
      SHEAF_EACH_WORD
      for (unsigned index = 0; index < Fragment::word_count; index += run::word_count) {
        run value;
        SHEAF_EACH_WORD
        for (unsigned part = 0; part < run::word_count; ++part) value.words[part] = fragment.words[0][index + part];
        *reinterpret_cast<run*>(memory.at(Fragment::place_of(lane, index * Fragment::per_word))) = value;
      }
    } else {
      SHEAF_EACH_WORD
      for (unsigned element = 0; element < Fragment::element_count; ++element) {
        *memory.at(Fragment::place_of(lane, element)) = fragment.get(turn, element);
      }
    }
  });
}

}  // namespace sycl::detail
