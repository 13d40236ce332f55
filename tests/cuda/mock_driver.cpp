// A libcuda.so.1 with two GPUs, which holds its caller to the driver's rules.
//
// It aborts on a handle that is dead or used under another device's context, and on any call after its own exit
// handler, which reports what was not released. As the real one does, it waits for the stream in a copy to ordinary
// memory and for the whole device in a free, and it lets a query or a wait spoil a capture.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "backends/cuda/driver.hpp"
#include "cuda/mock.hpp"
#include "cuda/mock_streams.hpp"

using namespace sheaf::detail::cuda;
using namespace mock;

namespace {

constexpr int no_device = -1;
constexpr Result illegal_address = 700;
constexpr Result capture_unsupported = 900;
constexpr Result capture_invalidated = 901;

// A handle or an allocation.
struct Object {
  int device;
  std::size_t bytes;
  MemoryType memory = MemoryType::unknown;
  std::shared_ptr<Stream> stream{};
  Place place{};              // An event's.
  std::vector<Step> steps{};  // A graph's.
};

struct State {
  std::mutex mutex;
  Streams streams;
  std::map<const void*, Object> objects;
  int context_references[2] = {0, 0};
  bool uses_peer[2] = {false, false};
  bool has_faulted[2] = {false, false};
  std::size_t limits[3] = {1024, 1 << 20, 8 << 20};
  int unshown_texts = 0;
  bool has_exited = false;
};

State& state = *new State;
thread_local int current = no_device;
thread_local int capture_mode = Capture::global;

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "mock driver: %s\n", rule);
  std::abort();
}

template <class T>
Result answer(T* place, T value) {
  *place = value;
  return success;
}

char* pointer(Address address) { return reinterpret_cast<char*>(address); }
ContextHandle context_of(int device) { return reinterpret_cast<ContextHandle>(std::intptr_t{device + 1}); }

MemoryType type_of(const void* address) {
  const auto next = state.objects.upper_bound(address);
  if (next == state.objects.begin()) return MemoryType::unknown;
  const auto& [base, object] = *std::prev(next);
  return address < static_cast<const char*>(base) + object.bytes ? object.memory : MemoryType::unknown;
}

// One call in the current context. It holds the driver's lock.
class Call {
 public:
  Call() {
    require(!state.has_exited, "called after exit");
    require(current != no_device && state.context_references[current] > 0, "called without a context");
  }

  static Result result() { return state.has_faulted[current] ? illegal_address : success; }

  static Object& object(const void* handle) {
    const auto found = state.objects.find(handle);
    require(found != state.objects.end() && found->second.device == current, "a handle is dead, or of another context");
    return found->second;
  }

  static std::shared_ptr<Stream> stream(StreamHandle handle) {
    if (address_of(handle) != stream_per_thread) return object(handle).stream;
    static thread_local const std::shared_ptr<Stream> own = state.streams.create();
    return own;
  }

  template <class Handle>
  static Result create(Handle* handle, Object made = {current, 1}) {
    if (result() != success) return result();
    void* block = std::aligned_alloc(256, (made.bytes + 255) / 256 * 256);
    *handle = reinterpret_cast<Handle>(block);
    state.objects.emplace(block, std::move(made));
    return success;
  }

  static Result destroy(void* handle) {
    object(handle);
    state.objects.erase(handle);
    std::free(handle);
    return result();
  }

  static Result push(StreamHandle handle, Step step) {
    if (result() == success) Streams::push(*stream(handle), std::move(step));
    return result();
  }

  // `asked` is the stream that the call is about, if any.
  static bool breaks_capture(Stream* asked = nullptr) {
    if (asked == nullptr || !asked->capture) return state.streams.spoil_captures(capture_mode);
    asked->capture->is_spoilt = true;
    return true;
  }

  static Result query(const Place& place, Stream* asked = nullptr) {
    if (breaks_capture(asked)) return capture_unsupported;
    if (state.streams.query(place) || result() != success) return result();
    ++controls.pending_queries;
    return not_ready;
  }

  Result synchronize(const Place& place, Stream* asked = nullptr) {
    if (breaks_capture(asked)) return capture_unsupported;
    state.streams.synchronize(lock_, Place(place));
    controls.texts_shown += std::exchange(state.unshown_texts, 0);
    return result();
  }

  Result free(void* block) {
    if (breaks_capture()) return capture_unsupported;
    state.streams.synchronize_all(lock_);
    return destroy(block);
  }

 private:
  Lock lock_{state.mutex};
};

void report_at_exit() {
  const Lock lock(state.mutex);
  state.has_exited = true;
  std::fprintf(stderr, "mock driver: %zu objects and %d contexts left\n", state.objects.size(),
               state.context_references[0] + state.context_references[1]);
}

}  // namespace

Controls mock::controls;

void mock::open_gate() {
  const Lock lock(state.mutex);
  state.streams.open_gate();
}

