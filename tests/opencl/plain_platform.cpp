// An OpenCL library whose one device has neither SPIR-V nor unified memory, as NVIDIA's has not.
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "backends/opencl/driver.hpp"

namespace sheaf::detail::opencl {
namespace {

template <class Handle>
cl_int list_one(Handle* handles, unsigned* count) {
  static char object;
  if (handles != nullptr) *handles = reinterpret_cast<Handle>(&object);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int plain_platforms(unsigned, cl_platform_id* handles, unsigned* count) { return list_one(handles, count); }
cl_int plain_devices(cl_platform_id, cl_bitfield, unsigned, cl_device_id* handles, unsigned* count) {
  return list_one(handles, count);
}

cl_int plain_info(void*, cl_uint, std::size_t room, char* value, std::size_t* size) {
  if (value != nullptr) std::strncpy(value, "Plain", room);
  if (size != nullptr) *size = sizeof "Plain";
  return CL_SUCCESS;
}

constexpr int entry_for(std::string_view name) {
  return name == "platforms" ? 0 : name == "devices" ? 1 : name == "platform_info" || name == "device_info" ? 2 : 3;
}

// Nothing but these may be called for such a platform.
template <int Entry>
void* implementation() {
  if constexpr (Entry == 0) return reinterpret_cast<void*>(plain_platforms);
  if constexpr (Entry == 1) return reinterpret_cast<void*>(plain_devices);
  if constexpr (Entry == 2) return reinterpret_cast<void*>(plain_info);
  return reinterpret_cast<void*>(+[] { std::abort(); });
}

}  // namespace
}  // namespace sheaf::detail::opencl

using sheaf::detail::opencl::entry_for;
using sheaf::detail::opencl::implementation;

#define SHEAF_DEFINE(name, symbol)                                              \
  extern "C" void* pick_##name() { return implementation<entry_for(#name)>(); } \
  extern "C" decltype(::symbol) symbol __attribute__((ifunc("pick_" #name)));
SHEAF_CL_ENTRY_POINTS(SHEAF_DEFINE)
