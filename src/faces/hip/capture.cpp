#include "faces/hip/capture.hpp"

#include <algorithm>

#include "core/object/per_process.hpp"
#include "faces/hip/nodes.hpp"
#include "faces/hip/stream.hpp"

namespace sheaf::detail::hip {
namespace {

// What a capturing stream puts in `Queue::recorder`. It is no handle.
constexpr std::uint64_t by_hip = 1;

constinit thread_local hipStreamCaptureMode mode_of_thread = hipStreamCaptureModeGlobal;
// Whether any stream is capturing. Relaxed: it only spares the lock, and a call that races with a begin is first.
constinit std::atomic<bool> is_any_capturing{false};

// Holds the lock on all captures. What is put in `released` goes after the lock does, as it may run a user's code.
class Captures {
 public:
  const std::vector<Stream*>& streams() const { return state_.streams; }

  void join(Stream& stream, Capture& capture, std::vector<hipGraphNode_t> tail) {
    state_.streams.push_back(&stream);
    stream.capturing = {capture, std::move(tail)};
    stream.queue().recorder.store(by_hip, std::memory_order_relaxed);
    is_any_capturing.store(true, std::memory_order_relaxed);
  }

  void leave(Stream& stream) noexcept {
    std::erase(state_.streams, &stream);
    left_ = std::exchange(stream.capturing, {}).capture;
    stream.queue().recorder.store(0, std::memory_order_relaxed);
    is_any_capturing.store(!state_.streams.empty(), std::memory_order_relaxed);
  }

  // Takes the graph from the capture. It is kept until after the lock.
  const Ref<Graph>& take_graph(Capture& capture) noexcept { return graph_ = std::move(capture.graph); }

  Capture* find(std::uint64_t id) const {
    const auto member = std::ranges::find(streams(), id, [](Stream* stream) { return stream->capturing.capture->id; });
    return member != streams().end() ? (*member)->capturing.capture.get() : nullptr;
  }

  template <class Test>
  void forbid(hipError_t code, Test forbids) const {
    bool is_forbidden = false;
    for (Stream* stream : streams()) {
      Capture& capture = *stream->capturing.capture;
      if (capture.graph && forbids(*stream, capture)) is_forbidden = capture.is_invalid = true;
    }
    require(!is_forbidden, code);
  }

 private:
  struct State {
    std::mutex mutex;
    std::vector<Stream*> streams;  // Each leaves before it is deleted.
  };

