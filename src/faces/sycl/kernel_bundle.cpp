// Kernel ids, kernels and bundles.
#include <sycl/kernel_bundle.hpp>

#include <algorithm>

#include "core/program/kernel_names.hpp"
#include "core/schedule/programs.hpp"
#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"
#include "faces/sycl/requirements.hpp"
#include "faces/sycl/shared_text.hpp"

void sheaf::detail::register_kernel(kernel_record& record) noexcept { kernel_names::add(record); }

namespace sycl {
namespace {

using detail::array_view;
using detail::contains;
using detail::guarded;
using detail::internals;
using detail::unwrap;
namespace core = sheaf::detail;

struct Bundle final : core::Object {
  static constexpr core::Rank rank = core::Rank::timeline;

  explicit Bundle(core::Context& context) : Object(core::Kind::kernel_bundle), owner(context) {}
  void describe(core::Description& description) const override { description.holds(owner.get()); }

  core::Owned<core::Context, rank> owner;
  std::vector<device> devices;
  std::vector<kernel_id> kernels;
  detail::specialization_values values;
};

struct Kernel final : core::Object {
  static constexpr core::Rank rank = core::Rank::queue;

  Kernel(Bundle& source, kernel_id name) : Object(core::Kind::kernel), bundle(source), id(std::move(name)) {}
  void describe(core::Description& description) const override { description.holds(bundle.get()); }

