// Reduces the ownership graph to its root causes: cycles, and objects that something outside the graph holds.
// A chain of commands can be millions long, so nothing here recurses.
#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "watch/ownership.hpp"

namespace sheaf::detail::watch {
namespace {

constexpr std::size_t none = SIZE_MAX;

// Tarjan's algorithm. Nodes that lie on a cycle together get the same number.
std::vector<std::size_t> find_components(const Graph& graph) {
  std::vector<std::size_t> component(graph.size(), none), order(graph.size(), none), lowest(graph.size()), open;
  std::vector<std::pair<std::size_t, std::size_t>> path;  // A node, and its next edge.
  std::size_t visited = 0;
  const auto enter = [&](std::size_t node) {
    order[node] = lowest[node] = visited++;
    open.push_back(node);
    path.emplace_back(node, 0);
  };
  for (std::size_t start = 0; start < graph.size(); ++start) {
    if (order[start] == none) enter(start);
    while (!path.empty()) {
      const auto [node, edge] = path.back();
      if (edge < graph[node].edges.size()) {
        const std::size_t next = graph[node].edges[edge].to;
        if (order[next] == none) {
          enter(next);
          continue;
        }
        if (component[next] == none) lowest[node] = std::min(lowest[node], lowest[next]);
        ++path.back().second;
        continue;
      }
      path.pop_back();
      for (; lowest[node] == order[node] && component[node] == none; open.pop_back()) component[open.back()] = node;
    }
  }
  return component;
}

class Analysis {
 public:
  Analysis(const Graph& graph, journal::Snapshot& snapshot)
      : graph_(graph),
        snapshot_(snapshot),
        component_(find_components(graph)),
        group_(graph.size(), none),
        cause_(graph.size(), none) {}

  void run() {
    for (std::size_t node = 0; node < graph_.size(); ++node) add_to_group(node);
    add_links();
    add_cycles();
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      if (group_[node] != none && cause_[node] == none && graph_[node].outside > 0) add_root(node, graph_[node].reason);
    }
    add_consequences();
  }

 private:
  void add_to_group(std::size_t index) {
    const Node& node = graph_[index];
    if (node.is_internal) return;
    const auto [entry, is_new] = groups_.try_emplace({node.name, node.stack}, groups_.size());
    if (is_new) snapshot_.groups.push_back({node.name, addresses_of(node.stack)});
    journal::Group& group = snapshot_.groups[group_[index] = entry->second];
    ++group.count;
    group.bytes += node.bytes;
  }

  bool closes_cycle(std::size_t from, const Edge& edge) const { return component_[from] == component_[edge.to]; }

  journal::Link link_of(std::size_t from, const Edge& edge) const {
    return {group_[from], group_[edge.to], edge.closure != nullptr ? edge.closure : "", closes_cycle(from, edge)};
  }

  void add_links() {
    std::map<std::tuple<std::size_t, std::size_t, const char*>, std::size_t> known;
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      if (group_[node] == none) continue;
      for (const Edge& edge : graph_[node].edges) {
        const auto [entry, is_new] = known.try_emplace({group_[node], group_[edge.to], edge.closure}, known.size());
        if (is_new) snapshot_.links.push_back(link_of(node, edge));
        snapshot_.links[entry->second].is_in_cycle |= closes_cycle(node, edge);
      }
    }
  }

  // The runtime's own links point down, so each cycle has a closure. Its owner stands for the cycle.
  void add_cycles() {
    std::unordered_map<std::size_t, std::size_t> causes;  // By component.
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      for (const Edge& edge : graph_[node].edges) {
        if (edge.closure == nullptr || !closes_cycle(node, edge) || causes.contains(component_[node])) continue;
        journal::Cause& cause = add_root(node, journal::Reason::cycle);
        causes[component_[node]] = cause_[node];
        if (cause.cycle.empty()) cause.cycle = shortest_cycle(node, edge);
      }
    }
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      const auto cause = causes.find(component_[node]);
      if (cause != causes.end() && cause_[node] == none) add_kept(node, cause->second);
    }
  }

  std::vector<journal::Link> shortest_cycle(std::size_t start, const Edge& first) const {
    std::unordered_map<std::size_t, std::pair<std::size_t, const Edge*>> arrival{{first.to, {start, &first}}};
    std::vector<std::size_t> frontier{first.to};
    for (std::size_t next = 0; !arrival.contains(start); ++next) {
      const std::size_t node = frontier[next];
      for (const Edge& edge : graph_[node].edges) {
        if (closes_cycle(node, edge) && arrival.try_emplace(edge.to, node, &edge).second) frontier.push_back(edge.to);
      }
    }
    std::vector<journal::Link> cycle;
    for (std::size_t node = start; cycle.empty() || node != start; node = arrival[node].first) {
      const auto [from, edge] = arrival[node];
      // A run of like commands is told once.
      if (edge->closure != nullptr || group_[from] != group_[node]) cycle.push_back(link_of(from, *edge));
      if (from == start) break;
    }
    std::ranges::reverse(cycle);
    return cycle;
  }

  journal::Cause& add_root(std::size_t node, journal::Reason reason) {
    const auto [entry, is_new] = causes_.try_emplace({group_[node], reason}, causes_.size());
    if (is_new) snapshot_.causes.push_back({reason, group_[node], 0, 0, {}, {}, {}});
    journal::Cause& cause = snapshot_.causes[entry->second];
    ++cause.count;
    claim(node, entry->second);
    return cause;
  }

  void add_kept(std::size_t node, std::size_t index) {
    journal::Cause& cause = snapshot_.causes[index];
    const std::size_t place = std::ranges::find(cause.kept, std::string_view(graph_[node].name)) - cause.kept.begin();
    if (place == cause.kept.size()) {
      cause.kept.emplace_back(graph_[node].name);
      cause.kept_count.push_back(0);
    }
    ++cause.kept_count[place];
    claim(node, index);
  }

  void claim(std::size_t node, std::size_t cause) {
    cause_[node] = cause;
    snapshot_.causes[cause].bytes += graph_[node].bytes;
    claimed_.push_back(node);
  }

  // What several causes keep alive is counted once, for the nearest.
  void add_consequences() {
    for (std::size_t next = 0; next < claimed_.size(); ++next) {  // It grows.
      const std::size_t node = claimed_[next];
      for (const Edge& edge : graph_[node].edges) {
        if (cause_[edge.to] == none) add_kept(edge.to, cause_[node]);
      }
    }
  }

  const Graph& graph_;
  journal::Snapshot& snapshot_;
  const std::vector<std::size_t> component_;
  std::vector<std::size_t> group_;
  std::vector<std::size_t> cause_;
  std::vector<std::size_t> claimed_;
  std::map<std::pair<std::string_view, const Stack*>, std::size_t> groups_;
  std::map<std::pair<std::size_t, journal::Reason>, std::size_t> causes_;
};

}  // namespace

void find_causes(const Graph& graph, journal::Snapshot& snapshot) { Analysis(graph, snapshot).run(); }

}  // namespace sheaf::detail::watch
