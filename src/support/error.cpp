#include "support/error.hpp"

#include <cstdio>
#include <cstdlib>

namespace sheaf::detail {

std::exception_ptr make_error(Fault fault, const char* message) noexcept {
  try {
    throw Error(fault, message);
  } catch (...) {
    return std::current_exception();
  }
}

void warn(std::string_view message) noexcept {
  std::fprintf(stderr, "sheaf: %.*s\n", static_cast<int>(message.size()), message.data());
}

void fatal(std::string_view message) noexcept {
  warn(message);
  std::abort();
}

}  // namespace sheaf::detail
