#include "faces/sycl/recording.hpp"

#include <algorithm>

#include "core/graph/executable.hpp"

namespace sycl::detail {
namespace {

namespace graphs = ext::oneapi::experimental;

graphs::node_type node_type_of(const core::Submission& submission) {
  using Action = core::backend::Operation::Kind;
  const core::Command& command = submission.command();
  if (command.place == core::Command::Place::host) return graphs::node_type::host_task;
  switch (command.operation.kind) {
    case Action::launch: return graphs::node_type::kernel;
    case Action::copy:
    case Action::copy_pieces: return graphs::node_type::memcpy;
    case Action::fill:
      return command.operation.closure_size == 1 ? graphs::node_type::memset : graphs::node_type::memfill;
    case Action::prefetch: return graphs::node_type::prefetch;
    case Action::native: return graphs::node_type::host_task;
    case Action::marker: break;
  }
  return submission.is_barrier() ? graphs::node_type::ext_oneapi_barrier : graphs::node_type::empty;
}

}  // namespace

Recording::Recording(core::Context& context, core::Device& device, const property_list& properties)
    : Object(core::Kind::command_graph),
      model_(core::make<core::Queue>(context, device, core::QueueOptions{}, nullptr, core::Kind::internal)),
      graph_(core::make<core::Graph>(core::Kind::internal, handle.value())),
      allows_buffers_(properties.has_property<graphs::property::graph::assume_buffer_outlives_graph>()),
      checks_cycles_(!properties.has_property<graphs::property::graph::no_cycle_check>()) {}

Recording::~Recording() { end_all(); }

void Recording::describe(core::Description& description) const {
  description.holds(model_.get());
  description.holds(graph_.get());
  const std::lock_guard lock(mutex_);
  for (const Recorded& recorded : queues_) description.holds(recorded.queue.get());
}

core::Ref<Recording> Recording::of(const core::Queue& queue) {
  return core::Handle<Recording>::find(queue.recorder.load(std::memory_order_relaxed));
}

void Recording::require_same_target(const core::Queue& queue) const {
  if (&queue.context() != &model_->context() || &queue.device() != &model_->device()) {
    fail(errc::invalid, "the queue has another device or context than the graph");
  }
}

std::vector<Recording::Recorded>::iterator Recording::find(const core::Queue& queue) {
  return std::ranges::find(queues_, &queue, [](const Recorded& recorded) { return recorded.queue.get(); });
}

void Recording::join(core::Queue& queue) {
  require_same_target(queue);
  const std::lock_guard lock(mutex_);
  std::unique_ptr<core::RecordedQueue> place = core::RecordedQueue::claim(queue, handle.value());
  if (!place) fail(errc::invalid, "the queue is already being recorded");
  queues_.push_back({queue, std::move(place)});
}

void Recording::begin(core::Queue& queue) {
  const std::lock_guard editing(edit_mutex_);
  join(queue);
}

void Recording::end(const core::Queue& queue) {
  const std::scoped_lock lock(edit_mutex_, mutex_);
  if (const auto recorded = find(queue); recorded != queues_.end()) {
    recorded->place.reset();
    queues_.erase(recorded);  // The caller holds the queue.
  } else if (queue.recorder.load(std::memory_order_relaxed) != 0) {
    fail(errc::invalid, "the queue is being recorded by another graph");
  }
}

void Recording::end_all() noexcept {
  std::vector<Recorded> ended;
  const std::scoped_lock lock(edit_mutex_, mutex_);
  ended.swap(queues_);
  for (Recorded& recorded : ended) recorded.place.reset();
}

std::uint64_t Recording::insert(core::Submission& submission, core::Graph::Nodes after) {
  // A barrier has been given the ends of its queue's earlier work, which a graph has nothing to do with.
  if (!submission.command().after.empty() && !submission.is_barrier()) {
    fail(errc::invalid, "a command in a graph cannot depend on an event from outside the graph");
  }
  const core::Submission::Requirements needs = submission.requirements();
  if (!needs.empty() && !allows_buffers_) {
    fail(errc::invalid, "a graph that uses buffers needs property::graph::assume_buffer_outlives_graph");
  }
  hazards_.prepare(needs, after);
  std::ranges::sort(after);
  after.erase(std::unique(after.begin(), after.end()), after.end());
  graph_->require_nodes(after);  // While the submission still has the closure, whose destructor is a user's.

  core::Graph::Content content;
  if (const auto* executable = static_cast<const core::Executable*>(submission.sequence())) {
    content.child = executable->graph().clone(core::Kind::internal);
  } else {
    content.work = core::make<CommandWork>(submission, node_type_of(submission));
  }
  const std::uint64_t node = graph_->add(std::move(content), after);
  hazards_.record(needs, node);
  return node;
}

std::uint64_t Recording::add(core::Submission& submission, core::Graph::Nodes after) {
  const std::lock_guard editing(edit_mutex_);
  if (!queues_.empty()) fail(errc::invalid, "a node cannot be added to a graph while it is recording a queue");
  return insert(submission, std::move(after));
}

std::uint64_t Recording::record(core::Submission& submission, core::Graph::Nodes after) {
  const std::lock_guard editing(edit_mutex_);
  core::Queue& queue = submission.queue();
  if (find(queue) == queues_.end()) join(queue);
  core::RecordedQueue& place = *find(queue)->place;
  const bool is_barrier = submission.is_barrier();
  after = place.dependencies(std::move(after), is_barrier);
  const std::uint64_t node = insert(submission, after);
  place.advance(node, std::move(after), is_barrier);
  return node;
}

void Recording::connect(std::uint64_t from, std::uint64_t to) {
  const std::lock_guard editing(edit_mutex_);
  if (!queues_.empty()) fail(errc::invalid, "an edge cannot be added to a graph while it is recording a queue");
  const core::Graph::Edge edge{from, to};
  if (checks_cycles_ && graph_->would_close_cycle(edge)) fail(errc::invalid, "the edge would make a cycle");
  if (!graph_->has_edge(edge)) graph_->connect({&edge, 1});
}

event record_command(core::Submission& submission, const core::Graph::Nodes& after) {
  core::Ref<Recording> recording = Recording::of(submission.queue());
  if (!recording && !after.empty()) {
    const core::Ref<core::Node> node = core::Handle<core::Node>::find(after.front());
    const core::Ref<core::Graph> graph = core::Handle<core::Graph>::find(node ? node->graph : 0);
    recording = core::Handle<Recording>::find(graph ? graph->owner : 0);
    if (!recording) fail(errc::invalid, "a command depends on an event that was recorded in a graph that has gone");
  }
  if (!recording) fail(errc::invalid, "the queue's HIP stream is capturing, and SYCL commands cannot be captured");
  core::Ref<core::Event> recorded = core::make<core::Event>(submission.queue().sink());
  recorded->node = recording->record(submission, after);
  return internals::make<event>(to_handle(std::move(recorded)));
}

}  // namespace sycl::detail
