// Makes accessors, and finds them again in closures by their keys (see accessor_core.hpp).
#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/process/root.hpp"
#include "core/schedule/host_access.hpp"
#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"
#include "faces/sycl/buffer_object.hpp"

namespace sycl::detail {
namespace {

// A key is this pattern, which is no address and a NaN as a double, then the storage's id, then the placeholder bit.
constexpr std::uint64_t key_pattern = 0xFFF5'9E00'0000'0000;
constexpr std::uint64_t key_mask = 0xFFFF'FF00'0000'0000;
constexpr std::uint64_t local_key = 0xFFF5'9D3B'71C4'E2A6;

std::uint64_t key_of(const core::Storage& storage) { return key_pattern | storage.id() << 1; }
std::uint64_t id_in(std::uint64_t key) { return (key & ~key_mask) >> 1; }

// Closures are searched for placeholders only in programs that make any. Relaxed: the accessor itself is passed on.
constinit std::atomic<bool> has_made_placeholder{false};

std::uint32_t new_serial() {
  constexpr std::uint32_t batch = 4096;
  static constinit std::atomic<std::uint32_t> next_batch{0};
  static constinit thread_local std::uint32_t next = 0;
  if (next % batch == 0) next = next_batch.fetch_add(batch, std::memory_order_relaxed);
  return next++;
}

core::Use use_of(const access_request& request, std::size_t begin, std::size_t end, core::Queue* queue) {
  if (request.no_init && request.mode == access_mode::read) {
    fail(errc::invalid, "property::no_init cannot be used with an accessor that only reads");
  }
  const bool discards =
      request.no_init || request.mode == access_mode::discard_write || request.mode == access_mode::discard_read_write;
  core::Device* memory = queue == nullptr || request.is_on_host ? nullptr : core::Storage::memory_of(queue->device());
  return {begin, end, request.mode != access_mode::read, discards && request.is_whole, memory};
}

class HostAccessor final : public core::Object {
 public:
  static constexpr core::Rank rank = core::Rank::graph;

  HostAccessor(Buffer& source, const core::Use& use)
      : Object(core::Kind::host_accessor), buffer_(source), access_(source.storage(), use) {}

  std::byte* data() const { return access_.data(); }

  void describe(core::Description& description) const override {
    description.holds(buffer_.get());
    description.blocks(access_.timeline());
  }

