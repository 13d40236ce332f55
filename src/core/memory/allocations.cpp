#include "core/memory/allocations.hpp"

#include "core/schedule/context.hpp"
#include "core/schedule/device.hpp"
#include "core/schedule/waits.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

std::uintptr_t disguise(const void* address) { return ~reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

class Allocation final : public Object, public blocks::Pooled, private Deferred {
 public:
  static constexpr Rank rank = Rank::timeline;

  Allocation(Context& context, Device& device, std::size_t size) noexcept
      : Object(Kind::allocation), context_(context), device_(device), size_(size) {}

  ~Allocation() override {
    if (key_ == disguise(nullptr)) return;
    is_deferred_ ? device_.memory().release_expected(block()) : device_.memory().release(block());
  }

  void hold(Block block) {
    key_ = disguise(block.address);
    capacity_ = block.capacity;
    memory_kind_ = block.kind;
  }

  std::uintptr_t key() const { return key_; }
  AllocationInfo info() const { return {block().address, size_, memory_kind_, &device_, context_.get()}; }

  // Not called once the checker has been told of the free.
  void describe(Description& description) const override { description.holds(context_.get()); }

  // Called by somebody who holds the context, so that no user's handler is destroyed here or later.
  void free_after(Points stamps) noexcept {
    context_ = {};
    if (stamps.empty()) return release();
    stamps_ = std::move(stamps);
    is_deferred_ = true;
    device_.memory().expect(block());
    defer();
  }

 private:
  Block block() const { return {reinterpret_cast<void*>(~key_), capacity_, memory_kind_}; }

  Point take_point() noexcept override {
    if (stamps_.empty()) return {};
    const Point stamp = stamps_.back();
    stamps_.pop_back();
    return stamp;
  }

  void finish() noexcept override { release(); }

  Owned<Context, rank> context_;
  Device& device_;
  const std::size_t size_;
  std::uintptr_t key_ = disguise(nullptr);
  std::size_t capacity_ = 0;
  MemoryKind memory_kind_ = MemoryKind::device;
  bool is_deferred_ = false;
  Points stamps_;
};

void* Allocations::allocate(Context& context, Device& device, MemoryKind kind, std::size_t bytes,
                            std::size_t alignment) {
  context.require_own();
  if (device.linger_if_closed()) return nullptr;
  Ref<Allocation> allocation = make<Allocation>(context, device, bytes);
  const Block block = device.memory().allocate(kind, bytes, alignment);
  if (block.address == nullptr) return nullptr;
  allocation->hold(block);
  const std::lock_guard lock(mutex_);
  live_.emplace(allocation->key(), allocation.get());
  if (checker) checker->allocated(*allocation, allocation->info());
  allocation.detach();
  return block.address;
}

void Allocations::free(void* address, Context& context) {
  context.require_own();
  Points stamps = context.busy_points();
  std::unique_lock lock(mutex_);
  const auto found = live_.find(disguise(address));
  if (found == live_.end() || found->second->info().context != &context) {
    const char* reason = found != live_.end() ? "it was allocated in another context"
                         : containing(address) != nullptr
                             ? "it is inside an allocation, not at its start"
                             : "it has been freed already, or was never allocated by Sheaf";
    lock.unlock();
    if (checker) checker->refused_free(address);
    throw Error(Fault::invalid, "cannot free " + format_address(address) + ": " + reason);
  }
  Allocation& allocation = *found->second;
  live_.erase(found);
  if (checker) checker->freed(address);
  lock.unlock();
  allocation.free_after(std::move(stamps));
}

std::optional<AllocationInfo> Allocations::find(const void* address) {
  const std::lock_guard lock(mutex_);
  const Allocation* allocation = containing(address);
  return allocation != nullptr ? std::optional(allocation->info()) : std::nullopt;
}

const Allocation* Allocations::containing(const void* address) const {
  const auto nearest = live_.lower_bound(disguise(address));
  if (nearest == live_.end()) return nullptr;
  const std::size_t offset = nearest->first - disguise(address);
  return offset == 0 || offset < nearest->second->info().size ? nearest->second : nullptr;
}

}  // namespace sheaf::detail
