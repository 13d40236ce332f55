#include "engine/loops.hpp"

#include <limits>

#include "engine/libraries.hpp"
#include "kernels/arithmetic.hpp"

namespace sheaf::python {
namespace {

using kernels::Code;
using libraries::divide_up;

constexpr std::int64_t shortest_row = 64;
constexpr std::int64_t piece_length = 1 << 16;

using BlockLoop = void (*)(void* result, const void* x, const void* y, std::int64_t count, bool is_bool);

template <class T, class Function, Code Which>
void run_block(void* result, const void* x, const void* y, std::int64_t count, bool is_bool) {
  const Function function{Which, is_bool};
  auto* to = static_cast<decltype(function(T(), T(), {}))*>(result);
  // The result is an operand or is apart from it.
#pragma clang loop vectorize(assume_safety) interleave_count(2)
  for (std::int64_t i = 0; i < count; ++i)
    to[i] = function(static_cast<const T*>(x)[i], static_cast<const T*>(y)[i], {});
}

template <class T>
BlockLoop loop_for(Code code) {
#define SHEAF_CASE(Function, name) \
  if (code == Code::name) return run_block<T, kernels::Function, Code::name>;
  SHEAF_CASE(Arithmetic, add)
  SHEAF_CASE(Arithmetic, subtract)
  SHEAF_CASE(Arithmetic, multiply)
  SHEAF_CASE(Arithmetic, maximum)
  SHEAF_CASE(Arithmetic, minimum)
  SHEAF_CASE(Compare, equal)
  SHEAF_CASE(Compare, not_equal)
  SHEAF_CASE(Compare, less)
  SHEAF_CASE(Compare, less_equal)
  if constexpr (sizeof(T) < 4) {
    SHEAF_CASE(Arithmetic, negative)
    SHEAF_CASE(Arithmetic, abs)
    SHEAF_CASE(Arithmetic, bit_and)
    SHEAF_CASE(Arithmetic, bit_or)
    SHEAF_CASE(Arithmetic, bit_xor)
  }
#undef SHEAF_CASE
  return nullptr;
}

// A part is some rows, or a piece of one. Operands that are not contiguous are first copied, a block at a time.
template <class T>
struct MapLoops {
  static constexpr std::int64_t block_length = 2048 / sizeof(T);

  std::int64_t rows() const { return map.extent[0] * map.extent[1]; }
  std::int64_t pieces_in_row() const { return divide_up(map.extent[2], piece_length); }
  std::int64_t rows_in_part() const { return divide_up(piece_length / 2, map.extent[2]); }
  std::int64_t parts() const { return divide_up(rows(), rows_in_part()) * pieces_in_row(); }

  void operator()(std::int64_t part) const {
    const std::int64_t first_row = part / pieces_in_row() * rows_in_part(),
                       begin = part % pieces_in_row() * piece_length;
    const std::int64_t end = std::min(begin + piece_length, map.extent[2]);
    T copies[2][block_length];
    for (int index = 0; index < 2; ++index)
      std::ranges::fill(copies[index], kernels::from_element<T>(map.inputs[index].value));
    for (std::int64_t row = first_row; row < std::min(first_row + rows_in_part(), rows()); ++row) {
      const std::int64_t plane = row / map.extent[1], within = row % map.extent[1];
      for (std::int64_t column = begin; column < end; column += block_length) {
        const std::int64_t count = std::min(block_length, end - column);
        const auto offset_in = [&](const kernels::Operand& operand) {
          return plane * operand.strides[0] + within * operand.strides[1] + column * operand.strides[2];
        };
        const auto read = [&](int index) -> const T* {
          const kernels::Operand& operand = map.inputs[index];
          if (operand.data == nullptr) return copies[index];
          const T* first = static_cast<const T*>(operand.data) + offset_in(operand);
          const std::int64_t stride = operand.strides[2];
          if (stride == 1) return first;
          if (stride == 0) return std::fill_n(copies[index], count, *first) - count;
#pragma clang loop vectorize(disable) unroll_count(4)
          for (std::int64_t i = 0; i < count; ++i) copies[index][i] = first[i * stride];
          return copies[index];
        };
        loop(static_cast<char*>(map.result.data) + offset_in(map.result) * result_size, read(0), read(1), count,
             is_bool);
      }
    }
  }

  kernels::Map map;
  BlockLoop loop;
  std::int64_t result_size;
  bool is_bool;
};

template <class Visit>
void with_narrow_type(DType dtype, const Visit& visit) {
  with_type(dtype, [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T> && sizeof(T) < 4) visit(element);
  });
}

// Runs `body(result, first, begin, end)` for each piece of each row. `first` is where the row starts.
template <class T, class Body>
void for_each_piece(const Array& source, std::int64_t length, std::int64_t piece, const Body& body) {
  const std::int64_t in_row = divide_up(length, piece), all = source.size() / length * in_row;
  const std::int64_t in_part = divide_up(piece_length / 2, length);
  Commands commands(source.queue(), source.size());
  commands.submit_parts("fold", divide_up(all, in_part),
                        [=, data = reinterpret_cast<const T*>(source.data)](std::int64_t part) {
                          for (std::int64_t each = part * in_part; each < std::min((part + 1) * in_part, all); ++each) {
                            const std::int64_t begin = each % in_row * piece;
                            body(each, data + each / in_row * length, begin, std::min(begin + piece, length));
                          }
                        });
}

// The least element is the greatest of the flipped ones.
template <class T>
struct Flipping {
  Flipping(Code code, DType dtype)
      : flip(static_cast<T>(code == Code::minimum ? -1 : 0)), is_bool(dtype == DType::bool_) {}

