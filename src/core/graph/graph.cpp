#include "core/graph/graph.hpp"

#include <algorithm>
#include <ostream>
#include <queue>

#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

bool has(const std::vector<std::size_t>& indices, std::size_t index) {
  return std::ranges::find(indices, index) != indices.end();
}

template <class T>
bool has_repeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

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

Work::Work(Submission& submission)
    : Object(Kind::internal),
      context_(submission.queue().context()),
      device_(submission.queue().device()),
      partition_(submission.queue().options().lane.partition),
      requirements_(submission.requirements()),
      command_(submission.take()) {}

std::string Work::label(bool with_details) const {
  using Action = backend::Operation::Kind;
  const backend::Operation& operation = command_->operation;
  if (command_->place == Command::Place::host) return "host";
  const auto triple = [](const auto* sizes) {
    return std::to_string(sizes[0]) + "," + std::to_string(sizes[1]) + "," + std::to_string(sizes[2]);
  };
  std::string size = "\n" + format_bytes(operation.bytes) + " at " + format_address(operation.destination);
  if (!with_details) size.clear();
  switch (operation.kind) {
    case Action::launch:
      return std::string("kernel\n") + command_->kernel->name +
             (with_details ? "\n" + triple(operation.shape.groups) + " of " + triple(operation.shape.local) : "");
    case Action::copy: return "copy" + size;
    case Action::copy_pieces: return "copy of rows";
    case Action::fill: return "fill" + size;
    case Action::prefetch: return "prefetch" + size;
    case Action::marker: break;
  }
  return "empty";
}

void Work::describe(Description& description) const {
  description.holds(context_.get());
  for (const Submission::Requirement& requirement : requirements_) description.holds(requirement.storage.get());
  if (command_->destroy == nullptr) return;
  description.holds_closure("graph node", command_->operation.closure, command_->operation.closure_size);
}

Graph::~Graph() {
  for (const Entry& entry : entries_) entry.node->handle.close();
}

void Graph::describe(Description& description) const {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    description.holds(entry.node.get());
    description.holds(entry.content.work.get());
    description.holds(entry.content.child.get());
  }
  for (const auto& [object, count] : kept_) description.holds(object.get());
}

Ref<Graph> Graph::clone(Kind kind) const {
  Entries copies = entries();
  Ref<Graph> copy = make<Graph>(kind);
  for (std::size_t index = 0; index < copies.size(); ++index) {
    Entry& entry = copies[index];
    entry.node = make<Node>(copy->handle.value(), entry.node->handle.value());
    entry.node->index_ = index;
    if (entry.content.child) entry.content.child = entry.content.child->clone(Kind::internal);
  }
  const std::scoped_lock lock(mutex_, copy->mutex_);
  copy->kept_ = kept_;
  copy->entries_ = std::move(copies);
  return copy;
}

std::size_t Graph::index_of(std::uint64_t node) const {
  const Ref<Node> found = Handle<Node>::find(node);
  if (!found || found->graph != handle.value()) throw Error(Fault::invalid, "the node is not in this graph");
  return found->index_;
}

std::vector<std::size_t> Graph::indices_of(std::span<const std::uint64_t> nodes) const {
  std::vector<std::size_t> indices;
  if (nodes.size() > entries_.size()) throw Error(Fault::invalid, "more nodes were named than the graph has");
  indices.reserve(nodes.size());
  for (const std::uint64_t node : nodes) indices.push_back(index_of(node));
  if (has_repeats(indices)) throw Error(Fault::invalid, "a list of a graph's nodes has the same one twice");
  return indices;
}

void Graph::require_nodes(std::span<const std::uint64_t> nodes) const {
  const std::lock_guard lock(mutex_);
  indices_of(nodes);
}

std::uint64_t Graph::add(Content content, std::span<const std::uint64_t> after) {
  Entry entry{make<Node>(handle.value(), 0), std::move(content), {}};
  const std::lock_guard lock(mutex_);
  entry.after = indices_of(after);
  entry.node->index_ = entries_.size();
  return entries_.emplace_back(std::move(entry)).node->handle.value();
}

void Graph::remove(std::uint64_t node) {
  Entry removed;
  const std::lock_guard lock(mutex_);
  const std::size_t gone = index_of(node);
  std::swap(removed, entries_[gone]);
  removed.node->handle.close();
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(gone));
  const auto renumber = [gone](std::size_t& index) { index -= index > gone ? 1 : 0; };
  for (Entry& entry : entries_) {
    std::erase(entry.after, gone);
    std::ranges::for_each(entry.after, renumber);
    renumber(entry.node->index_);
  }
}

void Graph::connect(std::span<const Edge> edges) {
  const std::lock_guard lock(mutex_);
  bool is_bad = has_repeats(std::vector(edges.begin(), edges.end()));
  for (const auto& [from, to] : edges) is_bad |= has(entries_[index_of(to)].after, index_of(from)) || from == to;
  if (is_bad) throw Error(Fault::invalid, "an edge is in the graph already, or leads from a node to itself");
  std::size_t added = 0;
  try {
    for (; added < edges.size(); ++added) {
      entries_[index_of(edges[added].second)].after.push_back(index_of(edges[added].first));
    }
  } catch (...) {
    for (const auto& [from, to] : edges.first(added)) entries_[index_of(to)].after.pop_back();
    throw;
  }
}

