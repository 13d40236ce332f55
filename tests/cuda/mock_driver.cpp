// A libcuda.so.1 with two GPUs, which holds its caller to the driver's rules.
//
// It aborts on a handle that is dead or used under another device's context, and on any call after its own exit
// handler, which reports what was not released. Copies and fills happen at once. A launch runs no code, but one with
// blocks of 13 threads faults its context.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "backends/cuda/driver.hpp"

using namespace sheaf::detail::cuda;

namespace {

constexpr int no_device = -1;
constexpr Result illegal_address = 700;

struct State {
  std::mutex mutex;
  std::map<const void*, int> owners;  // Of each live handle and allocation.
  int context_references[2] = {0, 0};
  bool has_faulted[2] = {false, false};
  bool has_exited = false;
};

State& state = *new State;
thread_local int current = no_device;

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "mock driver: %s\n", rule);
  std::abort();
}

// Checks a call in the current context, with the handles that it was given.
template <class... Handles>
Result enter(Handles... handles) {
  const std::lock_guard lock(state.mutex);
  require(!state.has_exited, "called after exit");
  require(current != no_device && state.context_references[current] > 0, "called without a context");
  const auto is_own = [](const void* handle) {
    return state.owners.contains(handle) && state.owners[handle] == current;
  };
  require((is_own(handles) && ...), "a handle is dead, or of another context");
  return state.has_faulted[current] ? illegal_address : success;
}

template <class Handle>
Result create(Handle* handle, std::size_t bytes = 1) {
  if (const Result result = enter(); result != success) return result;
  void* block = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  *handle = reinterpret_cast<Handle>(block);
  const std::lock_guard lock(state.mutex);
  state.owners[block] = current;
  return success;
}

Result destroy(void* handle) {
  const Result result = enter(handle);
  const std::lock_guard lock(state.mutex);
  state.owners.erase(handle);
  std::free(handle);
  return result;
}

template <class T>
Result answer(T* place, T value) {
  *place = value;
  return success;
}

void* pointer(Address address) { return reinterpret_cast<void*>(address); }
ContextHandle context_of(int device) { return reinterpret_cast<ContextHandle>(std::intptr_t{device + 1}); }

void report_at_exit() {
  const std::lock_guard lock(state.mutex);
  state.has_exited = true;
  std::fprintf(stderr, "mock driver: %zu objects and %d contexts left\n", state.owners.size(),
               state.context_references[0] + state.context_references[1]);
}

}  // namespace

extern "C" {

Result cuInit(unsigned) { return std::atexit(report_at_exit); }
Result cuDriverGetVersion(int* version) { return answer(version, 13000); }
Result cuGetErrorName(Result result, const char** name) {
  return answer(name, result == illegal_address ? "ILLEGAL_ADDRESS" : "OTHER");
}
Result cuGetErrorString(Result, const char** text) { return answer(text, "from the mock driver"); }
Result cuDeviceGetCount(int* count) { return answer(count, 2); }
Result cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
Result cuDeviceGetName(char* name, int size, int device) {
  return std::snprintf(name, size, "Mock GPU %d", device) < 0;
}
Result cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, std::size_t{1} << 30); }
Result cuDeviceGetAttribute(int* value, DeviceAttribute, int) { return answer(value, 1024); }

Result cuDevicePrimaryCtxRetain(ContextHandle* context, int device) {
  const std::lock_guard lock(state.mutex);
  ++state.context_references[device];
  return answer(context, context_of(device));
}
Result cuDevicePrimaryCtxRelease_v2(int device) {
  const std::lock_guard lock(state.mutex);
  require(state.context_references[device]-- > 0, "a context was released too often");
  return success;
}
Result cuCtxGetCurrent(ContextHandle* context) {
  require(!state.has_exited, "called after exit");
  return answer(context, context_of(current));
}
Result cuCtxSetCurrent(ContextHandle context) {
  return answer(&current, static_cast<int>(reinterpret_cast<std::intptr_t>(context)) - 1);
}

Result cuMemAlloc_v2(Address* block, std::size_t bytes) { return create(block, bytes); }
Result cuMemHostAlloc(void** block, std::size_t bytes, unsigned) { return create(block, bytes); }
Result cuMemFree_v2(Address block) { return destroy(pointer(block)); }
Result cuMemFreeHost(void* block) { return destroy(block); }
Result cuMemcpyAsync(Address to, Address from, std::size_t bytes, StreamHandle stream) {
  std::memcpy(pointer(to), pointer(from), bytes);
  return enter(stream);
}
Result cuMemsetD8Async(Address to, std::uint8_t value, std::size_t count, StreamHandle stream) {
  std::memset(pointer(to), value, count);
  return enter(stream);
}

Result cuStreamCreate(StreamHandle* stream, unsigned) { return create(stream); }
Result cuStreamCreateWithPriority(StreamHandle* stream, unsigned, int) { return create(stream); }
Result cuStreamDestroy_v2(StreamHandle stream) { return destroy(stream); }
Result cuStreamQuery(StreamHandle stream) { return enter(stream); }
Result cuStreamSynchronize(StreamHandle stream) { return enter(stream); }
Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned) { return enter(stream, event); }
Result cuEventCreate(EventHandle* event, unsigned) { return create(event); }
Result cuEventDestroy_v2(EventHandle event) { return destroy(event); }
Result cuEventRecord(EventHandle event, StreamHandle stream) { return enter(event, stream); }
Result cuEventQuery(EventHandle event) { return enter(event); }
Result cuEventSynchronize(EventHandle event) { return enter(event); }

Result cuModuleLoadDataEx(ModuleHandle* module, const void*, unsigned, JitOption*, void**) { return create(module); }
Result cuModuleUnload(ModuleHandle module) { return destroy(module); }
Result cuModuleGetGlobal_v2(Address*, std::size_t*, ModuleHandle, const char*) { return 500; }
Result cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char*) {
  *function = reinterpret_cast<FunctionHandle>(module);
  return enter(module);
}
Result cuFuncGetAttribute(int* value, FunctionAttribute which, FunctionHandle) {
  return answer(value, which == FunctionAttribute::max_block_threads ? 1024 : 0);
}
Result cuFuncSetAttribute(FunctionHandle function, FunctionAttribute, int) { return enter(function); }
Result cuLaunchKernel(FunctionHandle function, unsigned, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                      unsigned, StreamHandle stream, void**, void**) {
  const Result result = enter(function, stream);
  const std::lock_guard lock(state.mutex);
  state.has_faulted[current] |= threads == 13;
  return result;
}

}  // extern "C"
