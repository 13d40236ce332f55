// Makes a report from a process's journal. Stacks that differ only in how the compiler copied code become one.
#include "tools/report.hpp"

#include <algorithm>
#include <array>

namespace sheaf::detail::tools {
namespace {

using journal::Reason;

void tally(std::vector<std::pair<std::string, journal::Number>>& kept, const std::string& name, journal::Number count) {
  const auto same = std::ranges::find_if(kept, [&](const auto& each) { return each.first == name; });
  (same != kept.end() ? *same : kept.emplace_back(name, 0)).second += count;
}

// As in "queue -> its async handler -> the same queue".
std::string spell_cycle(const std::vector<journal::Link>& cycle, const std::vector<journal::Group>& groups) {
  std::string text = groups[cycle.front().from].name;
  for (const journal::Link& link : cycle) {
    if (!link.closure.empty()) text += " -> its " + link.closure;
    text += (&link == &cycle.back() ? " -> the same " : " -> ") + groups[link.to].name;
  }
  return text;
}

std::string explain(const journal::Cause& cause, const std::vector<journal::Group>& groups, bool is_final) {
  switch (cause.reason) {
    case Reason::never_freed: return is_final ? "never freed" : "not freed yet";
    case Reason::host_task: return "still running, or blocked";
    case Reason::cycle: return "in a cycle through a closure: " + spell_cycle(cause.cycle, groups);
    default: return is_final ? "held by a handle that the program never released" : "held by the program";
  }
}

const char* label_for(const std::string& name) {
  if (name == "command" || name == "host task") return "submitted at";
  return name.ends_with("allocation") ? "allocated at" : "created at";
}

// Objects that the ledger counts and no cause explains: a face has kept them, and not said how.
void add_unexplained(ProcessReport& process) {
  const auto& counts = process.snapshot.counts;
  const auto is_live = [](const journal::Count& count) { return count.created != count.destroyed; };
  const auto is_at_work = [&](const journal::Count& count) { return count.kind == "command" && is_live(count); };
  if (!process.leaks.empty() || std::ranges::any_of(counts, is_at_work)) return;
  for (const journal::Count& count : counts) {
    if (!is_live(count)) continue;
    Finding leak{"leak", false, "never destroyed", {}, count.created - count.destroyed};
    leak.reason = "unknown";
    leak.group = process.groups.size();
    leak.message = counted(leak.count, count.kind) + ", " + leak.message;
    process.groups.push_back({count.kind, {}, leak.count});
    process.leaks.push_back(leak);
  }
}

}  // namespace

Finding* ProcessReport::add_fault(const journal::Fault& fault, Symbols& symbols) {
  Finding finding{fault.name, fault.is_note, fault.message, {}};
  for (const journal::Site& site : fault.sites) symbols.expect(site.stack);
  for (const journal::Site& site : fault.sites) finding.sites.push_back({site.label, symbols.resolve(site.stack)});
  const auto same = std::ranges::find_if(
      faults, [&](const Finding& old) { return old.type == finding.type && old.sites == finding.sites; });
  fault_of.push_back(same - faults.begin());
  if (same == faults.end()) return &faults.emplace_back(std::move(finding));
  ++same->count;
  return nullptr;
}

void ProcessReport::take_snapshot(journal::Snapshot taken, Symbols& symbols) {
  snapshot = std::move(taken);
  state = snapshot.is_final ? State::exited : State::running;
  for (Finding& fault : faults) fault.count = 0;
  for (std::size_t sent = 0; sent < fault_of.size(); ++sent) {
    faults[fault_of[sent]].count += sent < snapshot.fault_counts.size() ? snapshot.fault_counts[sent] : 1;
  }

  groups.clear();
  std::vector<std::size_t> group_of;
  std::map<std::pair<std::string, SourceStack>, std::size_t> group_indices;
  for (const journal::Group& group : snapshot.groups) symbols.expect(group.stack);
  for (const journal::Group& group : snapshot.groups) {
    const auto [entry, is_new] = group_indices.try_emplace({group.name, symbols.resolve(group.stack)}, groups.size());
    if (is_new) groups.push_back({group.name, entry->first.second});
    groups[entry->second].count += group.count;
    groups[entry->second].bytes += group.bytes;
    group_of.push_back(entry->second);
  }

  links.clear();
  for (const journal::Link& link : snapshot.links) {
    links.push_back({group_of.at(link.from), group_of.at(link.to), link.closure, link.is_in_cycle});
  }
  const auto fields = [](const journal::Link& link) { return link.fields(); };
  std::ranges::sort(links, {}, fields);
  links.erase(std::ranges::unique(links, {}, fields).begin(), links.end());

  leaks.clear();
  std::map<std::pair<std::size_t, Reason>, std::size_t> leak_indices;
  for (const journal::Cause& cause : snapshot.causes) {
    const auto [entry, is_new] = leak_indices.try_emplace({group_of.at(cause.group), cause.reason}, leaks.size());
    if (is_new) {
      const Group& group = groups[entry->first.first];
      Finding leak{"leak", !snapshot.is_final, explain(cause, snapshot.groups, snapshot.is_final), {}, 0};
      leak.reason =
          std::array{"handle", "never-freed", "cycle", "host-task"}.at(static_cast<std::size_t>(cause.reason));
      leak.group = entry->first.first;
      leak.sites.push_back({label_for(group.name), group.stack});
      for (const journal::Link& link : cause.cycle) {
        const Group& member = groups[group_of.at(link.to)];
        if (&member != &group) leak.sites.push_back({member.name + " " + label_for(member.name), member.stack});
      }
      leaks.push_back(std::move(leak));
    }
    Finding& leak = leaks[entry->second];
    leak.count += cause.count;
    leak.bytes += cause.bytes;
    for (std::size_t index = 0; index < cause.kept.size(); ++index)
      tally(leak.kept, cause.kept[index], cause.kept_count.at(index));
  }
  for (Finding& leak : leaks) leak.message = counted(leak.count, groups[leak.group].name) + ", " + leak.message;
  std::ranges::sort(leaks, {},
                    [](const Finding& leak) { return std::pair(~leak.bytes, leak.group); });  // Largest first.
  if (snapshot.is_final) add_unexplained(*this);
}

bool ProcessReport::fails() const {
  const auto counts = [](const Finding& finding) { return !finding.is_note && !finding.is_suppressed; };
  return std::ranges::any_of(faults, counts) || std::ranges::any_of(leaks, counts);
}

}  // namespace sheaf::detail::tools
