// Where a queue's asynchronous errors collect. The queue, its events and its pending work share it, so an error
// reaches the handler whichever of them goes first.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/object/object.hpp"
#include "support/blocks.hpp"

namespace sheaf::detail {

using Errors = std::vector<std::exception_ptr>;
// A user's handler, or null. Calling or destroying it runs the user's code.
using ErrorHandler = std::shared_ptr<const std::function<void(Errors)>>;

class ErrorSink final : public Object, public blocks::Pooled {
 public:
  static constexpr Rank rank = Rank::part;

  explicit ErrorSink(ErrorHandler handler) noexcept : Object(Kind::internal), handler_(std::move(handler)) {}
  // Prints the errors that nobody took.
  ~ErrorSink() override;

  const ErrorHandler& handler() const { return handler_; }

  void describe(Description& description) const override;

  void add(std::exception_ptr error) noexcept;
  Errors take();

  // Whether destroying the sink might run a user's destructor: a handler's, or an exception's.
  bool holds_user_objects();

 private:
  const ErrorHandler handler_;
  std::mutex mutex_;
  Errors errors_;
  std::exception_ptr spare_;  // An error that `errors_` had no memory for.
};

// The text of any exception.
std::string message_of(const std::exception_ptr& error);

}  // namespace sheaf::detail