 private:
  core::Owned<Buffer, rank> buffer_;
  core::HostAccess access_;
};

// Calls `visit(key, address)` with references to each pair of words in the closure that could be an accessor's.
template <class Visitor>
void scan(const core::backend::Operation& operation, Visitor visit) {
  static_assert(offsetof(accessor_core, address) == 0 && offsetof(accessor_core, key) == sizeof(std::uint64_t));
  auto* bytes = static_cast<char*>(operation.closure);
  for (std::size_t offset = 0; offset + sizeof(accessor_core) <= operation.closure_size; offset += 8) {
    std::uint64_t words[2];
    std::memcpy(words, bytes + offset, sizeof(words));
    if (visit(words[1], words[0])) std::memcpy(bytes + offset, words, sizeof(words));
  }
}

core::Submission::Requirement* find_requirement(core::Submission& submission, std::uint64_t key) {
  auto& requirements = submission.requirements();
  const auto found =
      std::ranges::find_if(requirements, [&](const auto& each) { return each.storage->id() == id_in(key); });
  return found != requirements.end() ? &*found : nullptr;
}

// A host task that was given accessors for the device can only mean to use them on the host.
void move_to_host(core::Submission& submission, core::Submission::Requirement& requirement) {
  const auto old_start = reinterpret_cast<std::uint64_t>(requirement.address);
  requirement.use.device = nullptr;
  requirement.address = requirement.storage->address_in(nullptr);
  scan(submission.command().operation, [&](std::uint64_t& key, std::uint64_t& address) {
    if (key != key_of(*requirement.storage) || address - old_start >= requirement.storage->size()) return false;
    address += reinterpret_cast<std::uint64_t>(requirement.address) - old_start;
    return true;
  });
}

void bind_placeholders(core::Submission& submission) {
  scan(submission.command().operation, [&](std::uint64_t& key, std::uint64_t& address) {
    if ((key & key_mask) != key_pattern || (key & accessor_core::placeholder_bit) == 0) return false;
    if (const auto* requirement = find_requirement(submission, key)) {
      address += reinterpret_cast<std::uint64_t>(requirement->address);
      key &= ~accessor_core::placeholder_bit;
      return true;
    }
    if (submission.command().kernel != nullptr && core::Root::get().storages().find(id_in(key))) {
      fail(errc::kernel_argument, "a kernel captured a placeholder accessor that was not passed to handler::require");
    }
    return false;
  });
}

}  // namespace

accessor_core make_accessor(const handle& buffer, command_group* commands, const access_request& request) {
  const auto& source = object_of<Buffer>(buffer);
  core::Submission* submission = commands != nullptr ? &commands->submission() : nullptr;
  const core::Use use =
      use_of(request, source.begin(), source.end(), submission != nullptr ? &submission->queue() : nullptr);
  std::uintptr_t address = source.begin() + request.offset;
  std::uint64_t key = key_of(source.storage());
  if (submission != nullptr) {
    address += reinterpret_cast<std::uintptr_t>(guarded([&] { return submission->require(source.storage(), use); }));
  } else {
    has_made_placeholder.store(true, std::memory_order_relaxed);
    key |= accessor_core::placeholder_bit;
  }
  return {reinterpret_cast<char*>(address), key, new_serial(), request.no_init};
}

accessor_core make_local_accessor(command_group& commands, std::size_t count, std::size_t element_size,
                                  std::size_t alignment) {
  const std::size_t bytes = count > SIZE_MAX / element_size ? SIZE_MAX : count * element_size;
  return {reinterpret_cast<char*>(commands.reserve_local(bytes, alignment)), local_key, new_serial()};
}

accessor_core make_host_accessor(const handle& buffer, const access_request& request, handle& holder) {
  auto& source = object_of<Buffer>(buffer);
  if (source.storage().recorded_in != 0)
    fail(errc::invalid, "the host cannot access a buffer that a modifiable graph uses");
  const core::Use use = use_of(request, source.begin(), source.end(), nullptr);
  core::Ref<HostAccessor> access = guarded([&] { return core::make<HostAccessor>(source, use); });
  char* address = reinterpret_cast<char*>(access->data()) + source.begin() + request.offset;
  holder = to_handle(std::move(access));
  return {address, key_of(source.storage()), new_serial(), request.no_init};
}

void command_group::require(const accessor_core& accessor, const access_request& request, std::size_t buffer_bytes) {
  if (!accessor.is_placeholder()) return;
  guarded([&] {
    const core::Ref<core::Storage> storage = core::Root::get().storages().find(id_in(accessor.key));
    if (!storage) fail(errc::invalid, "a placeholder accessor was used after its buffer had been destroyed");
    const std::size_t begin = reinterpret_cast<std::uintptr_t>(accessor.address) - request.offset;
    submission_.require(*storage, use_of(request, begin, begin + buffer_bytes, &submission_.queue()));
  });
}

char* command_group::address_of(const accessor_core& accessor) const {
  if (!accessor.is_placeholder()) return accessor.address;
  return static_cast<char*>(find_requirement(submission_, accessor.key)->address) +
         reinterpret_cast<std::uintptr_t>(accessor.address);
}

void command_group::set_update_host(const accessor_core& accessor) {
  guarded([&] {
    submission_.set_nothing();
    if (auto* requirement = find_requirement(submission_, accessor.key)) {
      requirement->use.writes = requirement->use.discards = false;
      move_to_host(submission_, *requirement);
    }
  });
}

void command_group::finish() {
  const core::Command& command = submission_.command();
  if (command.place == core::Command::Place::host) {
    for (auto& requirement : submission_.requirements()) {
      if (requirement.use.device != nullptr && !uses_device_memory_) move_to_host(submission_, requirement);
    }
  } else if (command.kernel == nullptr) {
    return;
  }
  if (has_made_placeholder.load(std::memory_order_relaxed)) bind_placeholders(submission_);
  if (command.operation.shape.local_bytes == 0 || !command.operation.shape.is_free()) return;
  scan(command.operation, [](std::uint64_t key, std::uint64_t /*address*/) {
    if (key == local_key) fail(errc::kernel_argument, "a local_accessor can only be used in a kernel with work-groups");
    return false;
  });
}

}  // namespace sycl::detail
