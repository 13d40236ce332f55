#include "core/graph/executable.hpp"

#include <algorithm>

namespace sheaf::detail {

Executable::Executable(const Graph& source, Kind kind)
    : Sequence(kind), graph_(source.clone(Kind::internal)), plan_(make<Plan>(*graph_)) {}

void Executable::describe(Description& description) const {
  description.holds(graph_.get());
  const std::lock_guard lock(mutex_);
  description.holds(plan_.get());
}

Ref<Plan> Executable::plan() {
  const std::lock_guard running(run_mutex_);
  if (!plan_) {
    Ref<Plan> fresh = make<Plan>(*graph_);
    const std::lock_guard lock(mutex_);
    plan_ = std::move(fresh);
  }
  return plan_;
}

void Executable::forget_plan() {
  Ref<Plan> old;
  const std::scoped_lock lock(run_mutex_, mutex_);
  old = std::move(plan_);
}

void Executable::replace(std::uint64_t node, Graph::Content content) {
  graph_->replace(node, std::move(content));
  forget_plan();
}

void Executable::enable(std::uint64_t node, bool is_enabled) {
  graph_->enable(node, is_enabled);
  forget_plan();
}

std::optional<Executable::Mismatch> Executable::compare(const Graph& old, const Graph& fresh,
                                                        bool (*is_compatible)(const Work&, const Work&)) {
  Graph::Entries olds = old.entries();
  Graph::Entries freshes = fresh.entries();
  if (olds.size() != freshes.size()) return Mismatch{};
  for (std::size_t index = 0; index < olds.size(); ++index) {
    const Graph::Content& was = olds[index].content;
    const Graph::Content& is = freshes[index].content;
    const std::uint64_t node = freshes[index].node->handle.value();
    if (was.child && is.child) {
      if (auto mismatch = compare(*was.child, *is.child, is_compatible)) return mismatch;
    } else if (!was.work || !is.work || !is_compatible(*was.work, *is.work)) {
      return Mismatch{node, was, is};
    }
    std::ranges::sort(olds[index].after);
    std::ranges::sort(freshes[index].after);
    if (olds[index].after != freshes[index].after) return Mismatch{node};
  }
  return std::nullopt;
}

void Executable::update(const Graph& source) {
  const Graph::Entries fresh = source.clone(Kind::internal)->entries();
  const Graph::Nodes nodes = graph_->nodes();
  const std::vector<Ref<Object>> old = graph_->kept();
  for (const Ref<Object>& object : old) graph_->drop(*object, UINT64_MAX);
  for (const Ref<Object>& object : source.kept()) graph_->keep(*object, 1);
  for (std::size_t index = 0; index < nodes.size(); ++index) graph_->replace(nodes[index], fresh.at(index).content);
  forget_plan();
}

void Executable::keep_pace() {
  std::unique_lock running(run_mutex_);
  // A run of one command is paced as any other command is.
  if (last_run_.empty() || (plan_ && plan_->step_count() <= 1)) return;
  const Point end = last_run_.front();
  running.unlock();
  keep_pace_now(end);
}

Point Executable::enqueue(Queue& queue, CommandPtr& command) {
  // If another thread changes the graph meanwhile, the plan that this one made is released after the lock.
  const Ref<Plan> current = plan();
  const std::lock_guard running(run_mutex_);
  return current->enqueue(queue, command, last_run_);
}

}  // namespace sheaf::detail
