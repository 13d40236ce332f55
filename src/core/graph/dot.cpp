#include "core/graph/dot.hpp"

#include <ostream>

namespace sheaf::detail {
namespace {

void print_quoted(std::ostream& out, const std::string& text) {
  out << '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') out << '\\';
    out << (letter == '\n' ? 'n' : letter);
  }
  out << '"';
}

void print_nodes(std::ostream& out, const Graph& graph, const std::string& prefix, bool with_details) {
  const Graph::Entries entries = graph.entries();
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Graph::Content& content = entries[index].content;
    const std::string name = prefix + "_" + std::to_string(index);
    out << "  " << name << " [label=";
    print_quoted(out, std::to_string(index) + ": " + (content.work ? content.work->label(with_details) : "graph"));
    out << "];\n";
    for (const std::size_t earlier : entries[index].after)
      out << "  " << prefix << '_' << earlier << " -> " << name << ";\n";
    if (!content.child) continue;
    out << "  subgraph cluster_" << name << " {\n  label=\"graph " << index << "\";\n";
    print_nodes(out, *content.child, name, with_details);
    out << "  }\n";
  }
}

}  // namespace

void print_dot(std::ostream& out, const Graph& graph, bool with_details) {
  out << "digraph dot {\n  node [shape=box];\n";
  print_nodes(out, graph, "node", with_details);
  out << "}\n";
}

}  // namespace sheaf::detail