extern "C" {

Result cuInit(unsigned) { return std::atexit(report_at_exit); }
Result cuDriverGetVersion(int* version) { return answer(version, controls.version); }
Result cuGetErrorName(Result result, const char** name) {
  return answer(name, result == illegal_address ? "ILLEGAL_ADDRESS" : "OTHER");
}
Result cuGetErrorString(Result, const char** text) { return answer(text, "from the mock driver"); }
Result cuDeviceGetCount(int* count) { return answer(count, 2); }
Result cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
Result cuDeviceGetName(char* name, int size, int device) {
  return std::snprintf(name, size, "Mock GPU %d", device) < 0;
}
Result cuDeviceGetUuid_v2(char* uuid, int device) { return answer(uuid, static_cast<char>(device)); }
Result cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer(bytes, std::size_t{1} << 30); }
Result cuDeviceGetAttribute(int* value, DeviceAttribute which, int device) {
  switch (which) {
    case DeviceAttribute::capability_major: return answer(value, controls.capabilities[device] / 10);
    case DeviceAttribute::capability_minor: return answer(value, controls.capabilities[device] % 10);
    case DeviceAttribute::concurrent_managed_access:
      return answer(value, controls.has_concurrent_managed_access ? 1 : 0);
    default: return answer(value, 1024);
  }
}

// Each GPU can use the other's memory, but not with atomics.
Result cuDeviceCanAccessPeer(int* can, int device, int peer) { return answer(can, device != peer ? 1 : 0); }
Result cuDeviceGetP2PAttribute(int* value, int /*which*/, int /*device*/, int /*peer*/) { return answer(value, 0); }
Result cuCtxEnablePeerAccess(ContextHandle peer, unsigned /*flags*/) {
  const Lock lock(state.mutex);
  require(current != no_device && peer == context_of(1 - current), "a peer is not the other GPU's context");
  return std::exchange(state.uses_peer[current], true) ? 704 : success;
}
Result cuCtxDisablePeerAccess(ContextHandle peer) {
  const Lock lock(state.mutex);
  require(current != no_device && peer == context_of(1 - current), "a peer is not the other GPU's context");
  return std::exchange(state.uses_peer[current], false) ? success : 705;
}

Result cuDevicePrimaryCtxRetain(ContextHandle* context, int device) {
  const Lock lock(state.mutex);
  ++state.context_references[device];
  ++controls.contexts_started[device];
  return answer(context, context_of(device));
}
Result cuDevicePrimaryCtxRelease_v2(int device) {
  const Lock lock(state.mutex);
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
Result cuCtxGetLimit(std::size_t* bytes, ContextLimit which) {
  const Call call;
  return answer(bytes, state.limits[static_cast<int>(which)]);
}
Result cuCtxSetLimit(ContextLimit which, std::size_t bytes) {
  const Call call;
  return bytes < std::size_t{1} << 30 ? answer(&state.limits[static_cast<int>(which)], bytes) : invalid_value;
}

Result cuMemAlloc_v2(Address* block, std::size_t bytes) {
  const Call call;
  return call.breaks_capture() ? capture_unsupported : call.create(block, {current, bytes, MemoryType::device});
}
Result cuMemHostAlloc(void** block, std::size_t bytes, unsigned) {
  return Call().create(block, {current, bytes, MemoryType::host});
}
Result cuMemFree_v2(Address block) {
  const Result result = Call().free(pointer(block));
  ++controls.device_frees;
  return result;
}
Result cuMemFreeHost(void* block) { return Call().free(block); }
Result cuPointerGetAttributes(unsigned count, PointerAttribute* asked, void** answers, Address address) {
  const Call call;
  for (unsigned index = 0; index < count; ++index) {
    const bool is_type = asked[index] == PointerAttribute::memory_type;
    *static_cast<MemoryType*>(answers[index]) = is_type ? type_of(pointer(address)) : MemoryType{};
  }
  return success;
}
Result cuMemcpyAsync(Address to, Address from, std::size_t bytes, StreamHandle handle) {
  Call call;
  const std::shared_ptr<Stream> stream = call.stream(handle);
  const MemoryType destination = type_of(pointer(to));
  const MemoryType source = type_of(pointer(from));
  if (destination == MemoryType::device && source == MemoryType::unknown && bytes <= 64 * 1024 && !stream->capture) {
    const std::string staged(pointer(from), bytes);
    return call.push(handle, {[to, staged] { staged.copy(pointer(to), staged.size()); }});
  }
  call.push(handle, {[=] { std::memcpy(pointer(to), pointer(from), bytes); }});
  const bool is_direct = destination != MemoryType::unknown && source != MemoryType::unknown &&
                         (destination == MemoryType::device || source == MemoryType::device);
  return is_direct || stream->capture ? call.result() : call.synchronize(Streams::end_of(stream));
}
Result cuMemsetD8Async(Address to, std::uint8_t value, std::size_t count, StreamHandle stream) {
  return Call().push(stream, {[=] { std::memset(pointer(to), value, count); }});
}

Result cuStreamCreate(StreamHandle* stream, unsigned) {
  const Call call;
  return call.create(stream, {current, 1, MemoryType::unknown, state.streams.create()});
}
Result cuStreamCreateWithPriority(StreamHandle* stream, unsigned flags, int) { return cuStreamCreate(stream, flags); }
Result cuStreamDestroy_v2(StreamHandle stream) { return Call().destroy(stream); }
Result cuStreamGetCtx(StreamHandle stream, ContextHandle* context) {
  const Call call;
  return answer(context,
                context_of(address_of(stream) == stream_per_thread ? current : state.objects.at(stream).device));
}
Result cuStreamQuery(StreamHandle handle) {
  const Call call;
  return call.query(Streams::end_of(call.stream(handle)), call.stream(handle).get());
}
Result cuStreamSynchronize(StreamHandle handle) {
  Call call;
  return call.synchronize(Streams::end_of(call.stream(handle)), call.stream(handle).get());
}
Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned) {
  const Call call;
  require(!call.stream(stream)->capture, "a capture was made to wait for work outside it");
  return call.push(stream, {nullptr, call.object(event).place});
}
Result cuEventCreate(EventHandle* event, unsigned) { return Call().create(event); }
Result cuEventDestroy_v2(EventHandle event) { return Call().destroy(event); }
Result cuEventRecord(EventHandle event, StreamHandle stream) {
  const Call call;
  require(!call.stream(stream)->capture, "an event was recorded in a capture, where it can never be queried");
  call.object(event).place = Streams::end_of(call.stream(stream));
  return call.result();
}
Result cuEventQuery(EventHandle event) {
  const Call call;
  return call.query(call.object(event).place);
}
Result cuEventSynchronize(EventHandle event) {
  Call call;
  return call.synchronize(call.object(event).place);
}

