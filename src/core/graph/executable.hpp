// An executable graph: a private clone of a graph, whose runs never overlap. A change holds for runs submitted later.
#pragma once

#include <mutex>
#include <optional>

#include "core/graph/graph_plan.hpp"

namespace sheaf::detail {

class Executable : public Sequence {
 public:
  static constexpr Rank rank = Rank::capture;

  // Throws `Fault::invalid` for a cycle.
  Executable(const Graph& source, Kind kind);
  void describe(Description& description) const override;

  // The clone, for reading. Its nodes' originals are those of the first source.
  const Graph& graph() const { return *graph_; }
  Ref<Plan> plan();

  // These take the clone's nodes.
  void replace(std::uint64_t node, Graph::Content content);
  void enable(std::uint64_t node, bool is_enabled);

  // Why one graph cannot take another's place.
  struct Mismatch {
    std::uint64_t node = 0;  // In the fresh graph, if one is to blame.
    // Both are empty if the graphs differ in shape.
    Graph::Content old{};
    Graph::Content fresh{};
  };
  // Pairs nodes in the order of their adding.
  static std::optional<Mismatch> compare(const Graph& old, const Graph& fresh,
                                         bool (*is_compatible)(const Work& old, const Work& fresh));
  // Takes the work and the kept objects of a graph that `compare` has accepted.
  void update(const Graph& source);

  // Called before a run is submitted, with no lock held: slows a thread that is far ahead of the device.
  void keep_pace();
  Point enqueue(Queue& queue, CommandPtr& command) override;

 private:
  void forget_plan();

  const Owned<Graph, rank> graph_;
  std::mutex run_mutex_;  // Held while a run is submitted or a plan is made. It comes before the other.
  Points last_run_;
  mutable std::mutex mutex_;  // With either, `plan_` may be read.
  Owned<Plan, rank> plan_;    // Null after a change.
};

}  // namespace sheaf::detail
