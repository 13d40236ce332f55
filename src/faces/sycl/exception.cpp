#include <sycl/exception.hpp>

#include <array>

#include <sycl/context.hpp>

#include "faces/sycl/shared_text.hpp"

namespace sycl {
namespace {

class Category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "sycl"; }

  std::string message(int value) const override {
    constexpr std::array texts{"success",
                               "runtime error",
                               "error in a kernel's launch",
                               "error with an accessor",
                               "invalid nd_range",
                               "error with an event",
                               "invalid kernel argument",
                               "error in building kernels",
                               "invalid argument or use",
                               "out of memory",
                               "error with a platform",
                               "error in profiling",
                               "feature not supported",
                               "kernel not supported on the device",
                               "mismatched back ends"};
    return static_cast<std::size_t>(value) < texts.size() ? texts[value] : "unknown SYCL error";
  }
};

// Never destroyed, so that late destructors can throw and catch.
union Immortal {
  constexpr Immortal() : category() {}
  ~Immortal() {}
  Category category;
};
constinit Immortal immortal;

}  // namespace

const std::error_category& sycl_category() noexcept { return immortal.category; }

exception::exception(std::error_code code, const char* message) : code_(code) {
  try {
    message_ = detail::shared_copy_of(message);
  } catch (const std::bad_alloc&) {
    message_ = nullptr;  // The code still says what happened.
  }
}

exception::exception(std::error_code code) : exception(code, code.message()) {}

exception::exception(int value, const std::error_category& category, const char* message)
    : exception({value, category}, message) {}

exception::exception(int value, const std::error_category& category) : exception(std::error_code{value, category}) {}

exception::exception(const context& source, std::error_code code, const char* message) : exception(code, message) {
  context_ = std::make_shared<const context>(source);
}

exception::exception(const context& source, std::error_code code) : exception(source, code, code.message()) {}

exception::exception(const context& source, int value, const std::error_category& category, const char* message)
    : exception(source, {value, category}, message) {}

exception::exception(const context& source, int value, const std::error_category& category)
    : exception(source, std::error_code{value, category}) {}

exception::~exception() = default;

const char* exception::what() const noexcept {
  return message_ ? message_.get() : "SYCL error, with no memory for its text";
}

context exception::get_context() const {
  if (!context_) detail::fail(errc::invalid, "this exception has no context");
  return *context_;
}

void detail::fail(errc code, const char* message) { throw exception(code, message); }

}  // namespace sycl
