// The `sheaf` tool's command line.
#include <algorithm>
#include <cstdio>
#include <span>
#include <string_view>

#include "support/error.hpp"
#include "support/version.hpp"
#include "tools/commands.hpp"
#include "tools/program.hpp"

namespace sheaf::detail::tools {
namespace {

constexpr const char* help = R"help(usage: sheaf devices
       sheaf env TOOLKIT
       sheaf check [OPTION...] -- PROGRAM [ARGUMENT...]
       sheaf trace [OPTION...] -- PROGRAM [ARGUMENT...]
       sheaf --version | --help

devices  Lists the devices that a program would see, and says why any are missing.

env      Prints the commands that put Sheaf's stand-ins for a toolkit first on PATH and CMAKE_PREFIX_PATH:
           eval "$(sheaf env oneapi)"
           eval "$(sheaf env rocm)"

check    Runs the program, and reports leaks, bad frees, bad copies and stale handles.
         The status is 23 on a finding, and otherwise the program's.
         SIGUSR2 prints a snapshot of a program that is still running.
  --json [FILE]        Also write the report as JSON (sheaf-check.json; - is the standard output).
  --html [FILE]        Also write it as a web page (sheaf-check.html).
  --suppressions FILE  Ignore the findings that match a line of FILE, such as leak:make_cache.

trace    Runs the program, writes a timeline for Perfetto and prints the time per kernel.
  -o, --output FILE    Where to write the timeline (sheaf-trace.json).
)help";

[[noreturn]] void misuse(const std::string& message) { throw Failure(message + ". See `sheaf --help`"); }

Options parse(const std::string& command, std::span<const std::string> words) {
  Options options;
  options.trace = "sheaf-trace.json";
  while (!words.empty() && words.front().starts_with('-')) {
    const std::string& word = words.front();
    words = words.subspan(1);
    if (word == "--") break;
    const std::string name = word.substr(0, word.find('='));
    const auto file = [&](const std::string& otherwise) {
      std::string value = otherwise;
      if (name != word) {
        value = word.substr(name.size() + 1);
      } else if (!words.empty() && (words.front() == "-" || !words.front().starts_with('-'))) {
        value = words.front();
        words = words.subspan(1);
      }
      if (value.empty()) misuse(name + " needs the name of a file");
      return value;
    };
    if (command == "check" && name == "--json") {
      options.json = file("sheaf-check.json");
    } else if (command == "check" && name == "--html") {
      options.html = file("sheaf-check.html");
    } else if (command == "check" && name == "--suppressions") {
      options.suppressions.push_back(file(""));
    } else if (command == "trace" && (name == "-o" || name == "--output")) {
      options.trace = file("");
    } else {
      misuse(("`sheaf " + command).append("` has no option ").append(name));
    }
  }
  if (words.empty()) misuse("there is no program to run; name it after --");
  if (!options.json.empty() && options.json == options.html) misuse("--json and --html name the same file");
  options.program.assign(words.begin(), words.end());
  return options;
}

bool asks_for_help(std::span<const std::string> words) {
  const auto is_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  return words.front() == "help" || std::ranges::any_of(words.first(std::min<std::size_t>(words.size(), 2)), is_help);
}

int run(std::span<const std::string> words) {
  if (words.empty() || asks_for_help(words)) {
    std::fputs(help, words.empty() ? stderr : stdout);
    return words.empty() ? 2 : 0;
  }
  const std::string& command = words.front();
  words = words.subspan(1);
  if (command == "check") return check(parse(command, words));
  if (command == "trace") return trace(parse(command, words));
  if (command == "env" && words.size() != 1) misuse("`sheaf env` takes the name of one toolkit");
  if (command == "env") return print_environment(words.front());
  if (command == "report-journal" && words.size() == 1) return report_journal(std::stoull(words.front()));
  if (command != "devices" && command != "--version") misuse("'" + command + "' is not a command");
  if (!words.empty()) misuse("`sheaf " + command + "` takes no arguments");
  if (command == "devices") return list_devices();
  std::printf("sheaf %s\n", version());
  return 0;
}

}  // namespace
}  // namespace sheaf::detail::tools

int main(int count, char** arguments) {
  using namespace sheaf::detail;
  try {
    return tools::run(std::vector<std::string>(arguments + 1, arguments + count));
  } catch (const tools::Failure& failure) {
    warn(failure.what());
    return failure.status;
  } catch (const std::exception& error) {
    warn(error.what());
    return 1;
  }
}
