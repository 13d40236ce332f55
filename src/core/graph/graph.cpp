#include "core/graph/graph.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "support/error.hpp"

namespace sheaf::detail {
namespace {

template <class T>
bool has_repeats(std::vector<T> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

bool has_hooks(const Graph::Content& content) { return content.work && content.work->has_hooks(); }

}  // namespace

Graph::~Graph() {
  for (const auto& [serial, slot] : slots_) slot.node->handle.close();
}

void Graph::describe(Description& description) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [serial, slot] : slots_) {
    description.holds(slot.node.get());
    description.holds(slot.content.work.get());
    description.holds(slot.content.child.get());
  }
  for (const auto& [object, count] : kept_) description.holds(object.get());
}

Ref<Graph> Graph::clone(Kind kind) const {
  Entries originals = entries();
  Ref<Graph> copy = make<Graph>(kind);
  for (Entry& entry : originals) {
    if (entry.content.child) entry.content.child = entry.content.child->clone(Kind::internal);
    copy->insert(make<Node>(copy->handle.value(), entry.node->handle.value()), entry.content, {});
  }
  const std::scoped_lock lock(mutex_, copy->mutex_);
  // In the copy, a node's serial is its index.
  for (std::size_t index = 0; index < originals.size(); ++index) {
    for (const std::size_t earlier : originals[index].after) copy->link(earlier, index);
    copy->slots_.at(index).is_enabled = originals[index].is_enabled;
    copy->clones_.emplace(originals[index].node->handle.value(), index);
  }
  copy->kept_ = kept_;
  return copy;
}

Graph::Serial Graph::serial_of(std::uint64_t node) const {
  const Ref<Node> found = Handle<Node>::find(node);
  if (!found || found->graph != handle.value()) throw Error(Fault::invalid, "the node is not in this graph");
  return found->serial_;
}

Graph::Serials Graph::serials_of(std::span<const std::uint64_t> nodes) const {
  if (nodes.size() > slots_.size()) throw Error(Fault::invalid, "more nodes were named than the graph has");
  Serials serials;
  serials.reserve(nodes.size());
  for (const std::uint64_t node : nodes) serials.push_back(serial_of(node));
  if (has_repeats(serials)) throw Error(Fault::invalid, "a list of a graph's nodes has the same one twice");
  return serials;
}

template <class Range>
Graph::Nodes Graph::handles_of(const Range& serials) const {
  Nodes found;
  found.reserve(serials.size());
  for (const Serial serial : serials) found.push_back(slots_.at(serial).node->handle.value());
  return found;
}

void Graph::require_nodes(std::span<const std::uint64_t> nodes) const {
  const std::lock_guard lock(mutex_);
  serials_of(nodes);
}

// If this throws, `unlink` undoes it.
void Graph::link(Serial from, Serial to) {
  slots_.at(to).after.push_back(from);
  slots_.at(from).before.insert(to);
  has_backward_edge_ |= from > to;
}

void Graph::unlink(Serial from, Serial to) noexcept {
  std::erase(slots_.find(to)->second.after, from);
  slots_.find(from)->second.before.erase(to);
  has_lost_edges_ = true;
}

void Graph::erase(Serial serial, Slot& removed) noexcept {
  removed = std::move(slots_.extract(serial).mapped());
  removed.node->handle.close();
  for (const Serial earlier : removed.after) slots_.find(earlier)->second.before.erase(serial);
  for (const Serial later : removed.before) std::erase(slots_.find(later)->second.after, serial);
  leaves_.erase(serial);
  with_hooks_.erase(serial);
  clones_.erase(removed.node->original);
  has_lost_edges_ = true;
}

std::uint64_t Graph::insert(Ref<Node> node, Content content, std::span<const std::uint64_t> after) {
  Slot removed;
  const std::lock_guard lock(mutex_);
  const Serials earlier = serials_of(after);
  const Serial serial = node->serial_ = next_serial_++;
  slots_.emplace(serial, Slot{node, content, {}});
  try {
    for (const Serial from : earlier) link(from, serial);
    leaves_.insert(serial);
    if (has_hooks(content)) with_hooks_.insert(serial);
  } catch (...) {
    erase(serial, removed);
    throw;
  }
  for (const Serial from : earlier) leaves_.erase(from);
  return node->handle.value();
}

std::uint64_t Graph::add(Content content, std::span<const std::uint64_t> after) {
  return insert(make<Node>(handle.value(), 0), std::move(content), after);
}

void Graph::remove(std::uint64_t node) {
  Slot removed;
  const std::lock_guard lock(mutex_);
  erase(serial_of(node), removed);
}

void Graph::connect(std::span<const Edge> edges) {
  const std::lock_guard lock(mutex_);
  bool is_bad = has_repeats(std::vector(edges.begin(), edges.end()));
  for (const auto& [from, to] : edges)
    is_bad |= slots_.at(serial_of(from)).before.contains(serial_of(to)) || from == to;
  if (is_bad) throw Error(Fault::invalid, "an edge is in the graph already, or leads from a node to itself");
  try {
    for (const auto& [from, to] : edges) link(serial_of(from), serial_of(to));
  } catch (...) {
    for (const auto& [from, to] : edges) unlink(serial_of(from), serial_of(to));
    throw;
  }
}

