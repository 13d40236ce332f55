// Error codes, `exception`, and the list that carries asynchronous errors to an `async_handler`.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <sheaf/detail/boundary.hpp>

namespace sycl {

class context;

enum class errc : int {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch,
};

SHEAF_API const std::error_category& sycl_category() noexcept;

inline std::error_code make_error_code(errc code) noexcept { return {static_cast<int>(code), sycl_category()}; }

class SHEAF_API exception : public virtual std::exception {
 public:
  exception(std::error_code code, const std::string& message) : exception(code, message.c_str()) {}
  exception(std::error_code code, const char* message);
  exception(std::error_code code);
  exception(int value, const std::error_category& category, const std::string& message)
      : exception(value, category, message.c_str()) {}
  exception(int value, const std::error_category& category, const char* message);
  exception(int value, const std::error_category& category);

  exception(const context& source, std::error_code code, const std::string& message)
      : exception(source, code, message.c_str()) {}
  exception(const context& source, std::error_code code, const char* message);
  exception(const context& source, std::error_code code);
  exception(const context& source, int value, const std::error_category& category, const std::string& message)
      : exception(source, value, category, message.c_str()) {}
  exception(const context& source, int value, const std::error_category& category, const char* message);
  exception(const context& source, int value, const std::error_category& category);

  exception(const exception&) = default;
  exception& operator=(const exception&) = default;
  ~exception() override;

  const std::error_code& code() const noexcept { return code_; }
  const std::error_category& category() const noexcept { return code_.category(); }
  const char* what() const noexcept override;
  bool has_context() const noexcept { return context_ != nullptr; }
  context get_context() const;

 private:
  std::error_code code_;
  // Shared, so that copying an exception cannot throw.
  std::shared_ptr<const char> message_;
  std::shared_ptr<const context> context_;
};

class exception_list {
 public:
  using value_type = std::exception_ptr;
  using reference = value_type&;
  using const_reference = const value_type&;
  using size_type = std::size_t;
  using iterator = const std::exception_ptr*;
  using const_iterator = iterator;

  exception_list() = default;
  template <class Errors = std::vector<std::exception_ptr>>
  explicit exception_list(const Errors& errors) : errors_(errors) {}

  size_type size() const { return errors_.size(); }
  iterator begin() const { return errors_.begin(); }
  iterator end() const { return errors_.end(); }

 private:
  detail::fixed_array<std::exception_ptr> errors_;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {

// Throws out of line, which keeps the callers small.
[[noreturn]] SHEAF_API void fail(errc code, const char* message);
[[noreturn]] inline void fail(errc code, const std::string& message) { fail(code, message.c_str()); }

}  // namespace detail
}  // namespace sycl

template <>
struct std::is_error_code_enum<sycl::errc> : std::true_type {};
