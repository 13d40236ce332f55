#include "faces/hip/resources.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "faces/hip/own_instance.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

using Granules = std::vector<std::uint32_t>;

struct Shares {
  std::mutex mutex;
  std::set<Share> all;
  std::set<std::uint64_t> addresses;
};

const Share& intern(HipDevice& device, Granules granules) {
  Shares& shares = own_instance<Shares>();
  const std::lock_guard lock(shares.mutex);
  const Share& share = *shares.all.insert({&device, std::move(granules)}).first;
  shares.addresses.insert(number_of(&share));
  return share;
}

// A device that cannot be cut is one granule.
std::vector<std::uint32_t> granule_sizes(const HipDevice& device) {
  std::vector<std::uint32_t> sizes = device.extras().granules();
  if (sizes.empty()) sizes.push_back(device.core.info().compute_units);
  return sizes;
}

const Share& or_whole(HipDevice& device, const Share* share) {
  if (share != nullptr) return *share;
  Granules all(granule_sizes(device).size());
  std::iota(all.begin(), all.end(), 0);
  return intern(device, std::move(all));
}

hipDevResource resource_of(const Share& share, std::uint64_t split) {
  if (share.granules.empty()) return {};
  const std::vector<std::uint32_t> sizes = granule_sizes(*share.device);
  unsigned count = 0;
  for (const std::uint32_t granule : share.granules) count += sizes[granule];
  return {hipDevResourceTypeSm, {number_of(&share), split}, {count, sizes.front(), sizes.front(), 0}, nullptr};
}

const Share& share_in(const hipDevResource& resource) {
  require(resource.type == hipDevResourceTypeSm, hipErrorInvalidResourceType);
  return share_at(resource.reserved[0]);
}

// Cuts parts off the front of a resource. A last granule of an odd size goes only to the remainder.
class Splitter {
 public:
  explicit Splitter(const hipDevResource* whole) : whole_(share_in(at(whole))), left_(whole_.granules) {
    const std::vector<std::uint32_t> sizes = granule_sizes(*whole_.device);
    unit_ = sizes.front();
    odd_ = sizes[left_.back()] != unit_ ? 1 : 0;
  }

  unsigned unit() const { return unit_; }
  std::size_t granules_left() const { return left_.size() - odd_; }

  hipDevResource cut(std::size_t granules) {
    const std::span part = left_.first(granules);
    left_ = left_.subspan(granules);
    return resource_of(intern(*whole_.device, {part.begin(), part.end()}), id_);
  }

  void finish(hipDevResource* remainder) {
    if (remainder != nullptr) *remainder = cut(left_.size());
  }

 private:
  const std::uint64_t id_ = new_id();
  const Share& whole_;
  std::span<const std::uint32_t> left_;
  unsigned unit_;
  std::size_t odd_;
};

// Calls `visit(granule, bit)` for each compute unit that a mask of this length covers.
template <class Visitor>
void for_each_unit(const HipDevice& device, std::uint32_t words, Visitor visit) {
  const std::vector<std::uint32_t> sizes = granule_sizes(device);
  std::size_t unit = 0;
  for (std::uint32_t granule = 0; granule < sizes.size(); ++granule) {
    for (const std::size_t end = unit + sizes[granule]; unit < end && unit / 32 < words; ++unit) visit(granule, unit);
  }
}

}  // namespace

const Share& share_at(std::uint64_t address) {
  Shares& shares = own_instance<Shares>();
  const std::lock_guard lock(shares.mutex);
  require(shares.addresses.contains(address));
  return *reinterpret_cast<const Share*>(address);
}

backend::Partition* partition_of(const Share* share) {
  if (share == nullptr || share->granules.size() == granule_sizes(*share->device).size()) return nullptr;
  return share->device->extras().partition(share->granules);
}

void get_resource(HipDevice& device, const Share* share, hipDevResource* resource, hipDevResourceType type) {
  require(resource != nullptr);
  require(type == hipDevResourceTypeSm, hipErrorInvalidResourceType);
  *resource = resource_of(or_whole(device, share), new_id());
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipDeviceGetDevResource(int device, hipDevResource* resource, hipDevResourceType type) {
  return api([&] { get_resource(HipDevice::numbered(device), nullptr, resource, type); });
}

hipError_t hipStreamGetDevResource(hipStream_t stream, hipDevResource* resource, hipDevResourceType type) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    get_resource(named->device(), named->options().share, resource, type);
  });
}