  Ref<Graph> graph_;
  Ref<Capture> left_;
  State& state_ = per_process<State>();
  const std::lock_guard<std::mutex> lock_{state_.mutex};
};

Capture& valid_capture(const Stream& stream) {
  require(static_cast<bool>(stream.capturing.capture), hipErrorIllegalState);
  require(!stream.capturing.capture->is_invalid, hipErrorStreamCaptureInvalidated);
  return *stream.capturing.capture;
}

[[noreturn]] void invalidate(Capture& capture, hipError_t code) {
  capture.is_invalid = true;
  refuse(code);
}

Graph::Nodes numbers_of(const std::vector<hipGraphNode_t>& nodes) {
  Graph::Nodes numbers(nodes.size());
  std::ranges::transform(nodes, numbers.begin(), number_of);
  return numbers;
}

void merge(std::vector<hipGraphNode_t>& tail, std::span<const hipGraphNode_t> nodes) {
  for (hipGraphNode_t node : nodes) {
    if (std::ranges::find(tail, node) == tail.end()) tail.push_back(node);
  }
}

template <class Test>
void forbid(hipError_t code, Test forbids) {
  if (is_any_capturing.load(std::memory_order_relaxed)) Captures().forbid(code, forbids);
}

void require_mode(hipStreamCaptureMode mode) {
  require(mode >= hipStreamCaptureModeGlobal && mode <= hipStreamCaptureModeRelaxed);
}

void begin(hipStream_t handle, hipStreamCaptureMode mode, Ref<Graph> given, std::span<const hipGraphNode_t> after) {
  const Ref<Stream> stream = Stream::named(handle);
  stream->require_attached();
  require_mode(mode);
  require(stream->role() != Stream::Role::legacy, hipErrorStreamCaptureUnsupported);
  const Ref<Capture> capture = make<Capture>(given ? given : make<Graph>(Kind::hipGraph_t), mode, *stream);
  capture->is_users_graph = static_cast<bool>(given);
  Captures captures;
  require(stream->queue().recorder.load(std::memory_order_relaxed) == 0, hipErrorIllegalState);
  captures.join(*stream, *capture, {after.begin(), after.end()});
}

hipGraph_t end(Stream& stream) {
  stream.require_attached();
  Ref<Capture> capture;
  Captures captures;
  capture = stream.capturing.capture;
  require(static_cast<bool>(capture), hipErrorIllegalState);
  if (!capture->graph) {
    captures.leave(stream);
    refuse(hipErrorStreamCaptureInvalidated);
  }
  if (capture->origin != &stream) invalidate(*capture, hipErrorStreamCaptureUnmatched);
  require(capture->mode == hipStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
          hipErrorStreamCaptureWrongThread);

  Graph::Nodes tail = numbers_of(stream.capturing.tail);
  for (const std::uint64_t node : capture->let_go) {
    if (Handle<Node>::find(node) && std::ranges::count(tail, node) == 0) tail.push_back(node);
  }
  Graph::Nodes branches = capture->loose_ends;
  std::vector<Stream*> members;
  for (Stream* member : captures.streams()) {
    if (member->capturing.capture.get() != capture.get()) continue;
    members.push_back(member);
    std::ranges::transform(member->capturing.tail, std::back_inserter(branches), number_of);
  }
  for (Stream* member : members) captures.leave(*member);
  const Ref<Graph>& graph = captures.take_graph(*capture);
  require(!capture->is_invalid, hipErrorStreamCaptureInvalidated);
  require(graph->all_lead_to(branches, tail), hipErrorStreamCaptureUnjoined);
  return capture->is_users_graph ? handle_of(*graph) : give(graph);
}

}  // namespace

void Capture::describe(Description& description) const {
  const Captures captures;
  description.holds(graph.get());
}

void describe_capture(const Stream& stream, Description& description) {
  const Captures captures;
  description.holds(stream.capturing.capture.get());
}

bool check_capture(Stream& stream) {
  const Captures captures;
  const std::uint64_t recorder = stream.queue().recorder.load(std::memory_order_relaxed);
  require(recorder <= by_hip, hipErrorStreamCaptureUnsupported);
  if (recorder != 0) valid_capture(stream);
  return recorder != 0;
}

void capture(Stream& stream, Graph::Content content) {
  // The graph makes a node, which the checker follows, so it is not done under the lock.
  Ref<Graph> graph;
  Graph::Nodes after;
  {
    const Captures captures;
    graph = valid_capture(stream).graph;
    after = numbers_of(stream.capturing.tail);
  }
  hipGraphNode_t node = as_node(graph->add(std::move(content), after));
  const Captures captures;
  require(valid_capture(stream).graph.get() == graph.get(), hipErrorStreamCaptureInvalidated);
  // Whatever another thread has added meanwhile stays in the tail.
  std::erase_if(stream.capturing.tail,
                [&](hipGraphNode_t old) { return std::ranges::count(after, number_of(old)) != 0; });
  stream.capturing.tail.push_back(node);
}

void capture_record(Stream& stream, HipEvent& event) {
  HipEvent::Place place;
  {
    const Captures captures;
    place.capture = valid_capture(stream).id;
    place.nodes = stream.capturing.tail;
  }
  event.move_to(std::move(place));
}

bool capture_wait(Stream& stream, const HipEvent& event) {
  const bool is_capturing = stream.is_capturing();
  const HipEvent::Place place = event.place();
  if (!is_capturing && place.capture == 0) return false;
  Captures captures;
  Capture* source = captures.find(place.capture);
  if (is_capturing) {
    Capture& own = valid_capture(stream);
    if (place.point) invalidate(own, hipErrorStreamCaptureIsolation);
    if (source == &own) merge(stream.capturing.tail, place.nodes);
    if (source == nullptr || source == &own) return true;
    source->is_invalid = true;
    invalidate(own, hipErrorStreamCaptureMerge);
  }
  if (source == nullptr) return false;
  require(!source->is_invalid, hipErrorStreamCaptureInvalidated);
  if (stream.role() == Stream::Role::legacy) invalidate(*source, hipErrorStreamCaptureImplicit);
  require(!stream.capturing.capture, hipErrorIllegalState);
  captures.join(stream, *source, place.nodes);
  return true;
}

void refuse_while_capturing(Stream& stream) {
  const Captures captures;
  invalidate(valid_capture(stream), hipErrorStreamCaptureUnsupported);
}

void require_not_captured(const HipEvent& event) {
  if (!is_any_capturing.load(std::memory_order_relaxed)) return;
  forbid(hipErrorCapturedEvent, [id = event.place().capture](Stream&, Capture& capture) { return capture.id == id; });
}

void require_no_blocking_capture(const HipDevice& device) {
  forbid(hipErrorStreamCaptureImplicit,
         [&](Stream& stream, Capture&) { return &stream.device() == &device && stream.is_blocking(); });
}

void require_no_capture(const HipDevice& device) {
  forbid(hipErrorStreamCaptureUnsupported, [&](Stream& stream, Capture&) { return &stream.device() == &device; });
}

void require_safe_call() {
  if (mode_of_thread == hipStreamCaptureModeRelaxed) return;
  forbid(hipErrorStreamCaptureUnsupported, [](Stream&, Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != hipStreamCaptureModeRelaxed;
    return capture.mode == hipStreamCaptureModeGlobal && mode_of_thread == hipStreamCaptureModeGlobal;
  });
}

void abandon_capture(Stream& stream) noexcept {
  if (stream.queue().recorder.load(std::memory_order_relaxed) != by_hip) return;
  Captures captures;
  Capture* capture = stream.capturing.capture.get();
  if (capture == nullptr) return;
  capture->is_invalid = true;
  if (capture->origin == &stream) captures.take_graph(*capture);
}

void leave_capture(Stream& stream) noexcept {
  if (stream.queue().recorder.load(std::memory_order_relaxed) != by_hip) return;
  Captures captures;
  Capture* capture = stream.capturing.capture.get();
  if (capture == nullptr) return;
  try {
    std::ranges::transform(stream.capturing.tail, std::back_inserter(capture->loose_ends), number_of);
  } catch (const std::bad_alloc&) {
    capture->is_invalid = true;
  }
  if (capture->origin == &stream) {
    capture->is_invalid = true;
    captures.take_graph(*capture);
  }
  captures.leave(stream);
}

bool is_being_captured(const Graph& graph) {
  const Captures captures;
  return std::ranges::any_of(captures.streams(),
                             [&](Stream* stream) { return stream->capturing.capture->graph.get() == &graph; });
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail;
using namespace sheaf::detail::hip;

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return api([&] { begin(stream, mode, {}, {}); });
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t* after,
                                        const hipGraphEdgeData* edges, size_t count, hipStreamCaptureMode mode) {
  return api([&] {
    require(edges == nullptr, hipErrorNotSupported);
    const Ref<Graph> given = open<Graph>(graph);
    given->require_nodes(nodes_in(*given, after, count));
    begin(stream, mode, given, {after, count});
  });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    at(graph) = nullptr;
    *graph = end(*named);
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo_v2(stream, status);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id);
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** after, size_t* count) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    require(status != nullptr && (after == nullptr || count != nullptr));
    const Captures captures;
    const auto blocks_legacy = [&](Stream* other) {
      return &other->device() == &named->device() && other->is_blocking();
    };
    require(named->role() != Stream::Role::legacy || std::ranges::none_of(captures.streams(), blocks_legacy),
            hipErrorStreamCaptureImplicit);
    const Capture* capture = named->capturing.capture.get();
    *status = capture == nullptr    ? hipStreamCaptureStatusNone
              : capture->is_invalid ? hipStreamCaptureStatusInvalidated
                                    : hipStreamCaptureStatusActive;
    if (*status != hipStreamCaptureStatusActive) return;
    if (id != nullptr) *id = capture->id;
    if (graph != nullptr) *graph = handle_of(*capture->graph);
    if (after != nullptr) *after = named->capturing.tail.data();
    if (count != nullptr) *count = named->capturing.tail.size();
  });
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* after, size_t count, unsigned flags) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    require(flags <= hipStreamSetCaptureDependencies);
    const Captures captures;
    nodes_in(*valid_capture(*named).graph, after, count);
    std::vector<hipGraphNode_t> tail;
    if (flags == hipStreamAddCaptureDependencies) tail = named->capturing.tail;
    merge(tail, {after, count});
    if (flags == hipStreamSetCaptureDependencies) {
      std::ranges::transform(named->capturing.tail, std::back_inserter(named->capturing.capture->let_go), number_of);
    }
    named->capturing.tail = std::move(tail);
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return api([&] {
    require_mode(at(mode));
    std::swap(*mode, mode_of_thread);
  });
}
