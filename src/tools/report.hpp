// The checker's report, which the text, the JSON and the web page all show.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/program.hpp"
#include "tools/symbols.hpp"

namespace sheaf::detail::tools {

struct Site {
  std::string label;
  SourceStack stack;

  bool operator==(const Site&) const = default;
};

struct Finding {
  std::string type;  // "leak", or the name of a fault.
  bool is_note = false;
  std::string message;
  std::vector<Site> sites;
  journal::Number count = 1;  // Of objects, or of times.
  bool is_suppressed = false;

  // For a leak.
  std::string reason{};
  journal::Number bytes = 0;
  std::size_t group = 0;
  std::vector<std::pair<std::string, journal::Number>> kept{};

  bool is_leak() const { return type == "leak"; }
};

struct Group {
  std::string name;
  SourceStack stack;
  journal::Number count = 0, bytes = 0;
};

struct ProcessReport {
  enum class State {
    unknown,  // It has sent no snapshot.
    running,  // What is live has not leaked yet.
    exited,
  };

  pid_t id = 0;
  std::string program;
  State state = State::unknown;
  std::vector<Finding> faults, leaks;
  std::vector<std::size_t> fault_of;  // For each fault that was sent: several may come from one line.
  std::vector<Group> groups;
  std::vector<journal::Link> links;
  journal::Snapshot snapshot;  // For its counts and its bytes over time.

  // Returns the finding if it is a new one.
  Finding* add_fault(const journal::Fault& fault, Symbols& symbols);
  void take_snapshot(journal::Snapshot taken, Symbols& symbols);

  bool fails() const;
};

struct Report {
  std::vector<std::string> command;
  std::optional<Ending> ending;
  std::vector<ProcessReport> processes;
};

std::string text_of(const Finding& finding);
// The leaks, the counts and a verdict. Faults are printed as they happen.
std::string text_of(const ProcessReport& process, bool shows_id);

std::string json_of(const Report& report);
std::string html_of(const Report& report);
// In quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(const std::string& text);

}  // namespace sheaf::detail::tools
