#pragma once

#include <iosfwd>

#include "core/graph/graph.hpp"

namespace sheaf::detail {

// Writes a picture of the graph in Graphviz's language.
void print_dot(std::ostream& out, const Graph& graph, bool with_details);

}  // namespace sheaf::detail