Result cuThreadExchangeStreamCaptureMode(int* mode) { return answer(mode, std::exchange(capture_mode, *mode)); }
Result cuStreamIsCapturing(StreamHandle stream, int* status) {
  const Call call;
  return answer(status, call.stream(stream)->capture ? 1 : 0);
}
Result cuStreamBeginCapture_v2(StreamHandle stream, int mode) {
  Call().stream(stream)->capture = Capture{mode};
  return success;
}
// A graph runs its nodes in the order in which they were captured.
Result cuStreamUpdateCaptureDependencies(StreamHandle, NodeHandle*, std::size_t, unsigned) { return success; }
Result cuStreamGetCaptureInfo_v2(StreamHandle, int*, void*, GraphHandle*, const NodeHandle**, std::size_t* count) {
  return answer(count, std::size_t{0});
}
Result cuStreamEndCapture(StreamHandle stream, GraphHandle* graph) {
  const Call call;
  const std::optional<Capture> capture = std::exchange(call.stream(stream)->capture, std::nullopt);
  if (!capture || capture->is_spoilt) return capture_invalidated;
  return call.create(graph, {.device = current, .bytes = 1, .steps = capture->steps});
}
Result cuGraphInstantiateWithFlags(ExecutableHandle* executable, GraphHandle graph, unsigned long long) {
  const Call call;
  return call.create(executable, call.object(graph));
}
Result cuGraphLaunch(ExecutableHandle executable, StreamHandle stream) {
  const Call call;
  for (const Step& step : call.object(executable).steps) call.push(stream, step);
  return call.result();
}
Result cuGraphDestroy(GraphHandle graph) { return Call().destroy(graph); }
Result cuGraphExecDestroy(ExecutableHandle executable) { return Call().destroy(executable); }

Result cuModuleLoadDataEx(ModuleHandle* module, const void*, unsigned, JitOption*, void**) {
  return Call().create(module);
}
Result cuModuleUnload(ModuleHandle module) { return Call().destroy(module); }
Result cuModuleGetGlobal_v2(Address*, std::size_t*, ModuleHandle, const char*) { return 500; }
Result cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char*) {
  Call().object(module);
  return answer(function, reinterpret_cast<FunctionHandle>(module));
}
Result cuFuncGetAttribute(int* value, FunctionAttribute which, FunctionHandle) {
  return answer(value, which == FunctionAttribute::max_block_threads ? 1024 : 0);
}
Result cuFuncSetAttribute(FunctionHandle function, FunctionAttribute, int) {
  const Call call;
  call.object(function);
  return call.result();
}
Result cuLaunchKernel(FunctionHandle function, unsigned, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                      unsigned, StreamHandle stream, void**, void**) {
  const Call call;
  call.object(function);
  const auto run = [function, threads, device = current] {
    require(state.objects.contains(function), "a module was unloaded under its kernel");
    ++controls.launches_run;
    state.has_faulted[device] |= threads == faulting_block;
    state.unshown_texts += threads == printing_block ? 1 : 0;
  };
  return call.push(stream, {run, {}, threads == gated_block});
}

}  // extern "C"
