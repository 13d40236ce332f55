#include <cstring>
#include <mutex>

#include <sycl/buffer.hpp>

#include "core/process/root.hpp"
#include "core/schedule/host_access.hpp"
#include "faces/sycl/bridge.hpp"
#include "faces/sycl/buffer_object.hpp"

namespace sycl::detail {
namespace {

using Role = host_source::role;

class SubBuffer final : public Buffer {
 public:
  static constexpr core::Rank rank = core::Rank::sub_buffer;

  SubBuffer(Buffer& parent, std::size_t offset, std::size_t bytes) : Buffer(parent, offset, bytes), parent_(parent) {}

  bool is_sub_buffer() const override { return true; }
  void* host_copy() const override { return parent_->host_copy(); }

  void describe(core::Description& description) const override {
    Buffer::describe(description);
    description.holds(parent_.get());
  }

 private:
  core::Owned<Buffer, rank> parent_;
};

}  // namespace

Buffer::Buffer(std::size_t bytes, std::size_t alignment, host_source source, const property_list& properties)
    : Object(core::Kind::buffer),
      storage_(core::make<core::Storage>(core::Root::get().host(), bytes, alignment)),
      end_(bytes),
      properties_(properties),
      source_(std::move(source)) {
  if (source_.use == Role::none || bytes == 0) return;
  void* memory = const_cast<void*>(source_.memory);
  storage_->borrow(memory, source_.use != Role::storage);
  if (source_.use == Role::initial) storage_->stop_borrowing();
  if (source_.use != Role::shared) return;
  final_data_ = [memory, bytes](const void* contents) {
    if (contents != memory) std::memcpy(memory, contents, bytes);
  };
}

Buffer::Buffer(const Buffer& parent, std::size_t offset, std::size_t bytes)
    : Object(core::Kind::buffer),
      storage_(parent.storage_),
      begin_(offset),
      end_(offset + bytes),
      properties_(parent.properties_) {}

void Buffer::describe(core::Description& description) const {
  description.holds(storage_.get());
  description.holds_closure("final data", &final_data_, sizeof(final_data_));
}

void Buffer::set_final_data(std::function<void(const void*)> write) {
  spare_host_memory();
  final_data_ = std::move(write);
}

void Buffer::set_write_back(bool enabled) {
  if (!enabled) spare_host_memory();
  writes_back_ = enabled;
}

bool Buffer::may_spare_host_memory() const {
  return source_.use == Role::shared && !properties_.has_property<property::buffer::use_host_ptr>();
}

// The user no longer expects results in the memory that the buffer was made with.
void Buffer::spare_host_memory() {
  if (!may_spare_host_memory()) return;
  storage_->stop_borrowing();
  has_spared_host_memory_ = true;
}

void* Buffer::host_copy() const {
  if (end_ == 0) return nullptr;
  if (may_spare_host_memory() && !has_spared_host_memory_) return const_cast<void*>(source_.memory);
  try {
    return storage_->address_in(nullptr);
  } catch (const core::Error& error) {
    if (error.fault() != core::Fault::out_of_memory) throw;
    return nullptr;
  }
}

void Buffer::destroy() noexcept {
  try {
    if (source_.use != Role::none || final_data_) storage_->wait_for_uses({begin_, end_, true});
    if (final_data_ && writes_back_ && storage_->has_been_written()) write_back();
  } catch (const std::exception& error) {
    core::warn("a buffer could not be written back:");
    core::warn(error.what());
  } catch (...) {
    core::warn("a buffer could not be written back");
  }
  delete this;
}

void Buffer::write_back() {
  std::unique_lock<std::mutex> lock;
  if (properties_.has_property<property::buffer::use_mutex>()) {
    lock = std::unique_lock(*properties_.get_property<property::buffer::use_mutex>().get_mutex_ptr());
  }
  if (const void* contents = storage_->current_on_host(); contents != nullptr && !is_sub_buffer()) {
    return final_data_(contents);
  }
  const core::HostAccess access(*storage_, {begin_, end_});
  final_data_(access.data() + begin_);
}

std::size_t buffer_core::byte_size(const std::size_t* extent, int dimensions, std::size_t element_size) {
  std::size_t bytes = element_size;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    if (__builtin_mul_overflow(bytes, extent[dimension], &bytes)) {
      fail(errc::memory_allocation, "the size of a buffer does not fit in size_t");
    }
  }
  return bytes;
}

buffer_core::buffer_core(std::size_t bytes, std::size_t alignment, host_source source, const property_list& properties)
    : object(guarded([&] { return to_handle(core::make<Buffer>(bytes, alignment, std::move(source), properties)); })) {}

buffer_core::buffer_core(const buffer_core& parent, int dimensions, const std::size_t* offset,
                         const std::size_t* extent, const std::size_t* whole, std::size_t element_size) {
  if (parent.is_sub_buffer()) fail(errc::invalid, "a sub-buffer cannot be made from another sub-buffer");
  std::size_t first = 0;
  std::size_t count = 1;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    if (extent[dimension] > whole[dimension] || offset[dimension] > whole[dimension] - extent[dimension]) {
      fail(errc::invalid, "a sub-buffer's range and offset reach outside its parent");
    }
    if (count > 1 && extent[dimension] != whole[dimension]) {
      fail(errc::invalid, "a sub-buffer must be a contiguous part of its parent");
    }
    first = first * whole[dimension] + offset[dimension];
    count *= extent[dimension];
  }
  object = guarded([&] {
    return to_handle(
        core::make<SubBuffer>(object_of<Buffer>(parent.object), first * element_size, count * element_size));
  });
}

buffer_core buffer_core::reinterpret() const {
  buffer_core other = *this;
  other.view = core::new_id();
  return other;
}

bool buffer_core::is_sub_buffer() const { return object_of<Buffer>(object).is_sub_buffer(); }

const property_list& buffer_core::properties() const { return object_of<Buffer>(object).properties(); }

void buffer_core::set_final_data(std::function<void(const void*)> write) const {
  guarded([&] { object_of<Buffer>(object).set_final_data(std::move(write)); });
}

void buffer_core::set_write_back(bool enabled) const {
  guarded([&] { object_of<Buffer>(object).set_write_back(enabled); });
}

}  // namespace sycl::detail
