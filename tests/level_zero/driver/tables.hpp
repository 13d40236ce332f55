// The tables of functions that a driver for these tests fills in. tables.cpp hands them to the loader.
#pragma once

#include <level_zero/ze_ddi.h>

// Each one's name in its function, and in its type.
#define SHEAF_ZE_TABLES(X)            \
  X(Global, global)                   \
  X(Driver, driver)                   \
  X(Device, device)                   \
  X(Context, context)                 \
  X(Mem, mem)                         \
  X(CommandList, command_list)        \
  X(EventPool, event_pool)            \
  X(Event, event)                     \
  X(Module, module)                   \
  X(ModuleBuildLog, module_build_log) \
  X(Kernel, kernel)

namespace test_driver {

#define SHEAF_DECLARE(Name, name) void fill_table(ze_##name##_dditable_t& table);
SHEAF_ZE_TABLES(SHEAF_DECLARE)
#undef SHEAF_DECLARE

}  // namespace test_driver
