// The `sheaf` tool.
#include <cstdio>
#include <string_view>

#include "support/error.hpp"
#include "support/version.hpp"
#include "tools/devices.hpp"

int main(int count, char** arguments) {
  using namespace sheaf::detail;
  const std::string_view command = count == 2 ? arguments[1] : "";
  try {
    if (command == "devices") return tools::list_devices();
  } catch (const std::exception& error) {
    warn(error.what());
    return 1;
  }
  if (command == "--version") return std::printf("sheaf %s\n", version()) < 0 ? 1 : 0;
  std::puts("usage: sheaf devices | --version | --help");
  return command == "--help" ? 0 : 2;
}