  T operator()(T value) const { return kernels::as_stored(value, is_bool) ^ flip; }
  T greatest() const { return is_bool ? static_cast<T>(flip == 0 ? 1 : flip) : std::numeric_limits<T>::max(); }

  // The greatest in the range, and where the first block that has it starts. It stops when none can be greater.
  std::pair<T, std::int64_t> search(const T* row, std::int64_t begin, std::int64_t end) const {
    constexpr std::int64_t block = 2048;
    std::pair best{(*this)(row[begin]), begin};
    for (; begin < end && best.first != greatest(); begin += block) {
      T most = best.first;
      for (const T value : std::span(row + begin, std::min(block, end - begin))) most = std::max(most, (*this)(value));
      if (most > best.first) best = {most, begin};
    }
    return best;
  }

  T flip;
  bool is_bool;
};

// A search of truths mostly ends at once, so one thread takes the whole row.
std::int64_t piece_for(Code code, const Array& source, std::int64_t length) {
  return source.dtype == DType::bool_ && code != Code::add ? length : piece_length;
}

Array results_for(const Array& source, std::int64_t length, std::int64_t piece, DType dtype) {
  return Array::allocate({source.size() / length, divide_up(length, piece)}, dtype, source.place());
}

}  // namespace

bool map_in_loops(Queue& queue, Code code, DType dtype, DType written, const kernels::Map& map) {
  if (!queue.is_cpu() || map.extent[2] < shortest_row) return false;
  const auto is_strided = [](const kernels::Operand& operand) {
    return operand.strides[2] != 0 && operand.strides[2] != 1;
  };
  const bool is_narrow = facts(written).size < 4;
  if (!is_narrow && std::ranges::none_of(map.inputs, is_strided)) return false;
  BlockLoop loop = nullptr;
  with_type(dtype, [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      loop = loop_for<T>(code);
      const MapLoops<T> loops{map, loop, facts(written).size, dtype == DType::bool_};
      if (loop != nullptr) Commands(queue, loops.rows() * map.extent[2]).submit_parts("map", loops.parts(), loops);
    }
  });
  return loop != nullptr;
}

bool folds_in_loops(Code code, const Array& source, std::int64_t length) {
  return source.queue().is_cpu() && source.item_size() < 4 && length >= shortest_row && code != Code::multiply;
}

Array fold_in_loops(Code code, const Array& source, std::int64_t length, DType total) {
  const std::int64_t piece = piece_for(code, source, length);
  Array result = results_for(source, length, piece, total);
  with_narrow_type(source.dtype, [&]<class T>(T) {
    const Flipping<T> flipping(code, source.dtype);
    for_each_piece<T>(source, length, piece,
                      [=, to = result.data](std::int64_t each, const T* row, std::int64_t begin, std::int64_t end) {
                        if (code != Code::add) {
                          reinterpret_cast<T*>(to)[each] = flipping.search(row, begin, end).first ^ flipping.flip;
                          return;
                        }
                        // A block's sum fits twice the bits of an element.
                        constexpr std::int64_t block = sizeof(T) == 1 ? 128 : 1 << 15;
                        std::int64_t sum = 0;
                        for (; begin < end; begin += block) {
                          std::conditional_t<sizeof(T) == 1, std::int16_t, std::int32_t> in_block = 0;
                          for (const T value : std::span(row + begin, std::min(block, end - begin)))
                            in_block += kernels::as_stored(value, flipping.is_bool);
                          sum += in_block;
                        }
                        reinterpret_cast<std::int64_t*>(to)[each] = sum;
                      });
  });
  return result;
}

std::pair<Array, Array> find_extreme_in_loops(Code code, const Array& source, std::int64_t length) {
  const std::int64_t piece = piece_for(code, source, length);
  Array winners = results_for(source, length, piece, source.dtype),
        places = results_for(source, length, piece, DType::int64);
  with_narrow_type(source.dtype, [&]<class T>(T) {
    const Flipping<T> flipping(code, source.dtype);
    for_each_piece<T>(source, length, piece,
                      [=, values = winners.data, found = places.data](std::int64_t each, const T* row,
                                                                      std::int64_t begin, std::int64_t end) {
                        const auto [most, block] = flipping.search(row, begin, end);
                        reinterpret_cast<T*>(values)[each] = most;
                        reinterpret_cast<std::int64_t*>(found)[each] =
                            std::ranges::find(row + block, row + end, most, flipping) - row;
                      });
  });
  return {winners, places};
}

}  // namespace sheaf::python
