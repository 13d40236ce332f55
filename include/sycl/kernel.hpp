// sycl::kernel_id and sycl::kernel. Neither has any say in the life of a launch, or of the kernel's library.
#pragma once

#include <memory>
#include <vector>

#include <sycl/context.hpp>
#include <sycl/detail/kernel_record.hpp>

namespace sycl {

enum class bundle_state { input, object, executable };

template <bundle_state State>
class kernel_bundle;
class queue;

namespace ext::oneapi::experimental::info::kernel_queue_specific {
struct max_num_work_groups {
  using return_type = std::size_t;
};
using max_num_work_group_sync = max_num_work_groups;
struct max_work_group_size {
  using return_type = std::size_t;
};
}  // namespace ext::oneapi::experimental::info::kernel_queue_specific

class SHEAF_API kernel_id : public detail::shared_identity<kernel_id> {
 public:
  const char* get_name() const noexcept { return name_.get(); }

 private:
  friend struct detail::internals;
  kernel_id(detail::internals, const void* key, std::shared_ptr<const char> name)
      : impl_(key), name_(std::move(name)) {}

  [[maybe_unused]] const void* impl_;  // Where its library has the name. It is compared, never read.
  std::shared_ptr<const char> name_;
};

namespace detail {
SHEAF_API kernel_id find_kernel_id(const char* name);
SHEAF_API fixed_array<kernel_id> list_kernel_ids();
SHEAF_API bool all_run_on(array_view<kernel_id> kernels, const device& target);
}  // namespace detail

template <class Name>
SHEAF_LOCAL kernel_id get_kernel_id() {
  return detail::find_kernel_id(detail::kernel_name<Name>());
}

SHEAF_FLAG_DEPENDENT inline std::vector<kernel_id> get_kernel_ids() {
  return detail::to_vector(detail::list_kernel_ids());
}

inline bool is_compatible(const std::vector<kernel_id>& kernels, const device& target) {
  return detail::all_run_on(kernels, target);
}

template <class Name>
SHEAF_LOCAL bool is_compatible(const device& target) {
  return is_compatible({get_kernel_id<Name>()}, target);
}

class SHEAF_API kernel : public detail::shared_identity<kernel> {
 public:
  backend get_backend() const noexcept { return get_context().get_backend(); }
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <class Param>
  SHEAF_FLAG_DEPENDENT typename Param::return_type get_info() const {
    return detail::crossing<typename Param::return_type>::convert(query<Param>());
  }
  template <class Param>
  SHEAF_API typename Param::return_type get_info(const device& target) const;

  // Without a size, `max_num_work_groups` counts work-groups of the largest.
  template <class Param>
  SHEAF_API typename Param::return_type ext_oneapi_get_info(const queue& target) const;
  template <class Param, int Dimensions>
  std::size_t ext_oneapi_get_info(const queue& target, const range<Dimensions>& group, std::size_t local_bytes) const {
    static_assert(std::is_same_v<Param, ext::oneapi::experimental::info::kernel_queue_specific::max_num_work_groups>,
                  "only max_num_work_groups takes a work-group's size and local memory");
    return groups_at_once(target, group.size(), local_bytes);
  }

 private:
  friend struct detail::internals;
  kernel(detail::internals, detail::handle impl) : impl_(std::move(impl)) {}

  template <class Param>
  SHEAF_API detail::crossing_t<typename Param::return_type> query() const;
  std::size_t groups_at_once(const queue& target, std::size_t group_size, std::size_t local_bytes) const;

  detail::handle impl_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::kernel_id> : sycl::detail::identity_hash<sycl::kernel_id> {};
template <>
struct std::hash<sycl::kernel> : sycl::detail::identity_hash<sycl::kernel> {};
