// A modifiable command_graph: a graph of the core, the queues that record into it, and what SYCL forbids.
#pragma once

#include <mutex>
#include <vector>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "core/graph/hazards.hpp"
#include "core/graph/recorded_queue.hpp"
#include "faces/sycl/bridge.hpp"

namespace sycl::detail {

class CommandWork final : public core::Work {
 public:
  CommandWork(core::Submission& submission, ext::oneapi::experimental::node_type kind) : Work(submission), type(kind) {}

  const ext::oneapi::experimental::node_type type;
};

class Recording final : public core::Object {
 public:
  static constexpr core::Rank rank = core::Rank::capture;
  static constexpr core::handles::Type handle_type = 3;

  Recording(core::Context& context, core::Device& device, const property_list& properties);
  ~Recording() override;
  void describe(core::Description& description) const override;

  // Null unless one is recording the queue.
  static core::Ref<Recording> of(const core::Queue& queue);

  core::Graph& graph() const { return *graph_; }
  // What explicit nodes are built for. Nothing is submitted to it.
  core::Queue& model() const { return *model_; }
  void require_same_target(const core::Queue& queue) const;

  void begin(core::Queue& queue);
  void end(const core::Queue& queue);
  void end_all() noexcept;

  // Both take the submission's command. With `record`, a queue that is not recording starts to.
  std::uint64_t add(core::Submission& submission, core::Graph::Nodes after);
  std::uint64_t record(core::Submission& submission, core::Graph::Nodes after);
  void connect(std::uint64_t from, std::uint64_t to);

  core::Handle<Recording> handle{*this};

 private:
  struct Recorded {
    core::Owned<core::Queue, rank> queue;
    std::unique_ptr<core::RecordedQueue> place;
  };

  std::vector<Recorded>::iterator find(const core::Queue& queue);
  void join(core::Queue& queue);
  std::uint64_t insert(core::Submission& submission, core::Graph::Nodes after);

  const core::Owned<core::Queue, rank> model_;
  const core::Owned<core::Graph, rank> graph_;
  const bool allows_buffers_;
  const bool checks_cycles_;

  std::mutex edit_mutex_;     // Held across each change. It comes before the other.
  mutable std::mutex mutex_;  // With either, the list of queues may be read.
  std::vector<Recorded> queues_;
  core::Hazards hazards_;
};

// Turns a command whose queue is recording, or that depends on recorded events, into a node.
event record_command(core::Submission& submission, const core::Graph::Nodes& after);

}  // namespace sycl::detail
