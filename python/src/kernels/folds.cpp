// Reductions and matrix products. Neighbouring work-items read neighbouring elements, which suits both a CPU's vectors
// and a GPU's bus, and none needs a barrier but those of `fold_whole` and `sum_rows`.
#include <cmath>

#include <sycl/group_algorithms.hpp>
#include <sycl/reduction.hpp>

#include "kernels/scalar.hpp"

namespace sheaf::python::kernels {
namespace {

template <class T, class Total>
struct FoldKernel {
  void operator()(sycl::item<3> item) const {
    // Narrow integers are only ever summed or multiplied into wide ones.
    if constexpr (sizeof(Total) == 8 || !std::is_integral_v<T>) {
      if (code == Code::add) return fold(item, [](Total x, Total y) { return add(x, y); });
      if (code == Code::multiply) return fold(item, [](Total x, Total y) { return multiply(x, y); });
    }
    if constexpr (std::is_same_v<T, Total> && !is_complex_type<T>) {
      if (code == Code::maximum) return fold(item, [](T x, T y) { return maximum(x, y); });
      fold(item, [](T x, T y) { return minimum(x, y); });
    }
  }

  template <class Combine>
  void fold(sycl::item<3> item, Combine combine) const {
    const std::size_t width = item.get_range(2), first = item[1] * depth;
    const bool is_last = rows - first <= depth;
    const std::size_t count = is_last ? rows - first : depth;
    const T* column = input + item[0] * length + first * width + item[2];
    const auto read = [&](std::size_t row) { return static_cast<Total>(column[row * width]); };

    Total total = read(0);
    if (on_gpu()) {
      constexpr std::size_t batch = 16;
#pragma nounroll
      for (std::size_t row = 1; row < count; row += batch) {
        Total loaded[batch];  // These loads are all under way at once.
#pragma unroll
        for (std::size_t index = 0; index < batch; ++index)
          loaded[index] = row + index < count ? read(row + index) : Total{};
#pragma unroll
        for (std::size_t index = 0; index < batch; ++index) {
          if (row + index < count) total = combine(total, loaded[index]);
        }
      }
    } else {
#pragma nounroll
      for (std::size_t row = 1; row < count; ++row) {
        // There are more rows than the processor's own prefetcher can follow.
        __builtin_prefetch(reinterpret_cast<const char*>(column + row * width) + 256);
        total = combine(total, read(row));
      }
    }
    if (is_last && item[2] < length - rows * width) total = combine(total, read(count));
    result[item.get_linear_id()] = total;
  }

  Total* result;
  const T* input;
  std::size_t length, rows, depth;
  Code code;
};

// One work-group for each row.
template <class T>
struct RowSumKernel {
  static constexpr std::size_t group = 256, batch = 8;

  void operator()(sycl::nd_item<1> item) const {
    const T* row = input + item.get_group(0) * length;
    T totals[batch] = {};  // So that several loads are under way at once.
#pragma nounroll
    for (std::size_t first = item.get_local_id(0); first < length; first += group * batch) {
#pragma unroll
      for (std::size_t index = 0; index < batch; ++index) {
        totals[index] += first + index * group < length ? row[first + index * group] : T{};
      }
    }
    T own{};
    for (const T total : totals) own += total;
    own = sycl::reduce_over_group(item.get_group(), own, sycl::plus<T>());
    if (item.get_local_id(0) == 0) result[item.get_group(0)] = own;
  }

  T* result;
  const T* input;
  std::size_t length;
};

// Each work-item computes a few rows of one column, so an element of the right matrix is loaded once for all of them.
constexpr std::int64_t tile_rows = 8;

template <class T>
struct ProductKernel {
  void operator()(sycl::item<3> item) const {
#pragma clang fp contract(fast)
    const auto batch = static_cast<std::int64_t>(item[0]), column = static_cast<std::int64_t>(item[2]);
    const std::int64_t top = static_cast<std::int64_t>(item[1]) * tile_rows, height = shape.rows - top;
    const T* left = static_cast<const T*>(shape.left) + batch * shape.left_stride + top * shape.depth;
    const T* right = static_cast<const T*>(shape.right) + batch * shape.right_stride + column;
    T totals[tile_rows] = {};
#pragma nounroll
    for (std::int64_t step = 0; step < shape.depth; ++step) {
      const T factor = right[step * shape.columns];
#pragma unroll
      for (std::int64_t row = 0; row < tile_rows; ++row) {
        const T other = left[(row < height ? row : 0) * shape.depth + step];
        if constexpr (is_complex_type<T>) {
          totals[row] = add(totals[row], multiply(other, factor));
        } else {
          totals[row] += other * factor;
        }
      }
    }
    T* result = static_cast<T*>(shape.result) + (batch * shape.rows + top) * shape.columns + column;
#pragma unroll
    for (std::int64_t row = 0; row < tile_rows; ++row) {
      if (row < height) result[row * shape.columns] = totals[row];
    }
  }

