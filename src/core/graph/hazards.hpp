// The order that buffers impose on a graph's nodes: that of `Use::conflicts_with`, in the order of adding.
#pragma once

#include <map>
#include <vector>

#include "core/graph/graph.hpp"

namespace sheaf::detail {

// All that a node needs of buffers.
Submission::Requirements requirements_of(const Graph::Content& content);

// A run is ordered against other uses of its buffers as one command that needs all that its nodes do.
Submission::Requirements merged_requirements(Graph& graph);

// Remembers who last wrote and read each range, so that a new node costs only what it overlaps.
class Hazards {
 public:
  Hazards() = default;
  Hazards(const Hazards&) = delete;
  // The graph still holds the storage.
  ~Hazards();

  // Adds to `after` the nodes that one with these needs comes after.
  void prepare(const Submission::Requirements& needs, Graph::Nodes& after);
  // Follows `prepare`, once the node is in the graph. Its storage counts as recorded from here on.
  void record(const Submission::Requirements& needs, std::uint64_t node) noexcept;

 private:
  struct Range {
    std::uint64_t writer = 0;
    Graph::Nodes readers;  // Since the writer.
  };

  struct Ranges {
    std::map<std::size_t, Range> by_start{{0, {}}};  // Each lasts until the next.
    Storage* recorded = nullptr;
  };

  std::map<std::uint64_t, Ranges> storages_;  // By id.
};

}  // namespace sheaf::detail
