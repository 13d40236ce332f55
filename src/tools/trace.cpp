// `sheaf trace`: writes the commands that a program ran in Chrome's trace event format, and sums up their times.
#include <algorithm>
#include <cinttypes>
#include <map>

#include "support/text.hpp"
#include "support/version.hpp"
#include "tools/commands.hpp"
#include "tools/report.hpp"

namespace sheaf::detail::tools {
namespace {

using journal::Number;
using journal::Span;

constexpr int trace_version = 1;
constexpr std::size_t most_rows = 30;

struct Traced {
  pid_t id;
  std::string program;
  std::vector<std::string> texts = {};
  // By timeline, and then by ticket. A command whose submission failed has left its ticket to the next.
  std::map<Number, std::map<Number, Span>> timelines = {};
  bool has_finished = false;

  const Span* find(journal::Place place) const {
    const auto timeline = timelines.find(place.timeline);
    if (timeline == timelines.end()) return nullptr;
    const auto span = timeline->second.find(place.ticket);
    return span != timeline->second.end() ? &span->second : nullptr;
  }
};

std::string microseconds(Number ns) {
  return std::to_string(ns / 1000) + "." + std::to_string(1000 + ns % 1000).substr(1);
}

// Slowest first, as in SYCL.
std::string shape_of(const std::vector<Number>& axes) {
  std::string text;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (!text.empty() || *axis != 1 || axis + 1 == axes.rend())
      text += (text.empty() ? "" : " x ") + std::to_string(*axis);
  }
  return '"' + text + '"';
}

// Each timeline is a track. Perfetto wants the slices of one to be apart, and a flow to start inside a slice.
class TraceWriter {
 public:
  TraceWriter(std::FILE* file, Number origin) : file_(file), origin_(origin) {}

  void write(const std::vector<Traced>& processes) {
    std::fprintf(file_, R"({"displayTimeUnit":"ns","otherData":{"format":"sheaf-trace","version":%d,"sheaf":"%s"},)",
                 trace_version, version());
    std::fputs("\"traceEvents\":[", file_);
    for (const Traced& process : processes) write(process);
    std::fputs("\n]}\n", file_);
  }

 private:
  void write(const Traced& process) {
    process_ = process.id;
    quoted_.clear();
    for (const std::string& text : process.texts) quoted_.push_back(json_string(text));
    event(0, R"("ph":"M","name":"process_name","args":{"name":)" + json_string(process.program) + "}");
    std::map<Number, Number> tracks;
    for (const auto& [timeline, spans] : process.timelines) {
      tracks[timeline] = ++last_track_;
      const std::string name =
          process.texts.at(spans.begin()->second.device) + ", lane " + std::to_string(tracks.size());
      event(last_track_, R"("ph":"M","name":"thread_name","args":{"name":)" + json_string(name) + "}");
    }
    for (const auto& [timeline, spans] : process.timelines) {
      for (const auto& [ticket, span] : spans) {
        slice(tracks[timeline], span);
        for (const journal::Place place : span.after) {
          const Span* earlier = process.find(place);
          if (earlier == nullptr) continue;
          const std::string flow = R"("cat":"dependency","name":"dependency","id":)" + std::to_string(++last_flow_);
          event(tracks[place.timeline], R"("ph":"s",)" + flow + start_of(*earlier));
          event(tracks[timeline], R"("ph":"f","bp":"e",)" + flow + start_of(span));
        }
      }
    }
  }

  void slice(Number track, const Span& span) {
    std::string arguments = R"("waited_us":)" + microseconds(span.start - span.submit);
    if (span.queue != 0) arguments += R"(,"queue":)" + std::to_string(span.queue);
    if (span.bytes != 0) arguments += R"(,"bytes":)" + std::to_string(span.bytes);
    if (span.chain_length != 0) arguments += R"(,"graph_of":)" + std::to_string(span.chain_length);
    if (!span.groups.empty())
      arguments += (span.local.empty() ? R"(,"range":)" : R"(,"groups":)") + shape_of(span.groups);
    if (!span.local.empty()) arguments += R"(,"group_size":)" + shape_of(span.local);
    event(track, R"("ph":"X","cat":)" + quoted_.at(span.category) + R"(,"name":)" + quoted_.at(span.name) +
                     start_of(span) + R"(,"dur":)" + microseconds(span.end - span.start) + R"(,"args":{)" + arguments +
                     "}");
  }

  std::string start_of(const Span& span) const { return R"(,"ts":)" + microseconds(span.start - origin_); }

  void event(Number track, const std::string& members) {
    std::fprintf(file_, "%s\n{\"pid\":%d,\"tid\":%" PRIu64 ",%s}", std::exchange(separator_, ","), process_, track,
                 members.c_str());
  }

