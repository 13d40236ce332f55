// The report as a terminal shows it.
#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "tools/report.hpp"

namespace sheaf::detail::tools {
namespace {

constexpr std::size_t most_frames = 12;
constexpr std::size_t longest_function = 120;

std::string text_of(const Site& site) {
  std::string text = "  " + site.label + (site.stack.empty() ? " an unknown place\n" : "\n");
  for (std::size_t index = 0; index < std::min(site.stack.size(), most_frames); ++index) {
    const SourceFrame& frame = site.stack[index];
    std::string function = frame.function;
    if (function.size() > longest_function) function = function.substr(0, longest_function) + "...";
    text += "    " + printable(frame.location() + (function.empty() ? "" : " in " + function)) + "\n";
  }
  if (site.stack.size() > most_frames)
    text += "    and " + counted(site.stack.size() - most_frames, "more frame") + "\n";
  return text;
}

std::string table_of(const std::vector<journal::Count>& counts) {
  std::string text;
  const auto add_row = [&](const std::string& kind, const std::array<std::string, 3>& cells) {
    const auto gap = [](const std::string& cell, std::size_t width) {
      return std::string(std::max(width, cell.size() + 1) - cell.size(), ' ');
    };
    text += "  " + kind + gap(kind, 18);
    for (const std::string& cell : cells) text += gap(cell, 12) + cell;
    text += '\n';
  };
  add_row("kind", {"created", "destroyed", "live"});
  for (const auto& [kind, created, destroyed] : counts) {
    if (created != 0)
      add_row(kind, {std::to_string(created), std::to_string(destroyed), std::to_string(created - destroyed)});
  }
  return text;
}

std::string verdict_of(const ProcessReport& process) {
  journal::Number leaks = 0, bytes = 0, faults = 0, notes = 0, suppressed = 0, created = 0, destroyed = 0;
  for (const Finding& leak : process.leaks) {
    ++(leak.is_suppressed ? suppressed : leaks);
    if (!leak.is_suppressed) bytes += leak.bytes;
  }
  for (const Finding& fault : process.faults)
    (fault.is_suppressed ? suppressed : fault.is_note ? notes : faults) += fault.is_suppressed ? 1 : fault.count;
  for (const journal::Count& count : process.snapshot.counts) {
    created += count.created;
    destroyed += count.destroyed;
  }
  const auto some = [](journal::Number count, const std::string& noun) {
    return count != 0 ? counted(count, noun) : "no " + noun + "s";
  };
  std::string text;
  if (process.state == ProcessReport::State::exited)
    text = some(leaks, "leak") + (bytes != 0 ? " (" + format_bytes(bytes) + "), " : ", ");
  if (process.state == ProcessReport::State::running)
    text = "snapshot: " + format_bytes(process.snapshot.live_bytes) + " live, ";
  text += some(faults, "fault");
  if (notes != 0) text += ", " + counted(notes, "note");
  if (suppressed != 0) text += ", " + std::to_string(suppressed) + " suppressed";
  if (process.state == ProcessReport::State::unknown)
    return text + "; it did not reach the end of exit(), so leaks were not checked";
  return text + "; " + counted(created, "object") + " created, " + std::to_string(destroyed) + " destroyed";
}

}  // namespace

std::string text_of(const Finding& finding) {
  const std::string type = !finding.is_note ? finding.type : finding.is_leak() ? "live" : "note: " + finding.type;
  std::string text = "sheaf check: " + type + ": " + finding.message;
  text += finding.bytes != 0 ? " (" + format_bytes(finding.bytes) + ")\n" : "\n";
  for (const Site& site : finding.sites) text += text_of(site);
  for (const auto& kept : finding.kept) {
    text += (&kept == &finding.kept.front() ? "  keeps alive " : ", ") + counted(kept.second, kept.first);
  }
  return text + (finding.kept.empty() ? "\n" : "\n\n");
}

std::string text_of(const ProcessReport& process, bool shows_id) {
  std::string text;
  bool lacks_lines = false;
  for (const auto* findings : {&process.faults, &process.leaks}) {
    for (const Finding& finding : *findings) {
      if (finding.is_suppressed) continue;
      if (finding.is_leak()) text += text_of(finding);
      for (const Site& site : finding.sites) lacks_lines |= !site.stack.empty() && site.stack.front().file.empty();
    }
  }
  if (process.state == ProcessReport::State::running ||
      (process.state == ProcessReport::State::exited && process.fails())) {
    text += table_of(process.snapshot.counts) + "\n";
  }
  if (lacks_lines) text += "sheaf check: build with -g to see files and lines\n";
  const std::string id = shows_id ? " (process " + std::to_string(process.id) + ")" : "";
  return text + "sheaf check: " + printable(process.program) + id + ": " + verdict_of(process) + "\n";
}

}  // namespace sheaf::detail::tools
