// The C interface's errors and handles, and its devices, contexts and queues.
#include <sheaf/live_objects.hpp>

#include <algorithm>
#include <cstdio>

#include "core/process/root.hpp"
#include "faces/c/boundary.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace sheaf::detail::capi {
namespace {

// Keeping a message must not need memory. The library's thread-local storage is scarce, so it holds only a pointer.
constexpr std::size_t message_size = 1024;
thread_local const char* last_message = "";

sheaf_status keep(sheaf_status status, const char* message) noexcept {
  static const std::optional<pthread_key_t> key = [] {
    pthread_key_t created{};
    const auto forget = [](void* buffer) {
      last_message = "";
      std::free(buffer);
    };
    return pthread_key_create(&created, forget) == 0 ? std::optional(created) : std::nullopt;
  }();
  last_message = "the host is out of memory";
  if (!key) return status;
  auto* buffer = static_cast<char*>(pthread_getspecific(*key));
  if (buffer == nullptr) buffer = static_cast<char*>(std::malloc(message_size));
  if (buffer != nullptr && pthread_setspecific(*key, buffer) == 0) {
    std::snprintf(buffer, message_size, "%s", message);
    last_message = buffer;
  } else {
    std::free(buffer);
  }
  return status;
}

sheaf_status status_of(Fault fault) {
  switch (fault) {
    case Fault::invalid: return SHEAF_ERROR_ARGUMENT;
    case Fault::out_of_memory: return SHEAF_ERROR_OUT_OF_MEMORY;
    case Fault::unsupported: return SHEAF_ERROR_UNSUPPORTED;
    case Fault::configuration: return SHEAF_ERROR_NO_DEVICE;
    case Fault::shut_down:
    case Fault::forked: return SHEAF_ERROR_PROCESS;
    default: return SHEAF_ERROR_WORK_FAILED;
  }
}

template <class Public>
sheaf_status release(Public handle) {
  return attempt([&] {
    if (handle == nullptr) return;
    const Ref<HandleEntry<Public>> entry = entry_of(handle);
    if (!entry->handle.close()) refuse_handle(Traits<Public>::name, handle);
    if (checker) checker->handle_destroyed(Traits<Public>::name, entry->handle.value());
    entry->release();
  });
}

const void* identity(const Device* device) { return device; }
template <class T>
const void* identity(const Held<T>& object) {
  return object.get();
}

std::vector<Device*> visible_devices() {
  std::vector<Device*> all;
  for (const auto& adapter : Root::get().adapters()) {
    all.insert(all.end(), adapter->devices().begin(), adapter->devices().end());
  }
  return all;
}

Held<Queue> new_queue(Context& context, Device& device) {
  return make<Queue>(context, device, QueueOptions{.is_in_order = true}, nullptr);
}

}  // namespace

void refuse_handle(const char* type, const void* handle) {
  if (handle == nullptr) throw StatusError(SHEAF_ERROR_HANDLE, std::string("the ") + type + " is null");
  if (checker) checker->handle_refused(type, reinterpret_cast<std::uintptr_t>(handle));
  throw StatusError(SHEAF_ERROR_HANDLE, format_address(handle) + " has been released, or was never a " + type);
}

sheaf_status report_failure() noexcept {
  try {
    throw;
  } catch (const StatusError& refusal) {
    return keep(refusal.status, refusal.what());
  } catch (const Error& error) {
    return keep(status_of(error.fault()), error.what());
  } catch (const std::bad_alloc&) {
    return keep(SHEAF_ERROR_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return keep(SHEAF_ERROR_WORK_FAILED, error.what());
  } catch (...) {
    return keep(SHEAF_ERROR_WORK_FAILED, "an exception that is not a std::exception");
  }
}

}  // namespace sheaf::detail::capi

using namespace sheaf::detail;
using namespace sheaf::detail::capi;

#define SHEAF_DEFINE_HANDLE(Public, ...)                                                         \
  sheaf_status Public##_acquire(Public handle, Public* another) {                                \
    return give(another, [&] { return target_of(handle); });                                     \
  }                                                                                              \
  sheaf_status Public##_same(Public one, Public other, int* same) {                              \
    return answer(same, [&] { return identity(target_of(one)) == identity(target_of(other)); }); \
  }                                                                                              \
  sheaf_status Public##_release(Public handle) { return capi::release(handle); }