  std::FILE* file_;
  const Number origin_;
  const char* separator_ = "";
  pid_t process_ = 0;
  std::vector<std::string> quoted_;
  Number last_track_ = 0;
  Number last_flow_ = 0;
};

// A device's clock is only so close to the host's. Returns the earliest time.
Number straighten(std::vector<Traced>& processes) {
  Number origin = UINT64_MAX;
  for (Traced& process : processes) {
    for (auto& [timeline, spans] : process.timelines) {
      Number free_from = 0;
      for (auto& [ticket, span] : spans) {
        const Number length = span.end > span.start ? span.end - span.start : 1;
        span.start = std::max({span.start, span.submit, free_from});
        free_from = span.end = span.start + length;
        origin = std::min(origin, span.submit);
      }
    }
  }
  return origin;
}

std::string format_time(double ns) {
  const auto [scale, unit] = ns >= 1e9 ? std::pair{1e9, "s"} : ns >= 1e6 ? std::pair{1e6, "ms"} : std::pair{1e3, "us"};
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.2f %-2s", ns / scale, unit);
  return text.data();
}

// Returns the number of commands.
Number print_times(const std::vector<Traced>& processes) {
  struct Times {
    double total = 0, least = 1e300, most = 0;
    Number calls = 0, bytes = 0;
  };
  std::map<std::string, Times> by_name;
  Number commands = 0;
  Number chained = 0;
  double total = 0;
  for (const Traced& process : processes) {
    for (const auto& [timeline, spans] : process.timelines) {
      commands += spans.size();
      for (const auto& [ticket, span] : spans) {
        chained += span.chain_length != 0 ? 1 : 0;
        const std::string& name = process.texts.at(span.name);
        if (span.name == span.category && (name == "marker" || name == "host accessor")) continue;
        Times& times = by_name[span.name == span.category ? "[" + name + "]" : name];
        const auto time = static_cast<double>(span.end - span.start);
        times = {times.total + time, std::min(times.least, time), std::max(times.most, time), times.calls + 1,
                 times.bytes + span.bytes};
        total += time;
      }
    }
  }
  std::vector<std::pair<std::string, Times>> rows(by_name.begin(), by_name.end());
  std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.total; });
  if (!rows.empty())
    std::fprintf(stderr, "%10s %6s %9s %10s %10s %10s  %s\n", "total", "share", "calls", "mean", "least", "most",
                 "name");
  for (std::size_t index = 0; index < std::min(rows.size(), most_rows); ++index) {
    const auto& [name, times] = rows[index];
    std::fprintf(stderr, "%10s %5.1f%% %9" PRIu64 " %10s %10s %10s  %s%s\n", format_time(times.total).c_str(),
                 100 * times.total / total, times.calls,
                 format_time(times.total / static_cast<double>(times.calls)).c_str(), format_time(times.least).c_str(),
                 format_time(times.most).c_str(), printable(name).c_str(),
                 times.bytes != 0 ? (" " + format_bytes(times.bytes)).c_str() : "");
  }
  if (rows.size() > most_rows) std::fprintf(stderr, "and %zu more\n", rows.size() - most_rows);
  if (chained != 0) std::fprintf(stderr, "%" PRIu64 " repeated launches were sent as graphs\n", chained);
  return commands;
}

}  // namespace

int trace(const Options& options) {
  prepare_output(options.trace);
  std::vector<Traced> processes;
  std::map<pid_t, std::size_t> indices;
  const Ending ending = run_watched(options.program, "SHEAF_TRACE", [&](const Entry& entry) {
    if (entry.type == journal::Type::start) {
      indices[entry.process] = processes.size();
      processes.push_back({entry.process, entry.as<journal::Start>().program});
    }
    if (entry.type != journal::Type::spans) return;
    Traced& process = processes.at(indices.at(entry.process));
    auto batch = entry.as<journal::Spans>();
    process.has_finished |= batch.is_final;
    process.texts.insert(process.texts.end(), batch.texts.begin(), batch.texts.end());
    for (Span& span : batch.spans) {
      Span& slot = process.timelines[span.place.timeline][span.place.ticket];
      slot = std::move(span);
    }
  });

  const Number origin = straighten(processes);
  write_output(options.trace, [&](std::FILE* file) { TraceWriter(file, origin).write(processes); });
  const auto say = [](const std::string& text) { std::fprintf(stderr, "sheaf trace: %s\n", printable(text).c_str()); };
  const Number commands = print_times(processes);
  if (ending.signal != 0) say(options.program.front() + " " + ending.cause());
  for (const Traced& process : processes) {
    if (!process.has_finished)
      say(process.program + " did not reach the end of exit(), so its last commands are missing");
  }
  say(processes.empty()
          ? options.program.front() + " did not use Sheaf, so the trace is empty"
          : "wrote " + counted(commands, "command") + " to " + options.trace + "; open it at https://ui.perfetto.dev");
  return ending.status;
}

}  // namespace sheaf::detail::tools
