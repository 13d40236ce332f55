// Reductions, as a tree of passes that also keeps sums accurate, and matrix products.
#include <numeric>

#include "engine/operations.hpp"

namespace sheaf::python {
namespace {

using kernels::Code;

// The array is `slabs` matrices of `count` rows to fold and `kept` columns.
struct Folding {
  std::int64_t slabs = 1, count = 1, kept = 1;
};

// Null unless the folded axes are next to each other.
std::optional<Folding> folding_of(const Dims& shape, std::uint32_t axes) {
  Folding folding;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_folded = (axes >> axis & 1) != 0;
    if (is_folded && folding.kept != 1) return std::nullopt;
    (is_folded ? folding.count : folding.count == 1 ? folding.slabs : folding.kept) *= shape[axis];
  }
  return folding;
}

// Short rows are read several side by side, to fill a CPU's vector or a GPU's group.
kernels::Fold plan_pass(const Folding& folding, bool on_gpu) {
  const auto [slabs, count, kept] = folding;
  std::int64_t abreast = 1, depth = 0;
  if (on_gpu) {
    // Later passes cost their latency, so the first does as much as still leaves the device full.
    constexpr std::int64_t group = 256, least_depth = 64, filling_items = 1 << 18;
    if (count > least_depth) abreast = std::clamp((count + least_depth - 1) / least_depth, std::int64_t{8}, group);
    abreast = std::min(abreast, std::max<std::int64_t>(group / kept, 1));
    depth = std::clamp(slabs * count * kept / filling_items, least_depth, 4 * least_depth);
  } else {
    // Each row that is far from the last is a stream for the processor to prefetch.
    constexpr std::int64_t vector = 16, near = 64;
    if (const std::int64_t whole = vector / std::gcd(vector, kept); kept < near && count >= 8 * whole) abreast = whole;
    depth = kept * abreast <= near ? 128 : count <= 32 ? 32 : 16;
  }
  return {nullptr, nullptr, slabs, count * kept, kept * abreast, depth};
}

Array fold_all(Code code, Array array, Folding folding, DType total) {
  Queue& queue = array.queue();
  if (queue.is_gpu() && folding.slabs * folding.kept == 1) {
    Array whole = Array::allocate({}, total, array.place());
    if (kernels::fold_whole(queue.charged(folding.count), code, array.dtype, whole.data, array.data, folding.count)) {
      return whole;
    }
  }
  if (queue.is_gpu() && folding.kept == 1 && code == Code::add) {
    Array sums = Array::allocate({folding.slabs}, total, array.place());
    if (kernels::sum_rows(queue.charged(array.size()), array.dtype, sums.data, array.data, folding.slabs,
                          folding.count)) {
      return sums;
    }
  }
  do {
    kernels::Fold pass = plan_pass(folding, queue.is_gpu());
    Array partial = Array::allocate({pass.slabs, pass.result_rows(), pass.width}, total, array.place());
    pass.result = partial.data, pass.input = array.data;
    kernels::fold(queue.charged(array.size()), code, array.dtype, pass);
    folding.count = pass.result_rows() * pass.width / folding.kept;
    array = partial;
  } while (folding.count > 1);
  return array;
}

// A C-contiguous copy with the folded axes last.
Array with_folded_last(const Array& source, std::uint32_t axes, DType dtype) {
  Array view = source;
  int place = 0;
  for (const std::uint32_t folded : {0, 1}) {
    for (int axis = 0; axis < source.shape.size(); ++axis) {
      if ((axes >> axis & 1) != folded) continue;
      view.shape[place] = source.shape[axis];
      view.strides[place++] = source.strides[axis];
    }
  }
  return dense(view, dtype);
}

}  // namespace

Array reduce(Code code, const Array& source, std::uint32_t axes, bool keeps_dimensions) {
  const int dimensions = source.shape.size();
  if (!source.is_contiguous() && source.is_contiguous(Order::fortran)) {
    return reduce(code, source.transposed(), __builtin_bitreverse32(axes) >> (32 - dimensions), keeps_dimensions)
        .transposed();
  }
  const bool accumulates = code == Code::add || code == Code::multiply;
  if (!accumulates && is_complex(source.dtype)) throw WrongType("complex numbers have no minimum or maximum");
  DType wanted = source.dtype;
  if (accumulates && !is_inexact(wanted)) wanted = facts(wanted).kind == 'u' ? DType::uint64 : DType::int64;

  Dims shape;
  Folding flat;
  for (int axis = 0; axis < dimensions; ++axis) {
    const bool is_folded = (axes >> axis & 1) != 0;
    (is_folded ? flat.count : flat.slabs) *= source.shape[axis];
    if (!is_folded || keeps_dimensions) shape.push_back(is_folded ? 1 : source.shape[axis]);
  }
  if (flat.count == 0 && !accumulates) throw std::invalid_argument("an axis of length 0 has no minimum or maximum");
  if (source.size() == 0) {
    Array result = Array::allocate(shape, wanted, source.place());
    assign(result, Scalar::of(code == Code::multiply ? 1 : 0));
    return result;
  }

  const bool is_half = source.dtype == DType::float16;
  const DType read = is_half ? DType::float32 : source.dtype;
  const std::optional<Folding> folding = folding_of(source.shape, axes);
  Array result = fold_all(code, folding ? dense(source, read) : with_folded_last(source, axes, read),
                          folding.value_or(flat), is_half ? read : wanted);
  result.shape = shape;
  result.strides = contiguous_strides(shape, Order::c);
  return is_half ? converted(result, wanted) : result;
}

Array multiply_matrices(const Array& left, const Array& right) {
  const DType computing = left.item_size() >= 4 ? left.dtype : is_inexact(left.dtype) ? DType::float32 : DType::int32;
  const Array first = dense(left, computing), second = dense(right, computing);
  const std::int64_t batches = left.shape[0] == 1 ? right.shape[0] : left.shape[0];
  const std::int64_t rows = left.shape[1], depth = left.shape[2], columns = right.shape[2];
  const Array result = Array::allocate({batches, rows, columns}, computing,
                                       {left.block->queue(), std::min(left.place().type, right.place().type)});
  const Visit visit(result.queue(), second);
  if (result.size() != 0) {
    kernels::multiply_matrices(result.queue().charged(result.size() * depth), computing,
                               {result.data, first.data, second.data, batches, rows, columns, depth,
                                left.shape[0] == 1 ? 0 : rows * depth, right.shape[0] == 1 ? 0 : depth * columns});
  }
  return dense(result, left.dtype);
}

}  // namespace sheaf::python
