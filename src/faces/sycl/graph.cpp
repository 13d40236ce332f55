// The classes of the command_graph extension.
#include <algorithm>
#include <fstream>

#include "core/graph/dot.hpp"
#include "core/graph/executable.hpp"
#include "faces/sycl/recording.hpp"

namespace sycl {
namespace detail {
namespace {

using ext::oneapi::experimental::node;

class Finalized final : public core::Executable {
 public:
  Finalized(const Recording& source, bool updatable)
      : Executable(source.graph(), core::Kind::command_graph),
        context_(source.model().context()),
        device_(source.model().device()),
        is_updatable_(updatable),
        requirements_(merged_requirements(source.graph())) {}

  void describe(core::Description& description) const override {
    Executable::describe(description);
    description.holds(context_.get());
    for (const auto& need : requirements()) description.holds(need.storage.get());
  }

  void put_in(core::Submission& submission) {
    require_target(submission.queue());
    submission.set_sequence(*this);
    for (const auto& need : requirements()) submission.require(*need.storage, need.use);
    keep_pace();
  }

  void update_from(const Recording& source) {
    if (!is_updatable_) fail(errc::invalid, "the graph was not finalized with property::graph::updatable");
    require_target(source.model());
    const auto is_same_command = [](const core::Work& old, const core::Work& fresh) {
      return static_cast<const CommandWork&>(old).type == static_cast<const CommandWork&>(fresh).type &&
             old.command().kernel == fresh.command().kernel;
    };
    if (compare(graph(), source.graph(), is_same_command)) {
      fail(errc::invalid, "a graph can be updated only from one with the same nodes, edges and kernels");
    }
    core::Submission::Requirements needs = merged_requirements(source.graph());
    update(source.graph());
    const std::lock_guard lock(requirements_mutex_);
    requirements_.swap(needs);
  }

 private:
  void require_target(const core::Queue& queue) const {
    if (&queue.context() != context_.get() || &queue.device() != &device_) {
      fail(errc::invalid, "the executable graph was made for another device or context");
    }
  }

  core::Submission::Requirements requirements() const {
    const std::lock_guard lock(requirements_mutex_);
    return requirements_;
  }

