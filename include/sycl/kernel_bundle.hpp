// sycl::kernel_bundle: some of the program's kernels, for some devices, with values for specialization constants.
//
// Kernels are compiled with the program, and specialization constants are passed as arguments. So every state of a
// bundle holds the same things, and getting an executable one loads its kernels on its devices.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <sycl/detail/specialization_values.hpp>
#include <sycl/kernel.hpp>

namespace sycl {

namespace detail {

// The part that is the same in all states.
class SHEAF_API bundle_core {
 public:
  bundle_core(const context& owner, array_view<device> devices, array_view<kernel_id> kernels, bundle_state state);
  // All the parts' kernels and values. With no `devices`, it is for those that all the parts have.
  bundle_core(array_view<bundle_core> parts, const array_view<device>* devices, bundle_state state);

  // The kernels that can run on one of the devices.
  static fixed_array<kernel_id> kernels_for(const context& owner, array_view<device> devices);

  bool empty() const noexcept { return kernels().empty(); }
  backend get_backend() const noexcept { return get_context().get_backend(); }
  context get_context() const noexcept;
  bool has_kernel(const kernel_id& wanted) const noexcept;
  bool has_kernel(const kernel_id& wanted, const device& target) const noexcept;

  template <class Name, class... Device>
  SHEAF_LOCAL bool has_kernel(const Device&... target) const noexcept {
    return has_kernel(get_kernel_id<Name>(), target...);
  }

 protected:
  // Both last as long as the bundle.
  array_view<device> devices() const noexcept;
  array_view<kernel_id> kernels() const noexcept;
  kernel kernel_for(const kernel_id& wanted) const;
  specialization_values& values() const;
  // Whether a kernel may read the constant that has this hash; for zero, any constant.
  bool reads_specialization(std::uint64_t key) const noexcept;

 private:
  friend struct internals;
  bundle_core(internals, handle impl) : impl_(std::move(impl)) {}

  handle impl_;
};

}  // namespace detail

// One kernel of a bundle.
template <bundle_state State>
class device_image : public detail::shared_identity<device_image<State>> {
 public:
  bool has_kernel(const kernel_id& wanted) const noexcept { return wanted == kernel_; }
  bool has_kernel(const kernel_id& wanted, const device& target) const noexcept {
    return has_kernel(wanted) && bundle_.has_kernel(wanted, target);
  }

 private:
  friend struct detail::internals;
  device_image(detail::internals, detail::bundle_core bundle, const kernel_id& kernel)
      : impl_(detail::internals::of(kernel)), bundle_(std::move(bundle)), kernel_(kernel) {}

  [[maybe_unused]] const void* impl_;
  detail::bundle_core bundle_;
  kernel_id kernel_;
};

template <bundle_state State>
class kernel_bundle : public detail::shared_identity<kernel_bundle<State>>, public detail::bundle_core {
 public:
  using device_image_iterator = const device_image<State>*;

  SHEAF_FLAG_DEPENDENT std::vector<device> get_devices() const noexcept { return {devices().begin(), devices().end()}; }
  SHEAF_FLAG_DEPENDENT std::vector<kernel_id> get_kernel_ids() const { return {kernels().begin(), kernels().end()}; }

  kernel get_kernel(const kernel_id& wanted) const {
    static_assert(State == bundle_state::executable, "only an executable bundle has kernel objects");
    return kernel_for(wanted);
  }
  template <class Name>
  SHEAF_LOCAL kernel get_kernel() const {
    return get_kernel(get_kernel_id<Name>());
  }

  bool contains_specialization_constants() const noexcept { return reads_specialization(0); }
  bool native_specialization_constant() const noexcept { return false; }
  template <auto& Id>
  bool has_specialization_constant() const noexcept {
    return reads_specialization(detail::hash_of_id<Id>());
  }
  template <auto& Id>
  void set_specialization_constant(detail::specialization_t<Id> value) {
    static_assert(State == bundle_state::input, "only an input bundle's specialization constants can be set");
    values().template set<Id>(value);
  }
  template <auto& Id>
  detail::specialization_t<Id> get_specialization_constant() const {
    return values().template get<Id>();
  }

  device_image_iterator begin() const { return images_->begin(); }
  device_image_iterator end() const { return images_->end(); }

 private:
  friend struct detail::internals;
  kernel_bundle(detail::internals, const bundle_core& core) : bundle_core(core) {
    std::vector<device_image<State>> images;
    for (const kernel_id& id : kernels()) images.push_back(detail::internals::make<device_image<State>>(core, id));
    images_ = std::make_shared<const detail::fixed_array<device_image<State>>>(images);
  }