  core::Owned<Bundle, rank> bundle;
  kernel_id id;
};

Bundle& bundle_of(const detail::bundle_core& held) { return detail::object_of<Bundle>(internals::of(held)); }
Kernel& kernel_of(const kernel& held) { return detail::object_of<Kernel>(internals::of(held)); }

template <class T>
void add_new(std::vector<T>& values, std::type_identity_t<array_view<T>> more) {
  for (const T& value : more) {
    if (!contains(values, value)) values.push_back(value);
  }
}

kernel_id id_of(const core::kernel_record& record) {
  return internals::make<kernel_id>(record.name, detail::shared_copy_of(record.name));
}

// Null once its library has been closed.
core::kernel_record* find_record(const kernel_id& id) {
  return core::kernel_names::at(internals::of(id), id.get_name());
}

core::kernel_record& record_of(const kernel_id& id) {
  core::kernel_record* record = find_record(id);
  if (record == nullptr)
    detail::fail(errc::invalid, std::string("the library of the kernel ") + id.get_name() + " has been closed");
  return *record;
}

bool runs_on(const kernel_id& id, const device& target) {
  const core::kernel_record* record = find_record(id);
  return record != nullptr && core::has_code_for(*record, unwrap(target).capabilities()) &&
         !detail::unmet_requirement(*record, target);
}

bool runs_on_any(const kernel_id& id, array_view<device> devices) {
  return std::ranges::any_of(devices, [&](const device& target) { return runs_on(id, target); });
}

void check_devices(const core::Context& owner, array_view<device> devices) {
  if (devices.empty()) detail::fail(errc::invalid, "a kernel bundle needs at least one device");
  for (const device& target : devices) {
    if (!owner.has(unwrap(target))) detail::fail(errc::invalid, "a kernel bundle's devices must be in its context");
  }
}

core::backend::Function& load(const Bundle& bundle, const kernel_id& id, const device& target) {
  return guarded([&]() -> auto& {
    bundle.owner->require_own();
    return core::function_for(record_of(id), bundle.owner->variables(unwrap(target)));
  });
}

core::backend::Function& load(const Kernel& kernel, const device& target) {
  if (!contains(kernel.bundle->devices, target))
    detail::fail(errc::invalid, "the kernel's bundle is not for this device");
  return load(*kernel.bundle, kernel.id, target);
}

detail::handle finish(core::Ref<Bundle> bundle, bundle_state state) {
  check_devices(*bundle->owner, bundle->devices);
  for (const kernel_id& id : bundle->kernels) {
    for (const device& target : bundle->devices) {
      if (state == bundle_state::executable && runs_on(id, target)) load(*bundle, id, target);
    }
  }
  return detail::to_handle(std::move(bundle));
}

}  // namespace

kernel_id detail::find_kernel_id(const char* name) {
  const core::kernel_record* record = core::kernel_names::find(name);
  if (record == nullptr) fail(errc::runtime, std::string("the program has no kernel named ") + name);
  return id_of(*record);
}

detail::fixed_array<kernel_id> detail::list_kernel_ids() {
  std::vector<kernel_id> ids;
  for (const core::kernel_record* record : core::kernel_names::all()) ids.push_back(id_of(*record));
  return fixed_array<kernel_id>(ids);
}

bool detail::all_run_on(array_view<kernel_id> kernels, const device& target) {
  return std::ranges::all_of(kernels, [&](const kernel_id& id) { return runs_on(id, target); });
}

namespace detail {

bundle_core::bundle_core(const context& owner, array_view<device> devices, array_view<kernel_id> kernels,
                         bundle_state state) {
  core::Ref<Bundle> bundle = core::make<Bundle>(unwrap(owner));
  add_new(bundle->devices, devices);
  add_new(bundle->kernels, kernels);
  check_devices(*bundle->owner, devices);
  for (const kernel_id& id : kernels) {
    if (runs_on_any(id, devices)) continue;
    fail(errc::invalid, std::string("the kernel ") + id.get_name() + " can run on none of the bundle's devices");
  }
  impl_ = finish(std::move(bundle), state);
}

bundle_core::bundle_core(array_view<bundle_core> parts, const array_view<device>* devices, bundle_state state) {
  if (parts.empty()) fail(errc::invalid, "there are no kernel bundles to combine");
  const Bundle& first = bundle_of(*parts.begin());
  core::Ref<Bundle> bundle = core::make<Bundle>(*first.owner);
  add_new(bundle->devices, devices != nullptr ? *devices : first.devices);
  for (const bundle_core& each : parts) {
    const Bundle& part = bundle_of(each);
    if (part.owner.get() != first.owner.get()) fail(errc::invalid, "kernel bundles of two contexts cannot be combined");
    const auto missing =
        std::erase_if(bundle->devices, [&](const device& target) { return !contains(part.devices, target); });
    if (missing != 0 && devices != nullptr) fail(errc::invalid, "a kernel bundle is not for all of the given devices");
    add_new(bundle->kernels, part.kernels);
    bundle->values.merge(part.values);
  }
  impl_ = finish(std::move(bundle), state);
}

fixed_array<kernel_id> bundle_core::kernels_for(const context& owner, array_view<device> devices) {
  check_devices(unwrap(owner), devices);
  std::vector<kernel_id> ids = sycl::get_kernel_ids();
  std::erase_if(ids, [&](const kernel_id& id) { return !runs_on_any(id, devices); });
  return fixed_array<kernel_id>(ids);
}

context bundle_core::get_context() const noexcept { return wrap(*bundle_of(*this).owner); }

array_view<device> bundle_core::devices() const noexcept { return bundle_of(*this).devices; }

array_view<kernel_id> bundle_core::kernels() const noexcept { return bundle_of(*this).kernels; }

bool bundle_core::has_kernel(const kernel_id& wanted) const noexcept {
  return contains(bundle_of(*this).kernels, wanted);
}

bool bundle_core::has_kernel(const kernel_id& wanted, const device& target) const noexcept {
  return has_kernel(wanted) && contains(bundle_of(*this).devices, target) && runs_on(wanted, target);
}

kernel bundle_core::kernel_for(const kernel_id& wanted) const {
  if (!has_kernel(wanted)) fail(errc::invalid, std::string("the bundle does not have the kernel ") + wanted.get_name());
  return internals::make<kernel>(to_handle(core::make<Kernel>(bundle_of(*this), wanted)));
}

specialization_values& bundle_core::values() const { return bundle_of(*this).values; }

bool bundle_core::reads_specialization(std::uint64_t key) const noexcept {
  return std::ranges::any_of(bundle_of(*this).kernels, [&](const kernel_id& id) {
    const core::kernel_record* record = find_record(id);
    if (record == nullptr) return false;
    for (const std::uint64_t* read = record->specializations; read != nullptr && *read != 0; ++read) {
      if (key == 0 || key == *read) return true;
    }
    return (record->flags & core::kernel_record::is_analysed) == 0;
  });
}

void command_group::check_bundle(const core::kernel_record& kernel) const {
  const auto& bundle = object_of<Bundle>(bundle_);
  const auto is_this = [&](const kernel_id& id) { return std::string_view(id.get_name()) == kernel.name; };
  if (std::ranges::none_of(bundle.kernels, is_this) || !contains(bundle.devices, wrap(submission_.queue().device()))) {
    fail(errc::kernel_not_supported,
         std::string("the command group's bundle does not have the kernel ") + kernel.name + " for the queue's device");
  }
}

}  // namespace detail

context kernel::get_context() const { return detail::wrap(*kernel_of(*this).bundle->owner); }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  return internals::make<kernel_bundle<bundle_state::executable>>(
      internals::make<detail::bundle_core>(detail::to_handle(core::Ref(*kernel_of(*this).bundle))));
}

