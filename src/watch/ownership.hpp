// The graph of what keeps what alive, and the root causes in it.
#pragma once

#include <cstddef>
#include <vector>

#include "watch/journal.hpp"
#include "watch/stacks.hpp"

namespace sheaf::detail::watch {

class Records;

struct Edge {
  std::size_t to;
  const char* closure = nullptr;  // The role of the user's closure that it goes through.
};

// A live object, or a command that has not reached its device.
struct Node {
  const char* name;
  const Stack* stack;
  std::size_t bytes = 0;
  // The references that no edge stands for, and what it means if there are any.
  std::ptrdiff_t outside = 0;
  journal::Reason reason = journal::Reason::handle;
  bool is_internal = false;  // Nothing points to it: its owners have its edges.
  std::vector<Edge> edges = {};
};

using Graph = std::vector<Node>;

// Other threads may be at work, in which case what they are in the middle of may look held by the program.
Graph survey(Records& records);

// Fills in the snapshot's groups, links and causes.
void find_causes(const Graph& graph, journal::Snapshot& snapshot);

}  // namespace sheaf::detail::watch
