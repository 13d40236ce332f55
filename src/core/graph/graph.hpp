// Work that is described once and run many times: nodes, and the order between them.
//
// A graph owns its nodes, and a node its work or its child graph. Whatever an edit lets go of is released after the
// graph's lock, because that may run a user's destructor. An edit that throws changes nothing.
#pragma once

#include <iosfwd>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/object/handles.hpp"
#include "core/schedule/submission.hpp"

namespace sheaf::detail {

// What a node does: a command that is never submitted itself, and is copied for each run. It does not change, so
// graphs, their clones and running work share it.
class Work : public Object {
 public:
  static constexpr Rank rank = Rank::work;

  // Takes the submission's command. It will run on the same device and partition.
  explicit Work(Submission& submission);

  const Command& command() const { return *command_; }
  Device& device() const { return device_; }
  backend::Partition* partition() const { return partition_; }
  const Submission::Requirements& requirements() const { return requirements_; }

  // Work that meets the world outside its graph has the next two called around each run's submission.
  virtual bool has_hooks() const { return false; }
  virtual void before_run(Command& /*copy*/) const {}
  virtual void after_run(Point /*end*/, Profile* /*profile*/, ErrorSink& /*sink*/) const noexcept {}

  // For a picture of the graph.
  virtual std::string label(bool with_details) const;
  void describe(Description& description) const override;

 private:
  const Owned<Context, rank> context_;
  Device& device_;
  backend::Partition* const partition_;
  const Submission::Requirements requirements_;
  const CommandPtr command_;
};

class Graph;

class Node final : public Object {
 public:
  static constexpr Rank rank = Rank::node;
  static constexpr handles::Type handle_type = 1;

  Node(std::uint64_t owner, std::uint64_t copied) : Object(Kind::internal), graph(owner), original(copied) {}

  const std::uint64_t graph;     // Its graph's handle.
  const std::uint64_t original;  // The handle of the node that it is a clone of, or 0.
  Handle<Node> handle{*this};    // Closed when the node is removed.

 private:
  friend class Graph;
  std::size_t index_ = 0;  // Guarded by its graph's lock.
};

class Graph final : public Object {
 public:
  static constexpr Rank rank = Rank::graph;
  static constexpr handles::Type handle_type = 2;

  // One of the two. A child is a graph that nothing else owns, so graphs form a tree.
  struct Content {
    Ref<Work> work;
    Ref<Graph> child;
  };

  struct Entry {
    Owned<Node, rank> node;
    Content content;
    std::vector<std::size_t> after;  // Indices of entries.
    bool is_enabled = true;
  };
  using Entries = std::vector<Entry>;

  using Nodes = std::vector<std::uint64_t>;  // Handles.
  using Edge = std::pair<std::uint64_t, std::uint64_t>;

  explicit Graph(Kind kind, std::uint64_t holder = 0) : Object(kind), owner(holder) {}
  ~Graph() override;
  void describe(Description& description) const override;

  // Children are cloned too, and kept objects are shared.
  Ref<Graph> clone(Kind kind) const;

  // Each of these throws `Fault::invalid` for a node that is not in this graph, or is named twice.
  std::uint64_t add(Content content, std::span<const std::uint64_t> after);
  void remove(std::uint64_t node);
  // An edge that is already there, or leads from a node to itself, is refused too. A cycle is not.
  void connect(std::span<const Edge> edges);
  void disconnect(std::span<const Edge> edges);
  Entry entry(std::uint64_t node) const;
  void replace(std::uint64_t node, Content content);
  void enable(std::uint64_t node, bool is_enabled);
  void require_nodes(std::span<const std::uint64_t> nodes) const;

  std::size_t size() const;
  // Each in the order in which the nodes were added.
  Entries entries() const;
  Nodes nodes() const;
  Nodes roots() const;
  Nodes leaves() const;
  Nodes predecessors(std::uint64_t node) const;
  Nodes successors(std::uint64_t node) const;
  std::vector<Edge> edges() const;
  // Whether each of `nodes` is one of `ends` or comes before one.
  bool all_lead_to(std::span<const std::uint64_t> nodes, std::span<const std::uint64_t> ends) const;

  // The node that was cloned from this one, or 0.
  std::uint64_t clone_of(std::uint64_t original) const;

  // An object that the graph keeps alive, as do its clones and their runs. `drop` takes back some of `keep`'s count.
  void keep(Object& object, std::uint64_t count);
  void drop(const Object& object, std::uint64_t count);
  std::vector<Ref<Object>> kept() const;

  // In Graphviz's language.
  void print(std::ostream& out, bool with_details) const;

  const std::uint64_t owner;  // The handle of what a face has wrapped it in, or 0.
  Handle<Graph> handle{*this};

 private:
  std::size_t index_of(std::uint64_t node) const;
  std::vector<std::size_t> indices_of(std::span<const std::uint64_t> nodes) const;
  std::vector<bool> ancestry(std::vector<std::size_t> indices) const;
  template <class Test>
  Nodes nodes_where(Test test) const;

  mutable std::mutex mutex_;
  Entries entries_;
  std::vector<std::pair<Ref<Object>, std::uint64_t>> kept_;
};

// Indices, each after those that it depends on and otherwise in the order of adding. Throws if there is a cycle.
std::vector<std::size_t> order_of(const Graph::Entries& entries);

}  // namespace sheaf::detail
