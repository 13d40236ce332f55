#pragma once

// Marks what the runtime library exports; everything else in it is hidden.
#define SHEAF_API __attribute__((visibility("default")))

// Marks what each executable or shared library must have its own copy of, so that it can be unloaded.
#define SHEAF_LOCAL __attribute__((visibility("hidden")))

// For HIP's headers, which take C++11: a function that is `constexpr` where the language allows more than a `return`.
#if __cplusplus >= 201402L
#define SHEAF_CONSTEXPR constexpr
#else
#define SHEAF_CONSTEXPR inline
#endif
