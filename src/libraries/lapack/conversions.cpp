#include "libraries/lapack/conversions.hpp"

namespace sheaf::detail::libraries {
namespace {

struct CopyPivots {
  void operator()(sycl::item<2> place) const {
    Index& theirs = static_cast<Index*>(wide.item(static_cast<Index>(place[0])).data)[place[1]];
    std::int32_t& ours = narrow[place.get_linear_id()];
    if (widens) {
      theirs = ours;
    } else {
      ours = static_cast<std::int32_t>(theirs);
    }
  }

  Operand wide;
  std::int32_t* narrow;
  bool widens;
};

void copy_pivots(Destination& destination, const LapackCall& call, const Operand& wide, bool widens) {
  destination.submit([&](sycl::handler& group) {
    group.parallel_for(sycl::range<2>(call.batch, call.count()), CopyPivots{wide, call.pivots, widens});
  });
}

}  // namespace

void read_pivots(Destination& destination, const LapackCall& call, const Operand& wide) {
  copy_pivots(destination, call, wide, false);
}

void write_pivots(Destination& destination, const LapackCall& call, const Operand& wide) {
  copy_pivots(destination, call, wide, true);
}

void make_list(Destination& destination, Operand& operand, Index batch, void** list) {
  destination.submit([&](sycl::handler& group) {
    group.parallel_for(sycl::range<1>(batch),
                       [operand, list](std::size_t i) { list[i] = operand.item(static_cast<Index>(i)).data; });
  });
  operand.data = static_cast<void*>(list);
  operand.is_list = true;
}

}  // namespace sheaf::detail::libraries
