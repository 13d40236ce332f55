// How the headers stop a kernel with a message. <cassert> does not declare it under NDEBUG.
#pragma once

extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept __attribute__((noreturn));