void Graph::disconnect(std::span<const Edge> edges) {
  const std::lock_guard lock(mutex_);
  for (const auto& [from, to] : edges) {
    if (!slots_.at(serial_of(from)).before.contains(serial_of(to)))
      throw Error(Fault::invalid, "the graph has no such edge");
  }
  for (const auto& [from, to] : edges) unlink(serial_of(from), serial_of(to));
}

Graph::Content Graph::content(std::uint64_t node) const {
  const std::lock_guard lock(mutex_);
  return slots_.at(serial_of(node)).content;
}

bool Graph::is_enabled(std::uint64_t node) const {
  const std::lock_guard lock(mutex_);
  return slots_.at(serial_of(node)).is_enabled;
}

bool Graph::has_edge(Edge edge) const {
  const std::lock_guard lock(mutex_);
  return slots_.at(serial_of(edge.first)).before.contains(serial_of(edge.second));
}

bool Graph::would_close_cycle(Edge edge) const {
  const std::lock_guard lock(mutex_);
  const Serial from = serial_of(edge.first);
  const Serial to = serial_of(edge.second);
  if (from == to) return true;
  if (slots_.at(to).before.empty() || (from < to && !has_backward_edge_)) return false;
  return ancestry({from}).contains(to);
}

void Graph::replace(std::uint64_t node, Content content) {
  const std::lock_guard lock(mutex_);
  const Serial serial = serial_of(node);
  if (has_hooks(content)) {
    with_hooks_.insert(serial);
  } else {
    with_hooks_.erase(serial);
  }
  std::swap(slots_.at(serial).content, content);
}

void Graph::enable(std::uint64_t node, bool is_enabled) {
  const std::lock_guard lock(mutex_);
  slots_.at(serial_of(node)).is_enabled = is_enabled;
}

std::size_t Graph::size() const {
  const std::lock_guard lock(mutex_);
  return slots_.size();
}

Graph::Entries Graph::entries() const {
  Entries snapshot;
  std::unordered_map<Serial, std::size_t> indices;
  const std::lock_guard lock(mutex_);
  for (const auto& [serial, slot] : slots_) indices.emplace(serial, indices.size());
  snapshot.reserve(slots_.size());
  for (const auto& [serial, slot] : slots_) {
    Entry& entry = snapshot.emplace_back(Entry{slot.node, slot.content, {}, slot.is_enabled});
    for (const Serial earlier : slot.after) entry.after.push_back(indices.at(earlier));
  }
  return snapshot;
}

Graph::Nodes Graph::nodes() const {
  Nodes found;
  const std::lock_guard lock(mutex_);
  for (const auto& [serial, slot] : slots_) found.push_back(slot.node->handle.value());
  return found;
}

Graph::Nodes Graph::roots() const {
  Nodes found;
  const std::lock_guard lock(mutex_);
  for (const auto& [serial, slot] : slots_) {
    if (slot.after.empty()) found.push_back(slot.node->handle.value());
  }
  return found;
}

Graph::Nodes Graph::leaves() const {
  const std::lock_guard lock(mutex_);
  if (has_lost_edges_) {
    for (const auto& [serial, slot] : slots_) leaves_.insert(serial);
    has_lost_edges_ = false;
  }
  std::erase_if(leaves_, [&](Serial serial) { return !slots_.at(serial).before.empty(); });
  return handles_of(leaves_);
}

Graph::Nodes Graph::predecessors(std::uint64_t node) const {
  const std::lock_guard lock(mutex_);
  return handles_of(slots_.at(serial_of(node)).after);
}

Graph::Nodes Graph::successors(std::uint64_t node) const {
  const std::lock_guard lock(mutex_);
  return handles_of(slots_.at(serial_of(node)).before);
}

std::uint64_t Graph::clone_of(std::uint64_t original) const {
  const std::lock_guard lock(mutex_);
  const auto found = clones_.find(original);
  return found != clones_.end() ? slots_.at(found->second).node->handle.value() : 0;
}

std::vector<Graph::Edge> Graph::edges() const {
  std::vector<Edge> found;
  const std::lock_guard lock(mutex_);
  for (const auto& [serial, slot] : slots_) {
    for (const std::uint64_t from : handles_of(slot.after)) found.emplace_back(from, slot.node->handle.value());
  }
  return found;
}

std::vector<Ref<Work>> Graph::works_with_hooks() const {
  std::vector<Ref<Work>> works;
  const std::lock_guard lock(mutex_);
  works.reserve(with_hooks_.size());
  for (const Serial serial : with_hooks_) works.push_back(slots_.at(serial).content.work);
  return works;
}

// These nodes and all that they come after.
std::set<Graph::Serial> Graph::ancestry(Serials serials) const {
  std::set<Serial> found;
  while (!serials.empty()) {
    const Serial serial = serials.back();
    serials.pop_back();
    const Serials& after = slots_.at(serial).after;
    if (found.insert(serial).second) serials.insert(serials.end(), after.begin(), after.end());
  }
  return found;
}

bool Graph::all_lead_to(std::span<const std::uint64_t> nodes, std::span<const std::uint64_t> ends) const {
  const std::lock_guard lock(mutex_);
  const std::set<Serial> earlier = ancestry(serials_of(ends));
  return std::ranges::all_of(nodes, [&](std::uint64_t node) { return earlier.contains(serial_of(node)); });
}

void Graph::keep(Object& object, std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  auto same = std::ranges::find(kept_, &object, [](const auto& kept) { return kept.first.get(); });
  if (same == kept_.end()) same = kept_.emplace(same, object, 0);
  same->second += count;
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
