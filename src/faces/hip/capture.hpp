// Stream capture. One object owns the graph that is being recorded, and the streams that record it, origin and forks
// alike, refer to that; so the graph is freed once, in whatever order they go. One lock guards all of it.
#pragma once

#include <optional>
#include <thread>
#include <vector>

#include "core/graph/recorded_queue.hpp"
#include "faces/hip/call.hpp"

namespace sheaf::detail::hip {

class HipDevice;
class HipEvent;
class Stream;

class Capture final : public Object {
 public:
  static constexpr Rank rank = Rank::capture;

  Capture(Ref<Graph> recorded, hipStreamCaptureMode strictness, const Stream& first)
      : Object(Kind::internal), graph(std::move(recorded)), mode(strictness), origin(&first) {}
  void describe(Description& description) const override;

  const std::uint64_t id = new_id();
  const std::thread::id thread = std::this_thread::get_id();
  Owned<Graph, rank> graph;  // Null once the capture has ended, or can no longer be ended.
  const hipStreamCaptureMode mode;
  const Stream* const origin;  // Only to compare with.
  bool is_users_graph = false;
  bool is_invalid = false;
  Graph::Nodes let_go;      // Tails that the user has replaced, which need no joining.
  Graph::Nodes loose_ends;  // The tails of forks that have been destroyed.
};

// A stream's part in a capture.
struct Capturing {
  Owned<Capture, Rank::stream> capture;
  std::unique_ptr<RecordedQueue> recorded;
  std::vector<hipGraphNode_t> shown_tail{};  // The list that the user was last given.
};

// Refuses a stream whose capture is invalid, or that a SYCL graph is recording. Returns false if it is not capturing.
bool check_capture(Stream& stream);
// Adds a node after the stream's tail.
void capture(Stream& stream, Graph::Content content);
void capture_record(Stream& stream, HipEvent& event);
// Returns whether the wait is part of a capture, so that there is nothing to run.
bool capture_wait(Stream& stream, const HipEvent& event);

// These invalidate the captures that forbid the call, and then refuse it.
[[noreturn]] void refuse_while_capturing(Stream& stream);
void require_not_captured(const HipEvent& event);
// A call on the legacy stream, or a wait for the whole device.
void require_no_blocking_capture(const HipDevice& device);
void require_no_capture(const HipDevice& device);
// A call that cannot be recorded, such as an allocation: the capture modes say when that is a mistake.
void require_safe_call();

// The stream has been detached, or is going. If it is the origin, nobody can end the capture, and the graph is freed.
void abandon_capture(Stream& stream) noexcept;
void leave_capture(Stream& stream) noexcept;

bool is_being_captured(const Graph& graph);
void describe_capture(const Stream& stream, Description& description);

}  // namespace sheaf::detail::hip