void Graph::disconnect(std::span<const Edge> edges) {
  const std::lock_guard lock(mutex_);
  for (const auto& [from, to] : edges) {
    if (!has(entries_[index_of(to)].after, index_of(from))) throw Error(Fault::invalid, "the graph has no such edge");
  }
  for (const auto& [from, to] : edges) std::erase(entries_[index_of(to)].after, index_of(from));
}

Graph::Entry Graph::entry(std::uint64_t node) const {
  const std::lock_guard lock(mutex_);
  return entries_[index_of(node)];
}

void Graph::replace(std::uint64_t node, Content content) {
  const std::lock_guard lock(mutex_);
  std::swap(entries_[index_of(node)].content, content);
}

void Graph::enable(std::uint64_t node, bool is_enabled) {
  const std::lock_guard lock(mutex_);
  entries_[index_of(node)].is_enabled = is_enabled;
}

std::size_t Graph::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

Graph::Entries Graph::entries() const {
  const std::lock_guard lock(mutex_);
  return entries_;
}

template <class Test>
Graph::Nodes Graph::nodes_where(Test test) const {
  Nodes found;
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    if (test(entry)) found.push_back(entry.node->handle.value());
  }
  return found;
}

Graph::Nodes Graph::nodes() const {
  return nodes_where([](const Entry&) { return true; });
}

Graph::Nodes Graph::roots() const {
  return nodes_where([](const Entry& entry) { return entry.after.empty(); });
}

Graph::Nodes Graph::leaves() const {
  Nodes found;
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) found.push_back(entry.node->handle.value());
  for (const Entry& entry : entries_) {
    for (const std::size_t earlier : entry.after) found[earlier] = 0;
  }
  std::erase(found, 0);
  return found;
}

Graph::Nodes Graph::predecessors(std::uint64_t node) const {
  Nodes found;
  const std::lock_guard lock(mutex_);
  for (const std::size_t index : entries_[index_of(node)].after) found.push_back(entries_[index].node->handle.value());
  return found;
}

Graph::Nodes Graph::successors(std::uint64_t node) const {
  return nodes_where([&](const Entry& entry) { return has(entry.after, index_of(node)); });
}

std::uint64_t Graph::clone_of(std::uint64_t original) const {
  const Nodes found = nodes_where([&](const Entry& entry) { return entry.node->original == original; });
  return original != 0 && !found.empty() ? found.front() : 0;
}

std::vector<Graph::Edge> Graph::edges() const {
  std::vector<Edge> found;
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) {
    for (const std::size_t from : entry.after)
      found.emplace_back(entries_[from].node->handle.value(), entry.node->handle.value());
  }
  return found;
}

// Marks these entries and all that they come after.
std::vector<bool> Graph::ancestry(std::vector<std::size_t> indices) const {
  std::vector<bool> is_marked(entries_.size());
  while (!indices.empty()) {
    const std::size_t index = indices.back();
    indices.pop_back();
    if (!is_marked[index]) indices.insert(indices.end(), entries_[index].after.begin(), entries_[index].after.end());
    is_marked[index] = true;
  }
  return is_marked;
}

bool Graph::all_lead_to(std::span<const std::uint64_t> nodes, std::span<const std::uint64_t> ends) const {
  const std::lock_guard lock(mutex_);
  const std::vector<bool> is_before = ancestry(indices_of(ends));
  return std::ranges::all_of(nodes, [&](std::uint64_t node) { return is_before[index_of(node)]; });
}

void Graph::keep(Object& object, std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  const auto same = std::ranges::find(kept_, &object, [](const auto& kept) { return kept.first.get(); });
  (same != kept_.end() ? *same : kept_.emplace_back(object, 0)).second += count;
}

void Graph::drop(const Object& object, std::uint64_t count) {
  Ref<Object> dropped;
  const std::lock_guard lock(mutex_);
  const auto same = std::ranges::find(kept_, &object, [](const auto& kept) { return kept.first.get(); });
  if (same == kept_.end()) return;
  same->second -= std::min(count, same->second);
  if (same->second != 0) return;
  dropped = std::move(same->first);
  kept_.erase(same);
}

std::vector<Ref<Object>> Graph::kept() const {
  std::vector<Ref<Object>> objects;
  const std::lock_guard lock(mutex_);
  objects.reserve(kept_.size());
  for (const auto& [object, count] : kept_) objects.push_back(object);
  return objects;
}

void Graph::print(std::ostream& out, bool with_details) const {
  out << "digraph dot {\n  node [shape=box];\n";
  print_nodes(out, *this, "node", with_details);
  out << "}\n";
}

std::vector<std::size_t> order_of(const Graph::Entries& entries) {
  std::vector<std::vector<std::size_t>> successors(entries.size());
  std::vector<std::size_t> awaited(entries.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const std::size_t earlier : entries[index].after) successors[earlier].push_back(index);
    awaited[index] = entries[index].after.size();
    if (awaited[index] == 0) ready.push(index);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t later : successors[order.back()]) {
      if (--awaited[later] == 0) ready.push(later);
    }
  }
  if (order.size() != entries.size()) throw Error(Fault::invalid, "the graph has a cycle");
  return order;
}

}  // namespace sheaf::detail