SHEAF_C_HANDLES(SHEAF_DEFINE_HANDLE)

const char* sheaf_version() { return version(); }

const char* sheaf_last_error() { return last_message; }

size_t sheaf_live_kinds() { return kind_count; }

sheaf_status sheaf_live_count(size_t index, const char** kind, uint64_t* count) {
  const sheaf_status named = answer(kind, [&] {
    if (index >= kind_count) throw Error(Fault::invalid, "there is no kind of object " + std::to_string(index));
    return name_of(static_cast<Kind>(index));
  });
  return named != SHEAF_OK ? named : answer(count, [&] { return sheaf::live_objects()[*kind]; });
}

sheaf_status sheaf_device_count(size_t* count) {
  return answer(count, [] { return visible_devices().size(); });
}

sheaf_status sheaf_device_acquire_at(size_t index, sheaf_device* device) {
  return give(device, [&] {
    const std::vector<Device*> all = visible_devices();
    if (index < all.size()) return all[index];
    throw StatusError(SHEAF_ERROR_NO_DEVICE,
                      "there is no device " + std::to_string(index) + "; the count is " + std::to_string(all.size()));
  });
}

sheaf_status sheaf_device_acquire_default(sheaf_device* device) {
  return give(device, [] { return &Root::get().default_device(); });
}

sheaf_status sheaf_device_name(sheaf_device device, const char** name) {
  return answer(name, [&] { return target_of(device)->capabilities().name.c_str(); });
}

sheaf_status sheaf_device_backend(sheaf_device device, const char** backend) {
  return answer(backend, [&] { return target_of(device)->platform().backend().name; });
}

sheaf_status sheaf_device_query(sheaf_device device, sheaf_device_property property, uint64_t* value) {
  return answer(value, [&]() -> std::uint64_t {
    const Device& target = *target_of(device);
    switch (property) {
      case SHEAF_DEVICE_INDEX: return target.index();
      case SHEAF_DEVICE_IS_GPU: return target.capabilities().is_gpu ? 1 : 0;
      case SHEAF_DEVICE_COMPUTE_UNITS: return target.capabilities().compute_units;
      case SHEAF_DEVICE_MEMORY_BYTES: return target.capabilities().memory_bytes;
    }
    throw Error(Fault::invalid, std::to_string(property) + " is not a sheaf_device_property");
  });
}

sheaf_status sheaf_context_create(const sheaf_device* devices, size_t count, sheaf_context* context) {
  return give(context, [&] {
    if (devices == nullptr || count == 0) throw Error(Fault::invalid, "a context needs at least one device");
    std::vector<Device*> members;
    for (std::size_t index = 0; index < count; ++index) {
      Device* member = target_of(devices[index]);
      if (std::ranges::find(members, member) == members.end()) members.push_back(member);
      if (&member->platform() != &members.front()->platform()) {
        throw Error(Fault::invalid, "the devices of a context must be of one back end, and of one of its platforms");
      }
    }
    return make<Context>(std::move(members), nullptr);
  });
}

sheaf_status sheaf_context_acquire_default(sheaf_device device, sheaf_context* context) {
  return give(context, [&] { return Ref(target_of(device)->platform().default_context()); });
}

sheaf_status sheaf_queue_create(sheaf_device device, sheaf_queue* queue) {
  return give(queue, [&] {
    Device& target = *target_of(device);
    return new_queue(target.platform().default_context(), target);
  });
}

sheaf_status sheaf_queue_create_in(sheaf_context context, sheaf_device device, sheaf_queue* queue) {
  return give(queue, [&] { return new_queue(*target_of(context), *target_of(device)); });
}

sheaf_status sheaf_queue_acquire_device(sheaf_queue queue, sheaf_device* device) {
  return give(device, [&] { return &target_of(queue)->device(); });
}

sheaf_status sheaf_queue_acquire_context(sheaf_queue queue, sheaf_context* context) {
  return give(context, [&] { return Ref(target_of(queue)->context()); });
}
