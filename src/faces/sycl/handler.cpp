// The commands that a handler can make, but for what they do with accessors.
#include <algorithm>

#include <sheaf/detail/libraries/commands.hpp>

#include "core/schedule/submission.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl {
namespace {

using detail::guarded;
using detail::strided_region;
namespace core = sheaf::detail;

strided_region flat_region(const void* first, std::size_t bytes) {
  return {const_cast<char*>(static_cast<const char*>(first)), 1, {1, 1, bytes}, {1, 1, bytes}};
}

// Walks a region's bytes in row-major order.
class Cursor {
 public:
  explicit Cursor(const strided_region& region)
      : region_(region), row_bytes_(region.is_contiguous() ? region.bytes() : region.extent[2] * region.element_size) {}

  char* address() const {
    const std::size_t row = position_ / row_bytes_;
    const std::size_t enclosing_row = row / region_.extent[1] * region_.enclosing[1] + row % region_.extent[1];
    return region_.first + enclosing_row * region_.enclosing[2] * region_.element_size + position_ % row_bytes_;
  }
  std::size_t left_in_row() const { return row_bytes_ - position_ % row_bytes_; }
  void advance(std::size_t bytes) { position_ += bytes; }

 private:
  const strided_region& region_;
  std::size_t row_bytes_;
  std::size_t position_ = 0;
};

// Runs of equal length at equal distances become one piece.
std::vector<core::backend::CopyPiece> cut_into_pieces(const strided_region& destination, const strided_region& source) {
  std::vector<core::backend::CopyPiece> pieces;
  Cursor to(destination);
  Cursor from(source);
  for (std::size_t left = source.bytes(); left != 0;) {
    const std::size_t bytes = std::min(to.left_in_row(), from.left_in_row());
    core::backend::CopyPiece* last = pieces.empty() || pieces.back().bytes != bytes ? nullptr : &pieces.back();
    if (last != nullptr && last->rows == 1) {
      last->destination_pitch = to.address() - last->destination;
      last->source_pitch = from.address() - last->source;
    }
    if (last != nullptr && to.address() == last->destination + last->rows * last->destination_pitch &&
        from.address() == last->source + last->rows * last->source_pitch) {
      ++last->rows;
    } else {
      pieces.push_back({to.address(), from.address(), bytes, 1, bytes, bytes});
    }
    to.advance(bytes);
    from.advance(bytes);
    left -= bytes;
  }
  return pieces;
}

}  // namespace

namespace detail {

launch_hints command_group::hints() const {
  const core::backend::Capabilities& facts = submission_.queue().device().capabilities();
  return {facts.runs_spans, facts.compute_units, facts.max_group_size};
}

std::size_t command_group::reserve_local(std::size_t bytes, std::size_t alignment) {
  return submission_.reserve_local(bytes, alignment);
}

void* command_group::allocate_closure(std::size_t size, std::size_t alignment) {
  return guarded([&] { return submission_.allocate_closure(size, alignment); });
}

void command_group::set_closure_destructor(void (*destroy)(void*)) noexcept { submission_.command().destroy = destroy; }

void command_group::set_launch(core::kernel_record& record, const core::launch_shape& shape) {
  if ((record.required_group_size | record.required_sub_group_size | record.required_aspects) != 0)
    check_device(record);
  if (has_bundle()) check_bundle(record);
  guarded([&] { submission_.set_launch(record, shape); });
  if (requests_) meet_requests(record);
}

void command_group::set_host_call(void (*call)(void*)) { submission_.set_host_task(call); }

void command_group::set_copy(const strided_region& destination, const strided_region& source,
                             std::shared_ptr<const void> owner) {
  if (destination.bytes() < source.bytes()) fail(errc::invalid, "the destination of a copy is smaller than its source");
  guarded([&] {
    if (!owner && destination.is_contiguous() && source.is_contiguous()) {
      submission_.set_copy(destination.first, source.first, source.bytes());
    } else {
      submission_.set_copy(cut_into_pieces(destination, source), std::move(owner));
    }
  });
}

void command_group::set_fill(void* destination, const void* pattern, std::size_t pattern_size, std::size_t count) {
  guarded([&] { submission_.set_fill(destination, pattern, pattern_size, count); });
}

}  // namespace detail

