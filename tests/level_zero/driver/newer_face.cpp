// Presents the Intel driver at SHEAF_TEST_OLD_DRIVER, which Debian has in a version that is too old, as a new one.
//
// So the real driver judges the back end's calls and builds its modules. That is sound only in its capture mode, where
// nothing runs, and so no list has to be in order and no event has to count.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "backends/level_zero/later_api.hpp"
#include "level_zero/driver/tables.hpp"

namespace test_driver {
namespace {

namespace later = sheaf::detail::level_zero;

template <class Table>
Table real;

template <class Table>
void amend(Table& /*table*/) {}

void amend(ze_driver_dditable_t& table) {
  table.pfnGetApiVersion = [](ze_driver_handle_t, ze_api_version_t* version) {
    std::memcpy(version, &later::least_api_version, sizeof *version);
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetExtensionProperties = [](ze_driver_handle_t driver, std::uint32_t* count,
                                       ze_driver_extension_properties_t* names) {
    if (names != nullptr) std::strcpy(names[--*count].name, later::counter_based_extension);
    const ze_result_t result = real<ze_driver_dditable_t>.pfnGetExtensionProperties(driver, count, names);
    ++*count;
    return result;
  };
}

// In this mode there is no memory for anything to be resident in.
void amend(ze_context_dditable_t& table) {
  table.pfnMakeMemoryResident = [](ze_context_handle_t, ze_device_handle_t, void*, std::size_t) {
    return ZE_RESULT_SUCCESS;
  };
}

// In this mode a wait ends at once, but a query would never see an end.
void amend(ze_event_dditable_t& table) {
  table.pfnQueryStatus = [](ze_event_handle_t event) { return real<ze_event_dditable_t>.pfnHostSynchronize(event, 0); };
}

template <class Table>
void forward(const char* symbol, Table& table) {
  void* library = dlopen(std::getenv("SHEAF_TEST_OLD_DRIVER"), RTLD_NOW);
  reinterpret_cast<ze_result_t (*)(ze_api_version_t, Table*)>(dlsym(library, symbol))(ZE_API_VERSION_CURRENT, &table);
  real<Table> = table;
  amend(table);
}

}  // namespace

#define SHEAF_FORWARD(Name, name) \
  void fill_table(ze_##name##_dditable_t& table) { forward("zeGet" #Name "ProcAddrTable", table); }
SHEAF_ZE_TABLES(SHEAF_FORWARD)

}  // namespace test_driver