  const core::Owned<core::Context, rank> context_;
  const core::Device& device_;
  const bool is_updatable_;
  mutable std::mutex requirements_mutex_;
  core::Submission::Requirements requirements_;
};

node wrap_node(core::Graph& graph, std::uint64_t number) {
  return internals::make<node>(to_handle(core::Ref(graph)), number);
}

// `list` is a member of the graph, with its arguments.
template <class... List>
fixed_array<node> wrap_nodes(core::Graph& graph, List... list) {
  std::vector<node> nodes;
  for (const std::uint64_t number : guarded([&] { return std::invoke(list...); }))
    nodes.push_back(wrap_node(graph, number));
  return fixed_array<node>(nodes);
}

}  // namespace
}  // namespace detail

namespace ext::oneapi::experimental {

using sycl::detail::fixed_array;
using sycl::detail::guarded;
using sycl::detail::internals;
using sycl::detail::object_of;
using sycl::detail::Recording;
using sycl::detail::unwrap;
using Modifiable = command_graph<graph_state::modifiable>;
namespace core = sheaf::detail;

node_type node::get_type() const {
  const core::Ref<core::Work> work =
      guarded([&] { return object_of<core::Graph>(impl_.graph).content(impl_.number).work; });
  return work ? static_cast<const sycl::detail::CommandWork&>(*work).type : node_type::subgraph;
}

fixed_array<node> node::list_predecessors() const {
  auto& graph = object_of<core::Graph>(impl_.graph);
  return sycl::detail::wrap_nodes(graph, &core::Graph::predecessors, &graph, impl_.number);
}

fixed_array<node> node::list_successors() const {
  auto& graph = object_of<core::Graph>(impl_.graph);
  return sycl::detail::wrap_nodes(graph, &core::Graph::successors, &graph, impl_.number);
}

node node::get_node_from_event(const event& recorded) {
  const core::Event* source = unwrap(recorded);
  const core::Ref<core::Node> found = core::Handle<core::Node>::find(source != nullptr ? source->node : 0);
  const core::Ref<core::Graph> graph = core::Handle<core::Graph>::find(found ? found->graph : 0);
  if (!graph) sycl::detail::fail(errc::invalid, "the event was not recorded in a graph that still exists");
  return sycl::detail::wrap_node(*graph, found->handle.value());
}

void command_graph<graph_state::executable>::update(const Modifiable& source) {
  guarded([&] { object_of<sycl::detail::Finalized>(impl_).update_from(object_of<Recording>(internals::of(source))); });
}

Modifiable::command_graph(const context& owner, const device& target, const property_list& properties)
    : impl_(guarded(
          [&] { return sycl::detail::to_handle(core::make<Recording>(unwrap(owner), unwrap(target), properties)); })) {}

node Modifiable::add_erased(void* commands, void (*call)(void*, handler&), sycl::detail::array_view<node> dependencies,
                            const property_list& properties) {
  auto& recording = object_of<Recording>(impl_);
  core::Graph::Nodes after;
  core::Submission submission = guarded([&] { return core::Submission(recording.model()); });
  submission.recorded_after = &after;
  auto group = internals::make<handler>(submission);
  call(commands, group);
  return guarded([&] {
    internals::of(group).finish();
    for (const node& earlier : dependencies) after.push_back(internals::of(earlier).number);
    if (properties.has_property<property::node::depends_on_all_leaves>()) {
      std::ranges::copy(recording.graph().leaves(), std::back_inserter(after));
    }
    return sycl::detail::wrap_node(recording.graph(), recording.add(submission, after));
  });
}

void Modifiable::make_edge(const node& from, const node& to) {
  guarded([&] { object_of<Recording>(impl_).connect(internals::of(from).number, internals::of(to).number); });
}

void Modifiable::begin_recording(const queue& recorded, const property_list& /*properties*/) {
  guarded([&] { object_of<Recording>(impl_).begin(unwrap(recorded)); });
}

void Modifiable::end_recording() { object_of<Recording>(impl_).end_all(); }

void Modifiable::end_recording(const queue& recorded) { object_of<Recording>(impl_).end(unwrap(recorded)); }

command_graph<graph_state::executable> Modifiable::finalize(const property_list& properties) const {
  const bool is_updatable = properties.has_property<property::graph::updatable>();
  return internals::make<command_graph<graph_state::executable>>(guarded([&] {
    return sycl::detail::to_handle(core::make<sycl::detail::Finalized>(object_of<Recording>(impl_), is_updatable));
  }));
}

fixed_array<node> Modifiable::list_nodes() const {
  core::Graph& graph = object_of<Recording>(impl_).graph();
  return sycl::detail::wrap_nodes(graph, &core::Graph::nodes, &graph);
}

fixed_array<node> Modifiable::list_roots() const {
  core::Graph& graph = object_of<Recording>(impl_).graph();
  return sycl::detail::wrap_nodes(graph, &core::Graph::roots, &graph);
}

void Modifiable::print_to(const char* path, bool verbose) const {
  if (!std::string_view(path).ends_with(".dot"))
    sycl::detail::fail(errc::invalid, "print_graph writes only files that end in .dot");
  std::ofstream file(path);
  guarded([&] { core::print_dot(file, object_of<Recording>(impl_).graph(), verbose); });
  if (!file.flush()) throw exception(errc::invalid, std::string("print_graph cannot write ") + path);
}

}  // namespace ext::oneapi::experimental

void handler::ext_oneapi_graph(const detail::executable_graph& graph) {
  detail::guarded(
      [&] { detail::object_of<detail::Finalized>(detail::internals::of(graph)).put_in(impl_.submission()); });
}

event queue::ext_oneapi_graph(const detail::executable_graph& graph, events after) const {
  return submit_after(after, [&](handler& group) { group.ext_oneapi_graph(graph); });
}

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using ext::oneapi::experimental::queue_state;
  return detail::Recording::of(detail::unwrap(*this)) ? queue_state::recording : queue_state::executing;
}

ext::oneapi::experimental::Modifiable queue::ext_oneapi_get_graph() const {
  sheaf::detail::Ref<detail::Recording> recording = detail::Recording::of(detail::unwrap(*this));
  if (!recording) detail::fail(errc::invalid, "the queue is not being recorded");
  return detail::internals::make<ext::oneapi::experimental::Modifiable>(detail::to_handle(std::move(recording)));
}

}  // namespace sycl
