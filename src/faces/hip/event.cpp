#include "faces/hip/event.hpp"

#include <bit>

#include "core/schedule/waits.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {

HipEvent::Place HipEvent::place() const {
  const std::lock_guard lock(mutex_);
  return place_;
}

void HipEvent::move_to(Place place) {
  const std::lock_guard lock(mutex_);
  std::swap(place_, place);
}

Ref<Profile> HipEvent::prepare(Command& marker) const {
  marker.observers = 1;
  return is_timed ? marker.profile() : Ref<Profile>();
}

void record_event(HipEvent& event, Stream& stream, const Points& after) {
  require(&event.device == &stream.device(), hipErrorInvalidHandle);
  Submission submission(stream.queue());
  for (const Point point : after) submission.command().depend_on(point);
  const Ref<Profile> profile = event.prepare(submission.command());
  event.move_to({stream.run(submission), profile, stream.queue().sink()});
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

namespace {

// Throws an error that the work before the event has met.
bool has_happened(const HipEvent& event, const HipEvent::Place& place) {
  require_not_captured(event);
  const bool is_complete = query(place.point);
  if (place.sink) event.device.report(*place.sink);
  return is_complete;
}

}  // namespace

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return api([&] {
    constexpr unsigned fences = hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    const bool is_timed = (flags & hipEventDisableTiming) == 0;
    require((flags & ~(hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | fences)) == 0);
    require(event != nullptr && std::popcount(flags & fences) <= 1 && !(is_timed && (flags & hipEventInterprocess)));
    *event = give(make<HipEvent>(HipDevice::current(), is_timed));
  });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return api([&] { take_back(*open<HipEvent>(event)); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api([&] {
    const Ref<HipEvent> recorded = open<HipEvent>(event);
    const Ref<Stream> named = Stream::named(stream);
    if (named->is_capturing()) return capture_record(*named, *recorded);
    record_event(*recorded, *named, {});
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return api([&] {
    const Ref<HipEvent> awaited = open<HipEvent>(event);
    const Ref<Stream> named = Stream::named(stream);
    require(flags == 0);
    if (!capture_wait(*named, *awaited)) named->wait_for({awaited->place().point});
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return api([&] {
    const Ref<HipEvent> asked = open<HipEvent>(event);
    return has_happened(*asked, asked->place()) ? hipSuccess : hipErrorNotReady;
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return api([&] {
    const Ref<HipEvent> awaited = open<HipEvent>(event);
    const HipEvent::Place place = awaited->place();
    wait_until_complete(place.point);
    has_happened(*awaited, place);
  });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return api([&] {
    require(milliseconds != nullptr);
    const Ref<HipEvent> first = open<HipEvent>(start);
    const Ref<HipEvent> last = open<HipEvent>(stop);
    const HipEvent::Place from = first->place();
    const HipEvent::Place to = last->place();
    require_not_captured(*first);
    require_not_captured(*last);
    require(from.profile && to.profile && &first->device == &last->device, hipErrorInvalidHandle);
    if (!has_happened(*first, from) || !has_happened(*last, to)) return hipErrorNotReady;
    const auto nanoseconds = static_cast<std::int64_t>(to.profile->timing.end - from.profile->timing.end);
    *milliseconds = static_cast<float>(static_cast<double>(nanoseconds) / 1e6);
    return hipSuccess;
  });
}
