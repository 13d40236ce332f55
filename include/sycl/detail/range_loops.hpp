// The loops that walk a `range`: row by row on a CPU, and in strides on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/kernel_record.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/item.hpp>

namespace sycl::detail {

template <class Kernel, class... Arguments>
using takes = std::disjunction<std::is_invocable<const Kernel&, Arguments...>,
                               std::is_invocable<const Kernel&, Arguments..., kernel_handler>,
                               std::is_invocable<const Kernel&, Arguments&...>>;

// What a kernel over a range is given: an `item` with an offset, unless it asks for one without.
template <class Kernel, int Dimensions, class... Reducers>
using item_for = item<Dimensions, takes<Kernel, item<Dimensions>, Reducers...>::value>;

// Cuts the linear positions [begin, end) into runs along the last dimension, none longer than `longest`, and calls
// `visit(first, length)` for each. `begin` must be less than `end`.
template <int Dimensions, class Visit>
SHEAF_KERNEL_INLINE inline void for_each_run(const range<Dimensions>& extent, std::uint64_t begin, std::uint64_t end,
                                             std::size_t longest, const Visit& visit) {
  constexpr int last = Dimensions - 1;
  id<Dimensions> first = delinearize(begin, extent);
  std::size_t left = end - begin;
  do {
    std::size_t length = left < longest ? left : longest;
    if (Dimensions > 1 && length > extent[last] - first[last]) length = extent[last] - first[last];
    visit(first, length);
    left -= length;
    first[last] += length;
    if constexpr (Dimensions > 2) {
      if (first[2] == extent[2]) first[2] = 0, ++first[1];
    }
    if constexpr (Dimensions > 1) {
      if (first[1] == extent[1]) first[1] = 0, ++first[0];
    }
  } while (left != 0);
}

// Calls `visit(index, i)` for the `i`th work-item of a run.
//
// With `Track`, each one's id is left where a failing `assert` finds it. The compiler moves that store out of the
// loop and on to its exits, so it costs nothing. There is no pragma that declares the work-items independent: it
// would cover their private arrays too, which all have one address. The vectoriser checks for overlap instead.
template <bool Track, int Dimensions, class Visit>
SHEAF_KERNEL_INLINE inline void for_each_in_run(id<Dimensions> index, std::size_t length, const Visit& visit,
                                                [[maybe_unused]] std::uint64_t* position) {
  constexpr int last = Dimensions - 1;
  if constexpr (Track && Dimensions > 1) position[1] = index[last - 1];
  if constexpr (Track && Dimensions > 2) position[2] = index[last - 2];
  const std::size_t start = index[last];
  for (std::size_t i = 0; i < length; ++i) {
    index[last] = start + i;
    if constexpr (Track) position[0] = start + i;
    visit(index, i);
  }
}

}  // namespace sycl::detail
