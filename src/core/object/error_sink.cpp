#include "core/object/error_sink.hpp"

#include "support/error.hpp"

namespace sheaf::detail {

ErrorSink::~ErrorSink() {
  try {
    for (const std::exception_ptr& error : take()) warn("an asynchronous error was not handled: " + message_of(error));
  } catch (const std::bad_alloc&) {
    warn("an asynchronous error was not handled");
  }
}

void ErrorSink::describe(Description& description) const {
  if (handler_) description.holds_closure("async handler", handler_.get(), sizeof(*handler_));
}

void ErrorSink::add(std::exception_ptr error) noexcept {
  sanitizers::release(this);
  const std::lock_guard lock(mutex_);
  const sanitizers::Hidden hidden;
  try {
    errors_.push_back(error);
  } catch (const std::bad_alloc&) {
    std::swap(spare_, error);
  }
}

Errors ErrorSink::take() {
  const std::lock_guard lock(mutex_);
  if (spare_) errors_.push_back(spare_);
  spare_ = nullptr;
  if (!errors_.empty()) sanitizers::acquire(this);
  return std::exchange(errors_, {});
}

bool ErrorSink::holds_user_objects() {
  const std::lock_guard lock(mutex_);
  return handler_ || !errors_.empty() || spare_;
}

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    return thrown.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

}  // namespace sheaf::detail
