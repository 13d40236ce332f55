#include "core/graph/hazards.hpp"

#include <algorithm>
#include <iterator>

#include "support/error.hpp"

namespace sheaf::detail {

Submission::Requirements requirements_of(const Graph::Content& content) {
  if (content.work) return content.work->requirements();
  Submission::Requirements all;
  for (const Graph::Entry& entry : content.child->entries()) {
    std::ranges::move(requirements_of(entry.content), std::back_inserter(all));
  }
  return all;
}

Submission::Requirements merged_requirements(Graph& graph) {
  Submission::Requirements merged;
  std::map<const Storage*, std::size_t> places;
  for (Submission::Requirement& need : requirements_of({{}, graph})) {
    need.use.discards = false;
    const auto [place, is_new] = places.try_emplace(need.storage.get(), merged.size());
    if (is_new) {
      merged.push_back(std::move(need));
      continue;
    }
    Use& use = merged[place->second].use;
    if (use.device != need.use.device) {
      throw Error(Fault::unsupported,
                  "a graph cannot use one buffer both on the host and on a device with memory of its own");
    }
    use.begin = std::min(use.begin, need.use.begin);
    use.end = std::max(use.end, need.use.end);
    use.writes |= need.use.writes;
  }
  return merged;
}

Hazards::~Hazards() {
  for (const auto& [id, ranges] : storages_) {
    if (ranges.recorded != nullptr) --ranges.recorded->recorded_in;
  }
}

void Hazards::prepare(const Submission::Requirements& needs, Graph::Nodes& after) {
  for (const Submission::Requirement& need : needs) {
    auto& ranges = storages_[need.storage->id()].by_start;
    for (const std::size_t cut : {need.use.begin, need.use.end})
      ranges.try_emplace(cut, std::prev(ranges.upper_bound(cut))->second);
  }
  for (const Submission::Requirement& need : needs) {
    auto& ranges = storages_[need.storage->id()].by_start;
    for (auto place = ranges.find(need.use.begin); place->first < need.use.end; ++place) {
      auto& [writer, readers] = place->second;
      if (writer != 0) after.push_back(writer);
      if (need.use.writes) after.insert(after.end(), readers.begin(), readers.end());
      if (readers.size() == readers.capacity()) readers.reserve(2 * readers.size() + 1);
    }
  }
}

void Hazards::record(const Submission::Requirements& needs, std::uint64_t node) noexcept {
  for (const Submission::Requirement& need : needs) {
    Ranges& ranges = storages_.find(need.storage->id())->second;
    if (std::exchange(ranges.recorded, need.storage.get()) == nullptr) ++need.storage->recorded_in;
    for (auto place = ranges.by_start.find(need.use.begin); place->first < need.use.end; ++place) {
      auto& [writer, readers] = place->second;
      if (need.use.writes) {
        writer = node;
        readers.clear();
      } else if (writer != node && (readers.empty() || readers.back() != node)) {
        readers.push_back(node);
      }
    }
  }
  // What one write covers is alike again.
  for (const Submission::Requirement& need : needs) {
    auto& ranges = storages_.find(need.storage->id())->second.by_start;
    if (need.use.writes && need.use.begin < need.use.end)
      ranges.erase(ranges.upper_bound(need.use.begin), ranges.lower_bound(need.use.end));
  }
}

}  // namespace sheaf::detail
