// The kernels that are in the process, for finding one by name before it has been launched.
//
// Static constructors fill it in, so it starts nothing, and it is the one thing that a forked child keeps.
#pragma once

#include <vector>

#include <sheaf/detail/kernel_abi.hpp>

#include "core/program/library.hpp"

namespace sheaf::detail::kernel_names {

void add(kernel_record& kernel) noexcept;
void withdraw(const Library& library) noexcept;

// One kernel for each name in each library.
std::vector<kernel_record*> all();

// The kernel whose name is at this address, or else any that is spelt like it. Null if there is none.
kernel_record* find(const char* name) noexcept;

// The kernel whose name is at this address, which may be that of a library that has gone, and has this text.
kernel_record* at(const void* address, const char* text) noexcept;

void lock_for_fork() noexcept;
void unlock_after_fork() noexcept;

}  // namespace sheaf::detail::kernel_names
