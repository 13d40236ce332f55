#pragma once

// Marks what the runtime library exports; everything else in it is hidden.
#define SHEAF_API __attribute__((visibility("default")))

// Marks what each executable or shared library must have its own copy of, so that it can be unloaded.
#define SHEAF_LOCAL __attribute__((visibility("hidden")))
