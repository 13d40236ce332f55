// What the mock driver's entry points share: its objects, and the checks that every call makes.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include "backends/cuda/driver.hpp"
#include "cuda/mock.hpp"
#include "cuda/mock_streams.hpp"

namespace mock {

using namespace sheaf::detail::cuda;

inline constexpr int no_device = -1;
inline constexpr Result illegal_address = 700;
inline constexpr Result capture_unsupported = 900;
inline constexpr Result capture_invalidated = 901;

// A handle or an allocation.
struct Object {
  int device;
  std::size_t bytes;
  MemoryType memory = MemoryType::unknown;
  std::shared_ptr<Stream> stream{};
  Place place{};              // An event's.
  std::vector<Step> steps{};  // A graph's.
  GraphHandle source{};       // An executable graph's.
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

inline State& state = *new State;
inline thread_local int current = no_device;
inline thread_local int capture_mode = Capture::global;

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "mock driver: %s\n", rule);
  std::abort();
}

template <class T>
Result answer(T* place, T value) {
  *place = value;
  return success;
}

inline char* pointer(Address address) { return reinterpret_cast<char*>(address); }
inline ContextHandle context_of(int device) { return reinterpret_cast<ContextHandle>(std::intptr_t{device + 1}); }

inline MemoryType type_of(const void* address) {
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

inline Step launch_step(FunctionHandle function, unsigned threads) {
  Call::object(function);
  const auto run = [function, threads, device = current] {
    require(state.objects.contains(function), "a module was unloaded under its kernel");
    ++controls.launches_run;
    controls.threads_run += static_cast<int>(threads);
    state.has_faulted[device] |= threads == faulting_block;
    state.unshown_texts += threads == printing_block ? 1 : 0;
  };
  return {run, {}, threads == gated_block};
}

}  // namespace mock