hipError_t hipDevSmResourceSplitByCount(hipDevResource* parts, unsigned* count, const hipDevResource* whole,
                                        hipDevResource* remainder, unsigned flags, unsigned least_size) {
  return api([&] {
    require(count != nullptr && flags == 0 && (parts == nullptr || *count != 0));
    Splitter splitter(whole);
    const std::size_t granules = least_size == 0 ? 1 : (least_size - 1) / splitter.unit() + 1;
    const auto fitting = static_cast<unsigned>(splitter.granules_left() / granules);
    *count = parts != nullptr ? std::min(*count, fitting) : fitting;
    if (parts == nullptr) return;
    require(fitting != 0, hipErrorInvalidResourceConfiguration);
    for (hipDevResource& part : std::span(parts, *count)) part = splitter.cut(granules);
    splitter.finish(remainder);
  });
}

hipError_t hipDevSmResourceSplit(hipDevResource* parts, unsigned count, const hipDevResource* whole,
                                 hipDevResource* remainder, unsigned flags, hipDevSmResourceGroupParams* sizes) {
  return api([&] {
    require(sizes != nullptr && count != 0 && flags == 0);
    Splitter splitter(whole);
    const unsigned unit = splitter.unit();
    std::size_t claimed = 0;
    std::size_t open_groups = 0;
    for (const hipDevSmResourceGroupParams& group : std::span(sizes, count)) {
      require(group.smCount % unit == 0 && group.coscheduledSmCount <= unit, hipErrorInvalidResourceConfiguration);
      claimed += group.smCount / unit;
      open_groups += group.smCount == 0 ? 1 : 0;
    }
    require(claimed + open_groups <= splitter.granules_left(), hipErrorInvalidResourceConfiguration);
    // Groups that name no size share what the others leave.
    const auto chosen =
        static_cast<unsigned>((splitter.granules_left() - claimed) / std::max<std::size_t>(open_groups, 1));
    for (unsigned index = 0; index < count; ++index) {
      if (sizes[index].smCount == 0) sizes[index].smCount = chosen * unit;
      const hipDevResource part = splitter.cut(sizes[index].smCount / unit);
      if (parts != nullptr) parts[index] = part;
    }
    splitter.finish(remainder);
  });
}

hipError_t hipDevResourceGenerateDesc(hipDevResourceDesc_t* description, hipDevResource* resources, unsigned count) {
  return api([&] {
    require(description != nullptr && resources != nullptr && count != 0);
    Granules granules;
    for (const hipDevResource& resource : std::span(resources, count)) {
      std::ranges::copy(share_in(resource).granules, std::back_inserter(granules));
      require(resource.reserved[1] == resources->reserved[1], hipErrorInvalidResourceConfiguration);
    }
    std::ranges::sort(granules);
    require(std::ranges::adjacent_find(granules) == granules.end(), hipErrorInvalidResourceConfiguration);
    *description =
        reinterpret_cast<hipDevResourceDesc_t>(number_of(&intern(*share_in(*resources).device, std::move(granules))));
  });
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
  return api([&] {
    require(stream != nullptr && words != 0 && mask != nullptr);
    HipDevice& device = HipDevice::current();
    Granules granules;
    for_each_unit(device, words, [&](std::uint32_t granule, std::size_t unit) {
      const bool is_new = granules.empty() || granules.back() != granule;
      if (is_new && (mask[unit / 32] >> unit % 32 & 1) != 0) granules.push_back(granule);
    });
    // A mask that selects nothing stands for the whole device.
    *stream =
        give(Stream::create(device, {.share = granules.empty() ? nullptr : &intern(device, std::move(granules))}));
  });
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    require(mask != nullptr && std::uint64_t{words} * 32 >= named->device().core.info().compute_units);
    const Share& share = or_whole(named->device(), named->options().share);
    std::fill_n(mask, words, 0);
    for_each_unit(named->device(), words, [&](std::uint32_t granule, std::size_t unit) {
      if (std::ranges::binary_search(share.granules, granule)) mask[unit / 32] |= 1U << unit % 32;
    });
  });
}