  Product shape;
};

sycl::range<3> range_of(std::int64_t planes, std::int64_t rows, std::int64_t columns) {
  return {static_cast<std::size_t>(planes), static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
}

}  // namespace

void fold(const sycl::queue& queue, Code code, DType dtype, const Fold& pass) {
  const auto launch = [&]<class T, class Total>(T, Total) {
    queue.parallel_for(
        range_of(pass.slabs, pass.result_rows(), pass.width),
        FoldKernel<T, Total>{static_cast<Total*>(pass.result), static_cast<const T*>(pass.input),
                             static_cast<std::size_t>(pass.length), static_cast<std::size_t>(pass.rows()),
                             static_cast<std::size_t>(pass.depth), code});
  };
  with_type(dtype, [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T> && sizeof(T) < 8) {
      if (code == Code::add || code == Code::multiply) return launch(element, std::int64_t{});
    }
    if constexpr (!is_half_type<T>) launch(element, element);
  });
}

bool fold_whole(const sycl::queue& queue, Code code, DType dtype, void* result, const void* input, std::int64_t count) {
  const auto launch = [&]<class T, class Total>(T, Total identity, auto combine) {
    queue.parallel_for(sycl::range(static_cast<std::size_t>(count)),
                       sycl::reduction(static_cast<Total*>(result), identity, combine,
                                       sycl::property::reduction::initialize_to_identity{}),
                       [elements = static_cast<const T*>(input)](std::size_t index, auto& total) {
                         total.combine(static_cast<Total>(elements[index]));
                       });
    return true;
  };
  const auto of_reals = [&]<class T>(T zero) {
    if (code == Code::maximum) return launch(zero, -T{INFINITY}, [](T x, T y) { return maximum(x, y); });
    if (code == Code::minimum) return launch(zero, T{INFINITY}, [](T x, T y) { return minimum(x, y); });
    return code == Code::add && launch(zero, zero, sycl::plus<T>());
  };
  if (dtype == DType::float32 || dtype == DType::float64) return dtype == DType::float32 ? of_reals(0.F) : of_reals(0.);
  if (code != Code::add) return false;
  if (dtype == DType::int32) return launch(std::int32_t{}, std::uint64_t{}, sycl::plus<std::uint64_t>());
  return dtype == DType::int64 && launch(std::uint64_t{}, std::uint64_t{}, sycl::plus<std::uint64_t>());
}

bool sum_rows(const sycl::queue& queue, DType dtype, void* result, const void* input, std::int64_t rows,
              std::int64_t length) {
  // Fewer rows leave the device idle, shorter ones the group, and longer ones would lose accuracy.
  if (rows < 256 || length < 1024 || length > 1 << 19) return false;
  const auto launch = [&]<class T>(T) {
    constexpr std::size_t group = RowSumKernel<T>::group;
    queue.parallel_for(
        sycl::nd_range<1>(static_cast<std::size_t>(rows) * group, group),
        RowSumKernel<T>{static_cast<T*>(result), static_cast<const T*>(input), static_cast<std::size_t>(length)});
    return true;
  };
  return dtype == DType::float32 ? launch(0.F) : dtype == DType::float64 && launch(0.);
}

void multiply_matrices(const sycl::queue& queue, DType dtype, const Product& product) {
  // Signed integers have the same bits.
  dtype = dtype == DType::int32 ? DType::uint32 : dtype == DType::int64 ? DType::uint64 : dtype;
  with_type(dtype, [&]<class T>(T) {
    if constexpr (sizeof(T) >= 4 && !(std::is_integral_v<T> && std::is_signed_v<T>)) {
      queue.parallel_for(range_of(product.batches, (product.rows + tile_rows - 1) / tile_rows, product.columns),
                         ProductKernel<T>{product});
    }
  });
}

}  // namespace sheaf::python::kernels
