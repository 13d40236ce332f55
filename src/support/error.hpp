// The one exception that the core and the back ends throw. Each face translates it into its own terms.
#pragma once

#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sheaf::detail {

enum class Fault {
  invalid,               // The caller broke a rule of the interface.
  unsupported,           // The device cannot do this.
  out_of_memory,         // The device has no room.
  launch_shape,          // The work-groups do not fit the device or the kernel.
  local_memory,          // The launch wants more local memory than there is.
  kernel_argument,       // The closure cannot be passed to the device.
  kernel_not_supported,  // The program has no code for this kernel on this device.
  build,                 // The driver rejected the code.
  device,                // The driver failed.
  lost,                  // An earlier kernel faulted, and the device will run nothing more.
  shut_down,             // The process is exiting and the driver has been closed.
  forked,                // The object belongs to the parent process.
  configuration,         // An environment variable has a bad value, or leaves no device.
};

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

// For an asynchronous error. If there is no memory for it, the result holds std::bad_alloc.
std::exception_ptr make_error(Fault fault, const char* message) noexcept;

// Nothing for an exception that is not an `Error`.
std::optional<Fault> fault_of(const std::exception_ptr& error) noexcept;

// Writes "sheaf: MESSAGE" to the standard error stream, for what has no caller to be told.
void warn(std::string_view message) noexcept;

// Warns and aborts, where going on would hang or corrupt the program.
[[noreturn]] void fatal(std::string_view message) noexcept;

}  // namespace sheaf::detail
