// Work that is described once and run many times: nodes, and the order between them.
//
// A graph owns its nodes, and a node its work or its child graph. Whatever an edit lets go of is released after the
// graph's lock, because that may run a user's destructor. An edit that throws changes nothing. An edit takes
// time for the edges that it touches, and not for the rest of the graph.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "core/graph/work.hpp"
#include "core/object/handles.hpp"

namespace sheaf::detail {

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
  std::uint64_t serial_ = 0;  // Rises in the order of adding. Set before the node's handle is given out.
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

  // A node in a snapshot of the graph.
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
  Content content(std::uint64_t node) const;
  bool is_enabled(std::uint64_t node) const;
  bool has_edge(Edge edge) const;
  bool would_close_cycle(Edge edge) const;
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
  std::vector<Ref<Work>> works_with_hooks() const;
  // Whether each of `nodes` is one of `ends` or comes before one.
  bool all_lead_to(std::span<const std::uint64_t> nodes, std::span<const std::uint64_t> ends) const;

  // The node that was cloned from this one, or 0.
  std::uint64_t clone_of(std::uint64_t original) const;

  // An object that the graph keeps alive, as do its clones and their runs. `drop` takes back some of `keep`'s count.
  void keep(Object& object, std::uint64_t count);
  void drop(const Object& object, std::uint64_t count);
  std::vector<Ref<Object>> kept() const;

  const std::uint64_t owner;  // The handle of what a face has wrapped it in, or 0.
  Handle<Graph> handle{*this};

 private:
  using Serial = std::uint64_t;
  using Serials = std::vector<Serial>;

  struct Slot {
    Owned<Node, rank> node;
    Content content;
    Serials after;  // In the order of connecting.
    std::set<Serial> before{};
    bool is_enabled = true;
  };

  // With the mutex held.
  Serial serial_of(std::uint64_t node) const;
  Serials serials_of(std::span<const std::uint64_t> nodes) const;
  std::set<Serial> ancestry(Serials serials) const;
  void link(Serial from, Serial to);
  void unlink(Serial from, Serial to) noexcept;
  void erase(Serial serial, Slot& removed) noexcept;
  template <class Range>
  Nodes handles_of(const Range& serials) const;

  // Adds a node that has been made for this graph.
  std::uint64_t insert(Ref<Node> node, Content content, std::span<const std::uint64_t> after);

  mutable std::mutex mutex_;
  std::map<Serial, Slot> slots_;
  Serial next_serial_ = 0;
  bool has_backward_edge_ = false;  // If not, each edge leads to a later node, and there is no cycle.
  // Has all the leaves, unless edges have gone. It may have other nodes until it is next read.
  mutable std::set<Serial> leaves_;
  mutable bool has_lost_edges_ = false;
  std::set<Serial> with_hooks_;
  std::map<std::uint64_t, Serial> clones_;  // By the original's handle.
  std::vector<std::pair<Ref<Object>, std::uint64_t>> kept_;
};

// Indices, each after those that it depends on and otherwise in the order of adding. Throws if there is a cycle.
std::vector<std::size_t> order_of(const Graph::Entries& entries);

}  // namespace sheaf::detail
