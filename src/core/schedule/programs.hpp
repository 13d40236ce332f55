// The programs of the kernels that the process's binaries hold.
//
// When a program's last reference has gone, it waits without a thread for the work that has been submitted, and then
// unloads its modules on a host thread. So it may be dropped at any time.
#pragma once

#include "core/program/library.hpp"
#include "core/program/program.hpp"

namespace sheaf::detail {

Ref<Program> make_program();

// Loads a kernel of one of the process's binaries.
backend::Function& load_function(kernel_record& kernel, Variables& variables);

inline backend::Function& function_for(kernel_record& kernel, Variables& variables) {
  backend::Function* function = Program::find(kernel, variables);
  return function != nullptr ? *function : load_function(kernel, variables);
}

// The instance of a variable that kernels of `image` may use. `image` may be null.
void* address_of_variable(const module_image* image, const void* host, std::size_t size, Variables& variables);

// Closes the library's programs, and drops its references to them.
void close_programs(const Library& library) noexcept;

// In every program. No work uses the variables.
void unbind_programs(const Variables& variables) noexcept;

}  // namespace sheaf::detail
