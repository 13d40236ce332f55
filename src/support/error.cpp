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

std::optional<Fault> fault_of(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Error& ours) {
    return ours.fault();
  } catch (...) {
    return std::nullopt;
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
