#include "backends/level_zero/driver.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <string>

namespace sheaf::detail::level_zero {
namespace {

// Null in loaders that are older than it.
bool (*check_teardown)() = nullptr;

struct Meaning {
  ze_result_t result;
  Fault fault;
  const char* text;
};

constexpr Meaning meanings[] = {
    {ZE_RESULT_ERROR_DEVICE_LOST, Fault::lost, "the device is lost to this process"},
    {ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET, Fault::lost, "the device is lost until it has been reset"},
    {ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, Fault::out_of_memory, "the host is out of memory"},
    {ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, Fault::out_of_memory, "the device is out of memory"},
    {ZE_RESULT_ERROR_UNINITIALIZED, Fault::device, "no driver has found a device"},
    {ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS, Fault::device, "this user may not use the device"},
    {ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, Fault::device, "the driver lacks one of its libraries"},
    {ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, Fault::unsupported, "the driver does not support that"},
    {ZE_RESULT_ERROR_INVALID_ARGUMENT, Fault::device, "the driver refused an argument"},
};

}  // namespace

Driver driver;

bool is_torn_down() { return check_teardown != nullptr && check_teardown(); }

void load_driver() {
  void* library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) throw Error(Fault::device, std::string("the Level Zero loader was not found: ") + dlerror());
  const auto find = [library](auto& address, const char* symbol) {
    address = reinterpret_cast<std::remove_reference_t<decltype(address)>>(dlsym(library, symbol));
    return address != nullptr;
  };
#define SHEAF_FIND(name, symbol)           \
  if (!find(driver.name.address, #symbol)) \
    throw Error(Fault::device, "the Level Zero loader is too old: it lacks " #symbol);
  SHEAF_ZE_ENTRY_POINTS(SHEAF_FIND)
#undef SHEAF_FIND
  find(check_teardown, "zelCheckIsLoaderInTearDown");
  check(driver.init(ZE_INIT_FLAG_GPU_ONLY), "start");
}

void raise(ze_result_t result, const char* action) {
  if (is_torn_down()) throw Error(Fault::shut_down, "the process is exiting, and the Level Zero loader has gone");
  const std::string failure = std::string("Level Zero could not ") + action + ": ";
  for (const Meaning& meaning : meanings) {
    if (meaning.result == result) throw Error(meaning.fault, failure + meaning.text);
  }
  char code[16];
  std::snprintf(code, sizeof code, "%#x", static_cast<unsigned>(result));
  throw Error(Fault::device, failure + "error " + code);
}

}  // namespace sheaf::detail::level_zero
