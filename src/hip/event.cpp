#include "hip/event.hpp"

#include <bit>

#include "core/waits.hpp"
#include "hip/stream.hpp"

namespace sheaf::detail::hip {

HipEvent::Place HipEvent::place() const {
  const std::lock_guard lock(mutex_);
  return place_;
}

void HipEvent::move_to(Place place) {
  const std::lock_guard lock(mutex_);
  std::swap(place_, place);
}

HipEvent::Place HipEvent::prepare(Command& marker, Queue& queue) const {
  marker.is_observed = true;
  Place place;
  place.sink = queue.sink();
  if (is_timed) place.profile = marker.profile();
  return place;
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

namespace {

// Throws an error that the work before the event has met.
bool has_happened(const HipEvent& event, const HipEvent::Place& place) {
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
    require(&recorded->device == &named->device(), hipErrorInvalidHandle);
    Submission submission(named->queue());
    HipEvent::Place place = recorded->prepare(submission.command(), named->queue());
    place.point = named->run(submission);
    recorded->move_to(std::move(place));
  });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return api([&] {
    const HipEvent::Place place = open<HipEvent>(event)->place();
    const Ref<Stream> named = Stream::named(stream);
    require(flags == 0);
    Submission submission(named->queue());
    submission.command().depend_on(place.point);
    named->run(submission);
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
    require(from.profile && to.profile && &first->device == &last->device, hipErrorInvalidHandle);
    if (!has_happened(*first, from) || !has_happened(*last, to)) return hipErrorNotReady;
    const auto nanoseconds = static_cast<std::int64_t>(to.profile->timing.end - from.profile->timing.end);
    *milliseconds = static_cast<float>(static_cast<double>(nanoseconds) / 1e6);
    return hipSuccess;
  });
}
