#include "faces/hip/execution_context.hpp"

#include <algorithm>

#include "core/schedule/waits.hpp"
#include "faces/hip/event.hpp"
#include "faces/hip/resources.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {

SHEAF_HIP_HANDLE(ExecutionContext, hipExecutionCtx_t, hipErrorInvalidValue);

void ExecutionContext::add_barrier(Point point) {
  const std::lock_guard lock(mutex_);
  barrier_.erase(std::remove_if(barrier_.begin(), barrier_.end(), is_seen_complete), barrier_.end());
  barrier_.push_back(point);
}

Points ExecutionContext::barrier() const {
  const std::lock_guard lock(mutex_);
  return barrier_;
}

namespace {

bool has_stream(const ExecutionContext& context, const Stream& stream) {
  return context.units == nullptr || stream.context() == &context;
}

// Refuses a context that has a capturing stream.
std::vector<Ref<Stream>> running_streams(const ExecutionContext& context) {
  std::vector<Ref<Stream>> streams = context.device.streams();
  std::erase_if(streams,
                [&](const Ref<Stream>& stream) { return !has_stream(context, *stream) || stream->is_detached(); });
  for (const Ref<Stream>& stream : streams) {
    if (stream->role() != Stream::Role::legacy) stream->require_running();
  }
  return streams;
}

// Where the context's work ends, with that of streams that have gone and of graphs' branches.
Points work_ends(const ExecutionContext& context) {
  Points ends = context.barrier();
  for (const Ref<Stream>& stream : running_streams(context)) ends.push_back(stream->end());
  const std::vector<Ref<Stream>> all = context.device.streams();
  const backend::Partition* partition = partition_of(context.units);
  for (const Point end : context.device.context.busy_points()) {
    const auto is_its_stream = [&](const Ref<Stream>& stream) { return stream->end().timeline == end.timeline; };
    if (&end.timeline->device() != &context.device.core) continue;
    const bool is_stray = end.timeline->options().partition == partition && std::ranges::none_of(all, is_its_stream);
    if (context.units == nullptr || is_stray) ends.push_back(end);
  }
  return ends;
}

}  // namespace
}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipGreenCtxCreate(hipExecutionCtx_t* context, hipDevResourceDesc_t description, int device, unsigned flags) {
  return api([&] {
    require(context != nullptr && flags == 0);
    const UnitSet& units = units_at(number_of(description));
    require(units.device == &HipDevice::numbered(device), hipErrorInvalidDevice);
    partition_of(&units);  // If the device cannot make it, this is the call to say so.
    *context = give(make<ExecutionContext>(*units.device, &units));
  });
}

hipError_t hipDeviceGetExecutionCtx(hipExecutionCtx_t* context, int device) {
  return api([&] { at(context) = handle_of(HipDevice::numbered(device).primary_context()); });
}

hipError_t hipExecutionCtxDestroy(hipExecutionCtx_t context) {
  return api([&] {
    const Ref<ExecutionContext> doomed = open<ExecutionContext>(context);
    require(doomed->units != nullptr);
    const std::vector<Ref<Stream>> streams = doomed->device.streams();
    take_back(*doomed);
    doomed->is_destroyed = true;
    for (const Ref<Stream>& stream : streams) {
      if (has_stream(*doomed, *stream)) abandon_capture(*stream);
    }
  });
}

hipError_t hipExecutionCtxStreamCreate(hipStream_t* stream, hipExecutionCtx_t context, unsigned flags, int priority) {
  return api([&] {
    require(stream != nullptr);
    const Ref<ExecutionContext> owner = open<ExecutionContext>(context);
    const Stream::Options options{.flags = flags | hipStreamNonBlocking, .priority = priority, .units = owner->units};
    *stream = give(Stream::create(owner->device, options, owner));
  });
}

hipError_t hipExecutionCtxGetDevResource(hipExecutionCtx_t context, hipDevResource* resource, hipDevResourceType type) {
  return api([&] {
    const Ref<ExecutionContext> asked = open<ExecutionContext>(context);
    get_resource(asked->device, asked->units, resource, type);
  });
}

hipError_t hipExecutionCtxGetDevice(int* device, hipExecutionCtx_t context) {
  return api([&] { at(device) = open<ExecutionContext>(context)->device.ordinal; });
}

hipError_t hipExecutionCtxGetId(hipExecutionCtx_t context, unsigned long long* id) {
  return api([&] { at(id) = open<ExecutionContext>(context)->handle.value(); });
}

hipError_t hipExecutionCtxRecordEvent(hipExecutionCtx_t context, hipEvent_t event) {
  return api([&] {
    const Ref<ExecutionContext> source = open<ExecutionContext>(context);
    const Ref<HipEvent> recorded =
        open<HipEvent>(event, event == nullptr ? hipErrorInvalidValue : hipErrorInvalidHandle);
    const Ref<Stream> helper =
        Stream::create(source->device, {.role = Stream::Role::runtimes, .flags = hipStreamNonBlocking});
    record_event(*recorded, *helper, work_ends(*source));
  });
}

hipError_t hipExecutionCtxWaitEvent(hipExecutionCtx_t context, hipEvent_t event) {
  return api([&] {
    const Ref<ExecutionContext> waiter = open<ExecutionContext>(context);
    const Ref<HipEvent> awaited =
        open<HipEvent>(event, event == nullptr ? hipErrorInvalidValue : hipErrorInvalidHandle);
    require_not_captured(*awaited);
    const Point point = awaited->place().point;
    const std::vector<Ref<Stream>> streams = running_streams(*waiter);
    waiter->add_barrier(point);
    for (const Ref<Stream>& stream : streams) stream->wait_for({point});
  });
}

hipError_t hipExecutionCtxSynchronize(hipExecutionCtx_t context) {
  return api([&] {
    const Ref<ExecutionContext> awaited = open<ExecutionContext>(context);
    std::ranges::for_each(work_ends(*awaited), wait_until_complete);
    for (const Ref<Stream>& stream : running_streams(*awaited)) awaited->device.report(stream->queue().sink());
    awaited->device.report_orphans();
  });
}
