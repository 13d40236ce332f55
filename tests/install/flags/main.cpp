// Each namespace is lists_and_text.cpp, compiled with other flags.
// clang-format off
namespace plain { void run(); }
namespace debug_containers { void run(); }
namespace old_strings { void run(); }
// clang-format on

int main() {
  plain::run();
  debug_containers::run();
  old_strings::run();
}