template <class Param>
detail::crossing_t<typename Param::return_type> kernel::query() const {
  if constexpr (std::is_same_v<Param, info::kernel::num_args>) {
    detail::fail(errc::invalid, "only a kernel that a back end made has a number of arguments");
  }
  return {};
}

template <class Param>
typename Param::return_type kernel::get_info(const device& target) const {
  namespace asked = info::kernel_device_specific;
  const core::backend::Function& function = load(kernel_of(*this), target);
  if constexpr (std::is_same_v<Param, asked::global_work_size>) {
    detail::fail(errc::invalid, "only a built-in kernel has a global work size");
  } else if constexpr (std::is_same_v<Param, asked::work_group_size>) {
    return function.max_group_size;
  } else if constexpr (std::is_same_v<Param, asked::max_num_sub_groups>) {
    return function.max_group_size / detail::sub_group_size_of(function.record);
  } else if constexpr (std::is_same_v<Param, asked::preferred_work_group_size_multiple>) {
    return core::sub_group_size;
  } else if constexpr (std::is_same_v<Param, asked::max_sub_group_size>) {
    return detail::sub_group_size_of(function.record);
  } else if constexpr (std::is_same_v<Param, asked::compile_work_group_size>) {
    return detail::required_group_size(function.record);
  } else if constexpr (std::is_same_v<Param, asked::compile_sub_group_size>) {
    return function.record.required_sub_group_size;
  } else {
    return {};  // Zero says that the kernel has no such requirement, or that the size is not known.
  }
}

std::size_t kernel::groups_at_once(const queue& target, std::size_t group_size, std::size_t local_bytes) const {
  if (group_size == 0) detail::fail(errc::invalid, "the size of a work-group is zero");
  const device own = target.get_device();
  return detail::groups_at_once(load(kernel_of(*this), own), unwrap(own).capabilities(), group_size, local_bytes);
}

namespace on_queue = ext::oneapi::experimental::info::kernel_queue_specific;

template <>
SHEAF_API std::size_t kernel::ext_oneapi_get_info<on_queue::max_work_group_size>(const queue& target) const {
  return load(kernel_of(*this), target.get_device()).max_group_size;
}

template <>
SHEAF_API std::size_t kernel::ext_oneapi_get_info<on_queue::max_num_work_groups>(const queue& target) const {
  return groups_at_once(target, ext_oneapi_get_info<on_queue::max_work_group_size>(target), 0);
}

#define SHEAF_FOR_KERNEL(name, type) SHEAF_INSTANTIATE_INFO(kernel, query, kernel, name, )
#define SHEAF_FOR_KERNEL_ON_DEVICE(name, type) \
  SHEAF_INSTANTIATE_INFO(kernel, get_info, kernel_device_specific, name, const device&)
SHEAF_KERNEL_INFO(SHEAF_FOR_KERNEL)
SHEAF_KERNEL_DEVICE_INFO(SHEAF_FOR_KERNEL_ON_DEVICE)

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle) {
  const Bundle& source = bundle_of(bundle);
  if (source.owner.get() != &impl_.submission().queue().context()) {
    detail::fail(errc::invalid, "the kernel bundle is of another context than the queue");
  }
  if (impl_.has_specializations()) {
    detail::fail(errc::invalid,
                 "a command group cannot have both a kernel bundle and specialization constants of its own");
  }
  impl_.use_bundle(internals::of(static_cast<const detail::bundle_core&>(bundle)));
  if (!source.values.empty()) impl_.specializations() = source.values;
}

void handler::refuse_if_bundled() const {
  if (impl_.has_bundle())
    detail::fail(errc::invalid, "with a kernel bundle, specialization constants come from the bundle");
}

}  // namespace sycl
