// Makes accessors, and finds them again in closures to give them their addresses.
#include <algorithm>
#include <atomic>

#include "core/object/registry.hpp"
#include "core/schedule/host_access.hpp"
#include "faces/sycl/accessor_keys.hpp"
#include "faces/sycl/buffer_object.hpp"

namespace sycl::detail {
namespace {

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

core::Submission::Requirement* find_requirement(core::Submission& submission, std::uint64_t key) {
  auto& requirements = submission.requirements();
  const auto found =
      std::ranges::find_if(requirements, [&](const auto& each) { return each.storage->id() == id_in(key); });
  return found != requirements.end() ? &*found : nullptr;
}

// `address` is often an offset, to which a pointer may not be added.
char* moved_by(char* address, std::uintptr_t distance) {
  return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(address) + distance);
}

// A host task that was given accessors for the device can only mean to use them on the host.
void move_to_host(core::Submission& submission, core::Submission::Requirement& requirement) {
  const auto old_start = reinterpret_cast<std::uintptr_t>(requirement.address);
  requirement.use.device = nullptr;
  requirement.address = requirement.storage->address_in(nullptr);
  for_each_accessor(submission.command(), [&](accessor_core& accessor) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(accessor.address) - old_start;
    if (accessor.key != key_of(*requirement.storage) || offset >= requirement.storage->size()) return;
    accessor.address = static_cast<char*>(requirement.address) + offset;
    accessor.host_address = accessor.address;
  });
}

void bind_placeholders(core::Submission& submission) {
  for_each_accessor(submission.command(), [&](accessor_core& accessor) {
    if (!accessor.is_placeholder()) return;
    if (const auto* requirement = find_requirement(submission, accessor.key)) {
      accessor.address = moved_by(accessor.address, reinterpret_cast<std::uintptr_t>(requirement->address));
      accessor.host_address = accessor.address;
      accessor.key &= ~accessor_core::placeholder_bit;
    } else if (core::registry_of<core::Storage>().find(id_in(accessor.key))) {
      if (submission.command().kernel != nullptr) {
        fail(errc::kernel_argument, "a kernel captured a placeholder accessor that was not passed to handler::require");
      }
      // The task may hand it to another command, but must not reach the buffer through it.
      accessor.host_address = nullptr;
    }
  });
}

}  // namespace

accessor_core make_accessor(const handle& buffer, command_group* commands, const access_request& request) {
  const auto& source = object_of<Buffer>(buffer);
  core::Submission* submission = commands != nullptr ? &commands->submission() : nullptr;
  const core::Use use =
      use_of(request, source.begin(), source.end(), submission != nullptr ? &submission->queue() : nullptr);
  char* offset = reinterpret_cast<char*>(source.begin() + request.offset);
  if (submission != nullptr) {
    void* start = guarded([&] { return submission->require(source.storage(), use); });
    char* address = moved_by(offset, reinterpret_cast<std::uintptr_t>(start));
    return {address, address, key_of(source.storage()), new_serial(), request.no_init};
  }
  has_made_placeholder.store(true, std::memory_order_relaxed);
  void* on_host = guarded([&] { return source.host_copy(); });
  return {offset, moved_by(offset, reinterpret_cast<std::uintptr_t>(on_host)),
          key_of(source.storage()) | accessor_core::placeholder_bit, new_serial(), request.no_init};
}

accessor_core make_local_accessor(command_group& commands, std::size_t count, std::size_t element_size,
                                  std::size_t alignment) {
  const std::size_t bytes = count > SIZE_MAX / element_size ? SIZE_MAX : count * element_size;
  return {reinterpret_cast<char*>(commands.reserve_local(bytes, alignment)), nullptr, local_key, new_serial()};
}

accessor_core make_host_accessor(const handle& buffer, const access_request& request, handle& holder) {
  auto& source = object_of<Buffer>(buffer);
  if (source.storage().recorded_in != 0)
    fail(errc::invalid, "the host cannot access a buffer that a modifiable graph uses");
  const core::Use use = use_of(request, source.begin(), source.end(), nullptr);
  core::Ref<HostAccessor> access = guarded([&] { return core::make<HostAccessor>(source, use); });
  char* address = reinterpret_cast<char*>(access->data()) + source.begin() + request.offset;
  holder = to_handle(std::move(access));
  return {address, address, key_of(source.storage()), new_serial(), request.no_init};
}

void command_group::require(const accessor_core& accessor, const access_request& request, std::size_t buffer_bytes) {
  if (!accessor.is_placeholder()) return;
  guarded([&] {
    const core::Ref<core::Storage> storage = core::registry_of<core::Storage>().find(id_in(accessor.key));
    if (!storage) fail(errc::invalid, "a placeholder accessor was used after its buffer had been destroyed");
    const std::size_t begin = reinterpret_cast<std::uintptr_t>(accessor.address) - request.offset;
    submission_.require(*storage, use_of(request, begin, begin + buffer_bytes, &submission_.queue()));
    with_placeholders_ |= bit_of(*storage);
    if (storage->size() == 0) return;
    const auto expected_start =
        reinterpret_cast<std::uintptr_t>(accessor.host_address) - reinterpret_cast<std::uintptr_t>(accessor.address);
    if (expected_start == 0 || expected_start != reinterpret_cast<std::uintptr_t>(storage->address_in(nullptr))) {
      with_stale_placeholders_ |= bit_of(*storage);
    }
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
  if (with_placeholders_ != 0) serve_placeholders_on_heap();
  if (command.operation.shape.local_bytes == 0 || !command.operation.shape.is_free()) return;
  for_each_accessor(command, [](const accessor_core& accessor) {
    if (accessor.key != local_key) return;
    fail(errc::kernel_argument, "a local_accessor can only be used in a kernel with work-groups");
  });
}

}  // namespace sycl::detail
