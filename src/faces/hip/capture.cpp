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

  void join(Stream& stream, Capture& capture, Graph::Nodes tail) {
    std::unique_ptr<RecordedQueue> recorded = RecordedQueue::claim(stream.queue(), by_hip, std::move(tail));
    require(recorded != nullptr, hipErrorIllegalState);
    state_.streams.push_back(&stream);
    stream.capturing = {capture, std::move(recorded)};
    is_any_capturing.store(true, std::memory_order_relaxed);
  }

  void leave(Stream& stream) noexcept {
    std::erase(state_.streams, &stream);
    left_ = std::exchange(stream.capturing, {}).capture;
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

const Graph::Nodes& tail_of(const Stream& stream) { return stream.capturing.recorded->tail(); }

void append(Graph::Nodes& nodes, const Graph::Nodes& more) { nodes.insert(nodes.end(), more.begin(), more.end()); }

template <class Test>
void forbid(hipError_t code, Test forbids) {
  if (is_any_capturing.load(std::memory_order_relaxed)) Captures().forbid(code, forbids);
}

void require_mode(hipStreamCaptureMode mode) {
  require(mode >= hipStreamCaptureModeGlobal && mode <= hipStreamCaptureModeRelaxed);
}

void begin(hipStream_t handle, hipStreamCaptureMode mode, Ref<Graph> given, Graph::Nodes after) {
  const Ref<Stream> stream = Stream::named(handle);
  stream->require_attached();
  require_mode(mode);
  require(stream->role() != Stream::Role::legacy, hipErrorStreamCaptureUnsupported);
  const Ref<Capture> capture = make<Capture>(given ? given : make<Graph>(Kind::hipGraph_t), mode, *stream);
  capture->is_users_graph = static_cast<bool>(given);
  Captures captures;
  captures.join(*stream, *capture, std::move(after));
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

  Graph::Nodes tail = tail_of(stream);
  for (const std::uint64_t node : capture->let_go) {
    if (Handle<Node>::find(node) && std::ranges::count(tail, node) == 0) tail.push_back(node);
  }
  Graph::Nodes branches = capture->loose_ends;
  std::vector<Stream*> members;
  for (Stream* member : captures.streams()) {
    if (member->capturing.capture.get() != capture.get()) continue;
    members.push_back(member);
    append(branches, tail_of(*member));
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
    after = tail_of(stream);
  }
  const std::uint64_t node = graph->add(std::move(content), after);
  const Captures captures;
  require(valid_capture(stream).graph.get() == graph.get(), hipErrorStreamCaptureInvalidated);
  stream.capturing.recorded->advance(node, std::move(after), true);
}

void capture_record(Stream& stream, HipEvent& event) {
  HipEvent::Place place;
  {
    const Captures captures;
    place.capture = valid_capture(stream).id;
    place.nodes = tail_of(stream);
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
    if (source == &own) stream.capturing.recorded->extend_tail(place.nodes);
    if (source == nullptr || source == &own) return true;
    source->is_invalid = true;
    invalidate(own, hipErrorStreamCaptureMerge);
  }
  if (source == nullptr) return false;
  require(!source->is_invalid, hipErrorStreamCaptureInvalidated);
  if (stream.role() == Stream::Role::legacy) invalidate(*source, hipErrorStreamCaptureImplicit);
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
    append(capture->loose_ends, tail_of(stream));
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
    Graph::Nodes tail = nodes_in(*given, after, count);
    given->require_nodes(tail);
    begin(stream, mode, given, std::move(tail));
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
    *status = hipStreamCaptureStatusNone;
    if (capture != nullptr)
      *status = capture->is_invalid ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (*status != hipStreamCaptureStatusActive) return;
    if (id != nullptr) *id = capture->id;
    if (graph != nullptr) *graph = handle_of(*capture->graph);
    std::vector<hipGraphNode_t>& shown = named->capturing.shown_tail;
    shown.resize(tail_of(*named).size());
    std::ranges::transform(tail_of(*named), shown.begin(), as_node);
    if (after != nullptr) *after = shown.data();
    if (count != nullptr) *count = shown.size();
  });
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* after, size_t count, unsigned flags) {
  return api([&] {
    const Ref<Stream> named = Stream::named(stream);
    require(flags <= hipStreamSetCaptureDependencies);
    const Captures captures;
    Capture& capture = valid_capture(*named);
    const Graph::Nodes nodes = nodes_in(*capture.graph, after, count);
    if (flags == hipStreamSetCaptureDependencies) {
      append(capture.let_go, tail_of(*named));
      named->capturing.recorded->set_tail({});
    }
    named->capturing.recorded->extend_tail(nodes);
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return api([&] {
    require_mode(at(mode));
    std::swap(*mode, mode_of_thread);
  });
}
