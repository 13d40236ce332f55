// Free functions that give the calling work-item's place in an `nd_range`, in the spellings of KHR and oneAPI.
#pragma once

#include <sycl/nd_item.hpp>

#define SYCL_KHR_WORK_ITEM_QUERIES 1
#define SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES 1

namespace sycl {
namespace khr {

// It knows nothing of the deprecated offset of an `nd_range`.
template <int Dimensions>
nd_item<Dimensions> this_nd_item() {
  return sycl::detail::builder::make<nd_item<Dimensions>>(id<Dimensions>());
}

template <int Dimensions>
group<Dimensions> this_group() {
  return this_nd_item<Dimensions>().get_group();
}

// The axes that a launch does not use have the size 1.
inline sub_group this_sub_group() { return this_nd_item<3>().get_sub_group(); }

}  // namespace khr

namespace ext::oneapi::this_work_item {

template <int Dimensions>
nd_item<Dimensions> get_nd_item() {
  return khr::this_nd_item<Dimensions>();
}

template <int Dimensions>
group<Dimensions> get_work_group() {
  return khr::this_group<Dimensions>();
}

inline sub_group get_sub_group() { return khr::this_sub_group(); }

}  // namespace ext::oneapi::this_work_item

namespace ext::oneapi::experimental {
using khr::this_group;
using khr::this_nd_item;
using khr::this_sub_group;
}  // namespace ext::oneapi::experimental

}  // namespace sycl
