// The report as JSON, and as a web page that carries that JSON and draws it.
#include <nlohmann/json.hpp>

#include "support/version.hpp"
#include "tools/report.hpp"

namespace sheaf::detail::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_version = 1;

constexpr std::string_view page =
#include "report_page.inc"
    ;

template <class T, class Convert>
Json array_of(const std::vector<T>& items, Convert convert) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(convert(item));
  return array;
}

Json to_json(const SourceStack& stack) {
  return array_of(stack, [](const SourceFrame& frame) {
    Json json{{"binary", frame.binary}};
    if (!frame.function.empty()) json["function"] = frame.function;
    if (!frame.file.empty()) json["file"] = frame.file;
    json[frame.line != 0 ? "line" : "offset"] = frame.line != 0 ? frame.line : frame.offset;
    return json;
  });
}

Json to_json(const Finding& finding) {
  Json json{{"type", finding.type},
            {"severity", finding.is_note ? "note" : "error"},
            {"suppressed", finding.is_suppressed},
            {"message", finding.message},
            {"count", finding.count}};
  if (finding.is_leak()) {
    json.update({{"reason", finding.reason},
                 {"bytes", finding.bytes},
                 {"node", finding.group},
                 {"keeps_alive", Json::object()}});
    for (const auto& [name, count] : finding.kept) json["keeps_alive"][name] = count;
  }
  json["stacks"] = array_of(
      finding.sites, [](const Site& site) { return Json{{"label", site.label}, {"frames", to_json(site.stack)}}; });
  return json;
}

Json to_json(const ProcessReport& process) {
  const journal::Snapshot& snapshot = process.snapshot;
  Json json{{"pid", process.id},
            {"program", process.program},
            {"state", std::array{"unknown", "running", "exited"}.at(static_cast<std::size_t>(process.state))},
            {"counts", Json::object()},
            {"findings", Json::array()}};
  for (const auto& [kind, created, destroyed] : snapshot.counts) {
    json["counts"][kind] = {{"created", created}, {"destroyed", destroyed}, {"live", created - destroyed}};
  }
  for (const auto* findings : {&process.faults, &process.leaks}) {
    for (const Finding& finding : *findings) json["findings"].push_back(to_json(finding));
  }
  json["nodes"] = array_of(process.groups, [](const Group& group) {
    return Json{{"name", group.name}, {"count", group.count}, {"bytes", group.bytes}, {"frames", to_json(group.stack)}};
  });
  json["edges"] = array_of(process.links, [](const journal::Link& link) {
    return Json{{"from", link.from},
                {"to", link.to},
                {"closure", link.closure.empty() ? Json() : Json(link.closure)},
                {"in_cycle", link.is_in_cycle}};
  });
  json["memory"] = {
      {"live_bytes", snapshot.live_bytes}, {"step_ns", snapshot.step_ns}, {"peak_bytes", snapshot.peak_bytes}};
  return json;
}

Json to_json(const Report& report) {
  return {{"format", "sheaf-check"},
          {"version", report_version},
          {"sheaf", version()},
          {"command", report.command},
          {"exit_status", report.ending ? Json(report.ending->status) : Json()},
          {"signal", report.ending && report.ending->signal != 0 ? Json(report.ending->signal) : Json()},
          {"failed", std::ranges::any_of(report.processes, &ProcessReport::fails)},
          {"processes", array_of(report.processes, [](const ProcessReport& process) { return to_json(process); })}};
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string json_of(const Report& report) { return dump(to_json(report), 1) + "\n"; }

std::string html_of(const Report& report) {
  constexpr std::string_view slot = "REPORT_JSON";
  std::string html(page.substr(0, page.find(slot)));
  // With no '<' in it, no name can end the script element.
  for (const char letter : dump(to_json(report), -1)) html += letter == '<' ? "\\u003c" : std::string(1, letter);
  return html.append(page.substr(page.find(slot) + slot.size()));
}

std::string json_string(const std::string& text) { return dump(text, -1); }

}  // namespace sheaf::detail::tools