  std::shared_ptr<const detail::fixed_array<device_image<State>>> images_;
};

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       const std::vector<kernel_id>& kernels) {
  return detail::internals::make<kernel_bundle<State>>(detail::bundle_core(owner, devices, kernels, State));
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  const detail::fixed_array<kernel_id> kernels = detail::bundle_core::kernels_for(owner, devices);
  return detail::internals::make<kernel_bundle<State>>(detail::bundle_core(owner, devices, kernels, State));
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<State>(owner, owner.get_devices());
}

template <class Name, bundle_state State>
SHEAF_LOCAL kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return get_kernel_bundle<State>(owner, devices, {get_kernel_id<Name>()});
}

template <class Name, bundle_state State>
SHEAF_LOCAL kernel_bundle<State> get_kernel_bundle(const context& owner) {
  return get_kernel_bundle<Name, State>(owner, owner.get_devices());
}

template <bundle_state State, class Selector,
          std::enable_if_t<std::is_invocable_r_v<bool, Selector&, const device_image<State>&>, int> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices, Selector selector) {
  const kernel_bundle<State> all = get_kernel_bundle<State>(owner, devices);
  std::vector<kernel_id> chosen;
  auto image = all.begin();
  for (const kernel_id& id : all.get_kernel_ids()) {
    if (selector(*image++)) chosen.push_back(id);
  }
  return get_kernel_bundle<State>(owner, devices, chosen);
}

template <bundle_state State, class Selector,
          std::enable_if_t<std::is_invocable_r_v<bool, Selector&, const device_image<State>&>, int> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, Selector selector) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), selector);
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices,
                       const std::vector<kernel_id>& kernels) {
  const auto all = get_kernel_bundle<bundle_state::input>(owner, devices);
  for (const kernel_id& wanted : kernels) {
    if (!all.has_kernel(wanted)) return false;
  }
  return !all.empty();
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<kernel_id>& kernels) {
  return has_kernel_bundle<State>(owner, owner.get_devices(), kernels);
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return has_kernel_bundle<State>(owner, devices, {});
}

template <bundle_state State>
bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<State>(owner, owner.get_devices());
}

template <class Name, bundle_state State>
SHEAF_LOCAL bool has_kernel_bundle(const context& owner, const std::vector<device>& devices) {
  return has_kernel_bundle<State>(owner, devices, {get_kernel_id<Name>()});
}

template <class Name, bundle_state State>
SHEAF_LOCAL bool has_kernel_bundle(const context& owner) {
  return has_kernel_bundle<Name, State>(owner, owner.get_devices());
}

namespace detail {

template <bundle_state To, class Bundles>
kernel_bundle<To> combine(const Bundles& bundles, const std::vector<device>* devices) {
  const std::vector<bundle_core> parts(bundles.begin(), bundles.end());
  if (devices == nullptr) return internals::make<kernel_bundle<To>>(bundle_core(parts, nullptr, To));
  const array_view<device> chosen = *devices;
  return internals::make<kernel_bundle<To>>(bundle_core(parts, &chosen, To));
}
template <bundle_state To, bundle_state From>
kernel_bundle<To> combine(const kernel_bundle<From>& bundle, const std::vector<device>* devices) {
  return combine<To>(std::vector<bundle_core>{bundle}, devices);
}

}  // namespace detail

#define SHEAF_BUNDLE_STEP(name, From, To)                                                    \
  template <class = void>                                                                    \
  kernel_bundle<bundle_state::To> name(const From& from, const property_list& = {}) {        \
    return detail::combine<bundle_state::To>(from, nullptr);                                 \
  }                                                                                          \
  template <class = void>                                                                    \
  kernel_bundle<bundle_state::To> name(const From& from, const std::vector<device>& devices, \
                                       const property_list& = {}) {                          \
    return detail::combine<bundle_state::To>(from, &devices);                                \
  }
SHEAF_BUNDLE_STEP(compile, kernel_bundle<bundle_state::input>, object)
SHEAF_BUNDLE_STEP(build, kernel_bundle<bundle_state::input>, executable)
SHEAF_BUNDLE_STEP(link, kernel_bundle<bundle_state::object>, executable)
SHEAF_BUNDLE_STEP(link, std::vector<kernel_bundle<bundle_state::object>>, executable)
#undef SHEAF_BUNDLE_STEP

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  if (bundles.empty()) return get_kernel_bundle<State>(platform().khr_get_default_context(), std::vector<kernel_id>());
  for (const kernel_bundle<State>& bundle : bundles) {
    if (bundle.get_devices() != bundles.front().get_devices()) {
      detail::fail(errc::invalid, "bundles can only be joined if they are for the same devices");
    }
  }
  return detail::combine<State>(bundles, nullptr);
}

}  // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : sycl::detail::identity_hash<sycl::kernel_bundle<State>> {};
template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::identity_hash<sycl::device_image<State>> {};