void handler::depends_on(detail::event_list events) {
  guarded([&] {
    for (const event& each : events) {
      if (const core::Event* source = detail::unwrap(each)) impl_.submission().depend_on(*source);
    }
  });
}

void handler::ext_oneapi_barrier() {
  guarded([&] {
    core::Submission& submission = impl_.submission();
    submission.set_barrier();
    for (const core::Point end : submission.queue().ends()) submission.command().depend_on(end);
  });
}

void handler::ext_oneapi_barrier(detail::event_list events) {
  depends_on(events);
  guarded([&] { impl_.submission().set_barrier(); });
}

void handler::memcpy(void* destination, const void* source, std::size_t bytes) {
  guarded([&] { impl_.submission().set_copy(destination, source, bytes); });
}

void handler::memset(void* destination, int value, std::size_t bytes) {
  fill(destination, static_cast<unsigned char>(value), bytes);
}

void handler::prefetch(const void* address, std::size_t bytes) {
  guarded([&] { impl_.submission().set_prefetch(address, bytes); });
}

// No advice is defined for any back end, and SYCL lets a device ignore what it does not know.
void handler::mem_advise(const void* /*address*/, std::size_t /*bytes*/, int /*advice*/) {
  guarded([&] { impl_.submission().set_nothing(); });
}

void handler::check_rows(const void* first, std::size_t pitch, std::size_t width, std::size_t height) {
  if (pitch < width) detail::fail(errc::invalid, "the pitch of a 2-D copy or fill is less than its width");
  if (width == 0 || height == 0) return;
  if (first == nullptr)
    detail::fail(errc::invalid, "the source or destination of a 2-D copy or fill is a null pointer");
  if (pitch > SIZE_MAX / height) detail::fail(errc::invalid, "the size of a 2-D copy or fill does not fit in size_t");
}

void handler::copy_rows(void* destination, std::size_t destination_pitch, const void* source, std::size_t source_pitch,
                        std::size_t width, std::size_t height) {
  check_rows(destination, destination_pitch, width, height);
  check_rows(source, source_pitch, width, height);
  const bool has_gaps = height > 1 && width != 0 && (destination_pitch != width || source_pitch != width);
  if (!has_gaps) return memcpy(destination, source, width * height);
  const core::backend::CopyPiece rows{static_cast<char*>(destination),
                                      static_cast<const char*>(source),
                                      width,
                                      height,
                                      destination_pitch,
                                      source_pitch};
  guarded([&] { impl_.submission().set_copy({rows}, nullptr); });
}

void handler::copy_out(const strided_region& source, void* destination, std::shared_ptr<const void> owner) {
  impl_.set_copy(flat_region(destination, source.bytes()), source, std::move(owner));
}

void handler::copy_in(const void* source, const strided_region& destination, std::shared_ptr<const void> owner) {
  impl_.set_copy(destination, flat_region(source, destination.bytes()), std::move(owner));
}

void* handler::part_of_global(const void* host, std::size_t size, std::size_t bytes, std::size_t offset) {
  if (offset > size || bytes > size - offset) detail::fail(errc::invalid, "a copy reaches outside its device_global");
  core::Queue& target = impl_.submission().queue();
  // A closed device runs no copy, so any address will do.
  if (target.device().is_closed()) return const_cast<void*>(host);
  return guarded([&] { return static_cast<char*>(target.variables().address_of(host, size)) + offset; });
}

}  // namespace sycl

void sheaf::detail::set_native_work(sycl::handler& group, const native_work& work, void* closure) {
  Submission& submission = sycl::detail::internals::of(group).submission();
  work.move(sycl::detail::guarded([&] { return submission.allocate_closure(work.size, work.alignment); }), closure);
  submission.set_native_call(work.on_stream);
  Command& command = submission.command();
  command.destroy = work.destroy;
  command.operation.is_brief = work.is_brief;
  command.operation.native_name = work.name;
  command.operation.native_part = work.part;
  command.operation.shape.groups[0] = work.parts;
}
