#include "core/schedule/storage.hpp"

#include <algorithm>
#include <cstring>

#include "core/object/registry.hpp"
#include "core/schedule/command.hpp"
#include "core/schedule/timeline.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

template <class List, class Predicate>
void erase_where(List& list, Predicate predicate) {
  list.erase(std::remove_if(list.begin(), list.end(), predicate), list.end());
}

}  // namespace

Storage::Storage(Host host, std::size_t bytes, std::size_t alignment)
    : Object(Kind::storage), size_(bytes), alignment_(alignment), host_(host), copies_(1) {
  registry_of<Storage>().add(id_, *this);
}

void Storage::borrow(void* memory, bool has_contents) noexcept {
  copies_.front().block.address = memory;
  copies_.front().is_current = has_contents;
}

void Storage::stop_borrowing() {
  require_own();
  const auto is_free_to_move = [&] { return !is_address_known_ && copies_.front().block.address != nullptr; };
  if (const std::lock_guard lock(mutex_); !is_free_to_move() || copies_.front().block.capacity != 0) return;
  const Block block = allocate(nullptr);
  const std::lock_guard lock(mutex_);
  if (!is_free_to_move() || copies_.front().block.capacity != 0) return host_.device.memory().release(block);
  std::memcpy(block.address, copies_.front().block.address, size_);
  copies_.front().block = block;
}

Device* Storage::memory_of(Device& device) {
  return device.capabilities().uses_host_memory || device.is_closed() ? nullptr : &device;
}

Block Storage::allocate(Device* device) const {
  const Block block = pool_of(device).allocate(MemoryKind::device, size_, alignment_);
  if (block.address != nullptr) return block;
  throw Error(Fault::out_of_memory, "there is no room for a buffer of " + format_bytes(size_) + " on " +
                                        (device != nullptr ? device->capabilities().name : "the host"));
}

void* Storage::address_in(Device* device) {
  require_own();
  std::unique_lock lock(mutex_);
  is_address_known_ = true;
  if (const Copy* copy = find(device); copy != nullptr && copy->block.address != nullptr) return copy->block.address;
  // Contents pass from one device to another through the host.
  const bool needs_host = device != nullptr && copies_.size() > 1;
  if (find(device) == nullptr) copies_.emplace_back().device = device;
  lock.unlock();
  if (needs_host) address_in(nullptr);
  const Block block = allocate(device);
  lock.lock();
  Block& own = find(device)->block;
  if (own.address == nullptr) {
    own = block;
  } else {
    pool_of(device).release(block);
  }
  return own.address;
}

Point Storage::fetch(const Use& use, const Submitter& submitter) {
  Copy& own = *find(use.device);
  const bool needs_contents = !use.discards || use.begin != 0 || use.end != size_;
  const auto source = std::ranges::find_if(copies_, &Copy::is_current);
  if (!needs_contents || own.is_current || source == copies_.end()) return {};
  make_room(2);
  Copy& host = copies_.front();
  if (!host.is_current) transfer(*source, host, submitter);
  if (!own.is_current) transfer(host, own, submitter);
  return own.filled;
}

void Storage::forget_fetch(Point end) {
  const std::lock_guard lock(mutex_);
  Copy& host = copies_.front();

  if (host.filled == end && std::ranges::count_if(copies_, &Copy::is_current) > 1) host.is_current = false;
}

void Storage::prepare(const Use& use, const Submitter& submitter, std::size_t records, Command& command) {
  make_room(records + 2);
  fetch(use, submitter);
  command.depend_on(find(use.device)->filled);
  for (const Access& access : accesses_) {
    if (use.conflicts_with(access.use)) command.depend_on(access.point);
  }
}

void Storage::transfer(Copy& from, Copy& to, const Submitter& submitter) {
  auto command = std::make_unique<Command>();
  command->operation.kind = backend::Operation::Kind::copy;
  command->operation.source = from.block.address;
  command->operation.destination = to.block.address;
  command->operation.bytes = size_;
  command->observers = 2;  // `filled`, and the access.
  command->depend_on(from.filled);
  command->depend_on(to.filled);
  for (const Access& access : accesses_) {
    if (access.use.writes || access.use.device == to.device) command->depend_on(access.point);
  }
  to.filled = Timeline::submit_alone(from.device != nullptr ? *from.device : *to.device, submitter, command);
  to.is_current = true;
  record({0, size_, false, false, from.device}, to.filled);
}

void Storage::make_room(std::size_t accesses) {
  if (accesses_.size() + accesses <= accesses_.capacity()) return;
  // ThreadSanitizer has to be told of every dependency, even one that is met already.
  if (!sanitizers::watch_order()) erase_where(accesses_, [](const Access& old) { return is_complete(old.point); });
  accesses_.reserve(2 * accesses_.size() + accesses);
}

void Storage::record(const Use& use, Point point) noexcept {
  // What this use comes after, later ones need not know of.
  erase_where(accesses_, [&](const Access& old) {
    const bool is_earlier_read =
        !old.use.writes && old.point.timeline == point.timeline && old.use.device == use.device;
    const bool is_replaced = use.covers(old.use) && (use.writes || is_earlier_read);
    if (is_replaced && old.point.timeline == point.timeline) point.timeline->forget(old.point.ticket);
    return is_replaced;
  });
  accesses_.push_back({use, point});
  if (!use.writes) return;
  is_written_ = true;
  for (Copy& copy : copies_) copy.is_current = copy.device == use.device;
}

void Storage::wait_for_uses(const Use& use) {
  // One at a time, so that a destructor's wait allocates nothing.
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto pending = std::ranges::find_if(accesses_, [&](const Access& access) {
      return use.conflicts_with(access.use) && !is_seen_complete(access.point);
    });
    if (pending == accesses_.end()) return;
    const Point point = pending->point;
    lock.unlock();
    wait_until_complete(point);
  }
}

bool Storage::has_been_written() const {
  const std::lock_guard lock(mutex_);
  return is_written_;
}

const void* Storage::current_on_host() const {
  const std::lock_guard lock(mutex_);
  return copies_.front().is_current ? copies_.front().block.address : nullptr;
}

bool Storage::is_only_on_devices() const {
  const std::lock_guard lock(mutex_);
  return !copies_.front().is_current && std::ranges::any_of(copies_, &Copy::is_current);
}

Storage::Copy* Storage::find(const Device* device) {
  const auto copy = std::ranges::find(copies_, device, &Copy::device);
  return copy != copies_.end() ? &*copy : nullptr;
}

MemoryPool& Storage::pool_of(Device* device) const { return (device != nullptr ? *device : host_.device).memory(); }

void Storage::destroy() noexcept {
  registry_of<Storage>().remove(id_);
  for (const Copy& copy : copies_) pool_of(copy.device).expect(copy.block);
  defer();
}

Point Storage::take_point() noexcept {
  if (accesses_.empty()) return {};
  const Point point = accesses_.back().point;
  accesses_.pop_back();
  return point;
}

void Storage::finish() noexcept {
  for (const Copy& copy : copies_) {
    if (copy.block.capacity != 0) pool_of(copy.device).release_expected(copy.block);
  }
  delete this;
}

}  // namespace sheaf::detail
