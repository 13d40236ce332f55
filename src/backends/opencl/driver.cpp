#include "backends/opencl/driver.hpp"

#include <dlfcn.h>

namespace sheaf::detail::opencl {
namespace {

template <class Entry>
void set_entry(Entry& entry, void* address, const char* owner, const char* symbol) {
  if (address == nullptr) throw Error(Fault::device, std::string(owner) + " lacks " + symbol);
  entry = reinterpret_cast<Entry>(address);
}

}  // namespace

Driver driver;

void load_driver() {
  void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) throw Error(Fault::device, std::string("the OpenCL loader was not found: ") + dlerror());
#define SHEAF_FIND(name, symbol) set_entry(driver.name, dlsym(library, #symbol), "the OpenCL loader", #symbol);
  SHEAF_CL_ENTRY_POINTS(SHEAF_FIND)
#undef SHEAF_FIND
}

MemoryDriver load_memory_driver(cl_platform_id platform) {
  MemoryDriver memory;
#define SHEAF_FIND(name, symbol) set_entry(memory.name, driver.extension(platform, #symbol), "it", #symbol);
  SHEAF_CL_MEMORY_ENTRY_POINTS(SHEAF_FIND)
#undef SHEAF_FIND
  return memory;
}

void raise(cl_int result, const char* action) {
  const bool is_memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
  const char* meaning = is_memory ? " (out of memory)" : result == CL_OUT_OF_RESOURCES ? " (out of resources)" : "";
  throw Error(is_memory ? Fault::out_of_memory : Fault::device,
              std::string("OpenCL could not ") + action + ": error " + std::to_string(result) + meaning);
}

}  // namespace sheaf::detail::opencl
