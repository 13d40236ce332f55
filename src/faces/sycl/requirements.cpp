#include "faces/sycl/requirements.hpp"

#include <bit>
#include <span>

#include <boost/container/static_vector.hpp>

#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"
#include "support/text.hpp"

namespace sycl::detail {
namespace {

using sheaf::detail::kernel_record;

#define SHEAF_ASPECT_NAME(name) #name,
constexpr const char* aspect_names[] = {SHEAF_ASPECTS(SHEAF_ASPECT_NAME)};

// Launches read these, so they are not on the heap.
using GroupSizes = boost::container::static_vector<std::size_t, 3>;

std::span<const std::size_t> view_of(const GroupSizes& sizes) { return {sizes.data(), sizes.size()}; }

// In the attribute's order.
GroupSizes required_sizes(const kernel_record& kernel) {
  GroupSizes sizes;
  constexpr std::uint64_t base = kernel_record::most_required + 1;
  for (std::uint64_t rest = kernel.required_group_size; rest != 0; rest /= base) {
    sizes.insert(sizes.begin(), rest % base);
  }
  return sizes;
}

bool fits(const GroupSizes& sizes, const core::backend::Capabilities& facts) {
  std::uint64_t items = 1;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::size_t size = sizes[sizes.size() - 1 - axis];
    if (size > facts.max_local[axis]) return false;
    items *= size;
  }
  return items <= facts.max_group_size;
}

// As in "8, 16 or 32".
std::string alternatives(const std::vector<std::size_t>& sizes) {
  std::string text;
  for (const std::size_t size : sizes) {
    if (!text.empty()) text += size == sizes.back() ? " or " : ", ";
    text += std::to_string(size);
  }
  return text;
}

}  // namespace

std::vector<std::size_t> sub_group_sizes_of(const core::backend::Capabilities& facts) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = 1; size <= facts.sub_group_sizes; size *= 2) {
    if ((facts.sub_group_sizes & size) != 0) sizes.push_back(size);
  }
  return sizes;
}

std::vector<std::size_t> listed_sub_group_sizes(const core::backend::Capabilities& facts) {
  std::vector<std::size_t> sizes = sub_group_sizes_of(facts);
  const std::string wanted = core::setting("SHEAF_SUB_GROUP_SIZE");
  if (wanted.empty()) return sizes;
  const unsigned size = core::parse_count(wanted).value_or(0);
  if (std::ranges::count(sizes, size) != 0) return {size};
  core::warn("SHEAF_SUB_GROUP_SIZE is '" + wanted + "', but the sub-groups of " + facts.name + " have " +
             alternatives(sizes) + " work-items; ignoring it");
  return sizes;
}

std::optional<std::string> unmet_requirement(const kernel_record& kernel, const device& target) {
  const core::backend::Capabilities& facts = unwrap(target).capabilities();
  const std::uint64_t width = sub_group_size_of(kernel);
  if (!std::has_single_bit(width) || (facts.sub_group_sizes & width) == 0) {
    return "it requires sub-groups of " + std::to_string(width) + " work-items, and the device's have " +
           alternatives(sub_group_sizes_of(facts));
  }
  if (const GroupSizes sizes = required_sizes(kernel); !fits(sizes, facts)) {
    return "it requires work-groups of " + spelt(view_of(sizes)) + ", which is more than the device allows";
  }
  for (std::uint64_t rest = kernel.required_aspects; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    if (!target.has(static_cast<aspect>(index))) return std::string("it requires aspect::") + aspect_names[index];
  }
  return std::nullopt;
}

std::uint64_t sub_group_size_of(const kernel_record& kernel) {
  return kernel.required_sub_group_size != 0 ? kernel.required_sub_group_size : core::sub_group_size;
}

range<3> required_group_size(const kernel_record& kernel) {
  GroupSizes sizes = required_sizes(kernel);
  sizes.resize(3, sizes.empty() ? 0 : 1);
  return {sizes[0], sizes[1], sizes[2]};
}

std::size_t groups_at_once(const core::backend::Function& function, const core::backend::Capabilities& facts,
                           std::size_t group_size, std::size_t local_bytes) {
  return std::size_t{facts.compute_units} * function.groups_per_unit(group_size, local_bytes);
}

void command_group::check_device(const kernel_record& kernel) const {
  core::Device& target = submission_.queue().device();
  if (const std::optional<std::string> why = unmet_requirement(kernel, wrap(target))) {
    fail(errc::kernel_not_supported,
         core::backend::describe(kernel) + " cannot run on " + target.capabilities().name + ": " + *why);
  }
}

void command_group::check_group_size(const kernel_record& kernel, int dimensions, const std::size_t* local) const {
  check_device(kernel);
  const GroupSizes required = required_sizes(kernel);
  const std::span<const std::size_t> given(local, dimensions);
  // SYCL 1.2.1 had three sizes whatever the dimensions, and programs still pad them with ones at either end.
  const auto without_padding = [&](bool at_front) {
    std::span<const std::size_t> sizes = view_of(required);
    while (sizes.size() > given.size() && (at_front ? sizes.front() : sizes.back()) == 1) {
      sizes = sizes.subspan(at_front ? 1 : 0, sizes.size() - 1);
    }
    return sizes;
  };
  if (std::ranges::equal(given, without_padding(true)) || std::ranges::equal(given, without_padding(false))) return;
  fail(errc::nd_range, core::backend::describe(kernel) + " requires the local range " + spelt(view_of(required)) +
                           ", and was launched with " + spelt(given));
}

void command_group::meet_requests(const kernel_record& kernel) {
  core::backend::Operation& launch = submission_.command().operation;
  if (launch.kind != core::backend::Operation::Kind::launch || launch.shape.is_free()) return;
  const std::uint32_t* local = launch.shape.local;
  const std::size_t items = std::size_t{local[0]} * local[1] * local[2];
  if (items > requests_->most_items || !std::equal(local, local + 3, requests_->most_local, std::less_equal<>())) {
    fail(errc::nd_range, core::backend::describe(kernel) + " has work-groups beyond the limit in its properties");
  }
  if (!requests_->is_cooperative) return;
  const core::backend::Capabilities& facts = submission_.queue().device().capabilities();
  if (!facts.has_cooperative_launch) fail(errc::feature_not_supported, facts.name + " cannot synchronise a root group");
  const std::size_t room = groups_at_once(*launch.function, facts, items, launch.shape.local_bytes);
  if (launch.shape.units() > room) {
    fail(errc::nd_range, core::backend::describe(kernel) + " has use_root_sync and " +
                             std::to_string(launch.shape.units()) + " work-groups, but the device runs only " +
                             std::to_string(room) + " at once");
  }
  launch.is_cooperative = true;
}

void command_group::pick_group_size(const kernel_record& kernel, int dimensions, std::size_t* local) {
  const GroupSizes required = required_sizes(kernel);
  if (std::ssize(required) == dimensions) std::ranges::copy(required, local);
}

void command_group::choose_group_size(const kernel_record& kernel, int dimensions, std::size_t* local) const {
  constexpr std::size_t gpu_sizes[3][3] = {{128}, {8, 16}, {2, 8, 8}};
  const core::backend::Capabilities& facts = submission_.queue().device().capabilities();
  if (facts.is_gpu && facts.max_group_size >= gpu_sizes[0][0])
    std::copy_n(gpu_sizes[dimensions - 1], dimensions, local);
  pick_group_size(kernel, dimensions, local);
}

}  // namespace sycl::detail
