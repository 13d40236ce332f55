// `sheaf check`: follows the journal, prints each fault as it happens and each process's report as it ends.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "tools/commands.hpp"
#include "tools/report.hpp"
#include "tools/suppressions.hpp"

namespace sheaf::detail::tools {
namespace {

void print(const std::string& text) { std::fputs(text.c_str(), stderr); }

class Check {
 public:
  explicit Check(const Options& options) : options_(options), report_{options.program, {}, {}} {
    if (const char* path = std::getenv("SHEAF_SUPPRESSIONS"); path != nullptr && *path != '\0')
      suppressions_.load(path);
    for (const std::string& path : options.suppressions) suppressions_.load(path);
  }

  void hear(const Entry& entry, bool is_news) {
    ProcessReport& process = process_of(entry);
    if (entry.type == journal::Type::start) process.program = entry.as<journal::Start>().program;
    if (entry.type == journal::Type::fault) {
      Finding* fault = process.add_fault(entry.as<journal::Fault>(), symbols_);
      if (fault == nullptr) return;
      fault->is_suppressed = suppressions_.cover(*fault);
      if (is_news && !fault->is_suppressed) print(text_of(*fault));
    }
    if (entry.type == journal::Type::snapshot) {
      process.take_snapshot(entry.as<journal::Snapshot>(), symbols_);
      for (Finding& leak : process.leaks) leak.is_suppressed = suppressions_.cover(leak);
      print_report(process);
      if (process.state == ProcessReport::State::running) write_files();
    }
  }

  void end(Ending ending) {
    report_.ending = ending;
    const std::string program = "sheaf check: " + printable(options_.program.front());
    if (ending.signal != 0) print(program + " " + ending.cause() + "\n");
    if (report_.processes.empty()) print(program + " did not use Sheaf, so there was nothing to check\n");
    for (const ProcessReport& process : report_.processes) {
      if (process.state == ProcessReport::State::exited) continue;
      ProcessReport unfinished = process;
      unfinished.state = ProcessReport::State::unknown;
      unfinished.leaks.clear();
      print_report(unfinished);
    }
    write_files();
  }

  bool fails() const { return std::ranges::any_of(report_.processes, &ProcessReport::fails); }

 private:
  // An id starts again when its process runs another program, or when the system reuses it.
  ProcessReport& process_of(const Entry& entry) {
    auto& processes = report_.processes;
    const auto known =
        std::find_if(processes.rbegin(), processes.rend(), [&](const auto& each) { return each.id == entry.process; });
    if (known != processes.rend() && (entry.type != journal::Type::start || known->program.empty())) return *known;
    processes.emplace_back().id = entry.process;
    return processes.back();
  }

  void print_report(const ProcessReport& process) const { print(text_of(process, report_.processes.size() > 1)); }

  void write_files() const {
    for (const auto& [path, format] : {std::pair{&options_.json, &json_of}, std::pair{&options_.html, &html_of}}) {
      if (path->empty() || (*path == "-" && !report_.ending)) continue;
      const std::string text = format(report_);
      write_output(*path, [&](std::FILE* file) { std::fwrite(text.data(), 1, text.size(), file); });
    }
  }

  const Options options_;
  Report report_;
  Symbols symbols_;
  Suppressions suppressions_;
};

}  // namespace

int check(const Options& options) {
  Check session(options);
  prepare_output(options.json);
  prepare_output(options.html);
  const Ending ending =
      run_watched(options.program, "SHEAF_CHECK", [&](const Entry& entry) { session.hear(entry, true); });
  session.end(ending);
  return session.fails() ? journal::failure_status : ending.status;
}

int report_journal(std::size_t news) {
  Check session({});
  std::size_t offset = 0;
  read_journal(STDIN_FILENO, offset, [&](const Entry& entry) { session.hear(entry, entry.offset >= news); });
  return session.fails() ? journal::failure_status : 0;
}

}  // namespace sheaf::detail::tools
