#include "backends/cuda/driver.hpp"

#include <dlfcn.h>

#include <type_traits>

namespace sheaf::detail::cuda {

Driver driver;

void load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) throw Error(Fault::device, std::string("NVIDIA's driver was not found: ") + dlerror());
  const auto find = [library](auto& entry, const char* symbol) {
    entry = reinterpret_cast<std::remove_reference_t<decltype(entry)>>(dlsym(library, symbol));
    if (entry == nullptr) throw Error(Fault::device, std::string("NVIDIA's driver is too old: it lacks ") + symbol);
  };
#define SHEAF_FIND(name, symbol, ...) find(driver.name, #symbol);
  SHEAF_CUDA_ENTRY_POINTS(SHEAF_FIND)
  if (dlsym(library, "cuGreenCtxStreamCreate") != nullptr) {
    SHEAF_CUDA_GREEN_ENTRY_POINTS(SHEAF_FIND)
  }
#undef SHEAF_FIND
  check(driver.init(0), "start");
}

std::string describe(Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (driver.error_name(result, &name) != success || driver.error_text(result, &text) != success) {
    return "error " + std::to_string(result);
  }
  return std::string(name) + " (" + text + ")";
}

bool is_kernel_fault(Result result) {
  constexpr Result uncorrectable_memory = 214;
  constexpr Result illegal_address = 700;
  constexpr Result timeout = 702;
  constexpr Result failed_assert = 710;
  constexpr Result stack_error = 714;  // From here on: illegal instructions, addresses and program counters.
  constexpr Result launch_failed = 719;
  return result == uncorrectable_memory || result == illegal_address || result == timeout || result == failed_assert ||
         (result >= stack_error && result <= launch_failed);
}

bool is_about_capture(Result result) { return result >= 900 && result <= 908; }

void raise(Result result, const char* action) {
  Fault fault = Fault::device;
  if (result == out_of_memory) fault = Fault::out_of_memory;
  if (is_kernel_fault(result)) fault = Fault::lost;
  throw Error(fault, std::string("CUDA could not ") + action + ": " + describe(result));
}

}  // namespace sheaf::detail::cuda
