// Builds the ownership graph: from what objects say that they hold, from the timelines, and from users' closures.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/process/root.hpp"
#include "core/schedule/timelines.hpp"
#include "watch/closures.hpp"
#include "watch/ownership.hpp"
#include "watch/records.hpp"

namespace sheaf::detail::watch {
namespace {

class Survey final : private Description {
 public:
  explicit Survey(Records& records) {
    records.for_each([&](const Checker::Record& record) { add_object(record); });
    if (Root* root = Root::if_started()) {
      for (Timeline& timeline : timelines()) add_commands(timeline);
      // These lead to everything, and a handle of one owns nothing.
      for (const auto& adapter : root->adapters()) {
        if (!adapter->has_started()) continue;
        for (const auto& device : adapter->all_devices()) permanent_.insert({device.get(), &device->platform()});
      }
    }
    link_references();
    link_closures();
    hide_internals();
  }

  Graph take() { return std::move(graph_); }

 private:
  static constexpr std::size_t nobody = SIZE_MAX;

  struct Closure {
    std::size_t owner;
    const char* role;
    const void* bytes;
    std::size_t size;
  };

  std::size_t last() const { return graph_.size() - 1; }

  void is_called(const char* name) override { graph_.back().name = name; }
  void holds(const Object* other) override { references_.emplace_back(last(), other); }
  void holds_closure(const char* role, const void* bytes, std::size_t size) override {
    closures_.push_back({last(), role, bytes, size});
  }
  void blocks(const Timeline& timeline) override { heads_[&timeline] = last(); }

  void add_object(const Checker::Record& record) {
    const Object& object = record.object;
    const auto reason = object.kind() == Kind::allocation ? journal::Reason::never_freed : journal::Reason::handle;
    graph_.push_back(
        {record.name, record.stack, record.bytes, object.references(), reason, object.kind() == Kind::internal});
    objects_[&object] = last();
    object.describe(*this);
  }

  // Each command keeps the next from running, and so keeps it alive. A hold's host accessor stands for it.
  void add_commands(Timeline& timeline) {
    const auto holder = heads_.find(&timeline);
    const std::size_t first = graph_.size();
    std::size_t previous = holder != heads_.end() ? holder->second : nobody;
    Ticket first_ticket = 0;
    const auto [context, sink] = timeline.inspect([&](const Command& command) {
      if (command.place == Command::Place::hold) return;
      const bool is_task = command.place == Command::Place::host && command.call != nullptr;
      graph_.push_back({is_task ? "host task" : "command", static_cast<const Stack*>(command.origin)});
      if (command.destroy != nullptr)
        holds_closure("captures", command.operation.closure, command.operation.closure_size);
      if (previous != nobody) graph_[previous].edges.push_back({last()});
      if (last() == first) first_ticket = command.operation.ticket;
      previous = last();
    });
    const bool has_commands = first != graph_.size();
    for (const Object* held : {context, sink}) references_.emplace_back(has_commands ? first : nobody, held);
    if (!has_commands || !heads_.emplace(&timeline, first).second) return;

    const Obstacle obstacle = timeline.obstacle(first_ticket);
    if (obstacle.kind == Obstacle::Kind::other) waits_.emplace_back(first, obstacle.other.timeline);
    if (obstacle.kind == Obstacle::Kind::host_task || obstacle.kind == Obstacle::Kind::caller) {
      graph_[first].outside = 1;
      graph_[first].reason = journal::Reason::host_task;
    }
  }

  void link_references() {
    for (const auto& [owner, held] : references_) {
      const auto found = objects_.find(held);
      if (found == objects_.end()) continue;
      --graph_[found->second].outside;
      if (owner != nobody) graph_[owner].edges.push_back({found->second});
    }
    for (const auto& [waiter, timeline] : waits_) {
      if (const auto head = heads_.find(timeline); head != heads_.end()) graph_[head->second].edges.push_back({waiter});
    }
  }

  // A sighting is believed only while the object has a reference left to explain, and the nearest ones first.
  void link_closures() {
    std::vector<std::pair<Sighting, const Closure*>> candidates;
    const auto owner_of = [&](const void* address) {
      const auto object = objects_.find(address);
      if (object == objects_.end()) return permanent_.contains(address) ? Owner::runtime : Owner::unknown;
      return graph_[object->second].reason == journal::Reason::never_freed ? Owner::runtime_only : Owner::runtime;
    };
    for (const Closure& closure : closures_) {
      for (const Sighting& sighting : search_closure(closure.bytes, closure.size, owner_of)) {
        if (objects_.contains(sighting.what) && owner_of(sighting.what) == Owner::runtime) {
          candidates.emplace_back(sighting, &closure);
        }
      }
    }
    std::ranges::sort(candidates, {}, [](const auto& each) { return std::pair(each.first.depth, each.second); });
    std::unordered_set<std::uintptr_t> believed;  // Closures that share a block share its references.
    for (const auto& [sighting, closure] : candidates) {
      const std::size_t target = objects_[sighting.what];
      if (!believed.contains(sighting.where)) {
        if (graph_[target].outside <= 0) continue;
        --graph_[target].outside;
        believed.insert(sighting.where);
      }
      graph_[closure->owner].edges.push_back({target, closure->role});
    }
  }

  void hide_internals() {
    for (Node& node : graph_) {
      if (node.is_internal) continue;
      std::vector<std::size_t> passed;
      for (std::size_t index = 0; index < node.edges.size(); ++index) {
        const Edge edge = node.edges[index];
        if (!graph_[edge.to].is_internal || std::ranges::count(passed, edge.to) != 0) continue;
        passed.push_back(edge.to);
        for (const Edge& onward : graph_[edge.to].edges) {
          node.edges.push_back({onward.to, edge.closure != nullptr ? edge.closure : onward.closure});
        }
      }
      std::erase_if(node.edges, [&](const Edge& edge) { return graph_[edge.to].is_internal; });
    }
  }

  Graph graph_;
  std::unordered_map<const void*, std::size_t> objects_;
  std::unordered_set<const void*> permanent_;
  std::unordered_map<const Timeline*, std::size_t> heads_;  // What each timeline is waiting behind.
  std::vector<std::pair<std::size_t, const Object*>> references_;
  std::vector<std::pair<std::size_t, const Timeline*>> waits_;
  std::vector<Closure> closures_;
};

}  // namespace

Graph survey(Records& records) { return Survey(records).take(); }

}  // namespace sheaf::detail::watch
