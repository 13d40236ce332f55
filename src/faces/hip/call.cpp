#include "faces/hip/call.hpp"

#include <new>
#include <utility>

#include "core/object/error_sink.hpp"
#include "support/error.hpp"

namespace sheaf::detail::hip {
namespace {

constinit thread_local hipError_t last_failure = hipSuccess;
constinit thread_local hipError_t last_result = hipSuccess;

hipError_t code_of(const Error& error) {
  const auto explained = [&](hipError_t code) {
    warn(error.what());
    return code;
  };
  switch (error.fault()) {
    case Fault::invalid: return hipErrorInvalidValue;
    case Fault::out_of_memory: return hipErrorOutOfMemory;
    case Fault::shut_down: return hipErrorDeinitialized;
    case Fault::launch_shape: return hipErrorInvalidConfiguration;
    case Fault::local_memory:
    case Fault::kernel_argument: return explained(hipErrorInvalidValue);
    case Fault::unsupported: return explained(hipErrorNotSupported);
    case Fault::kernel_not_supported: return explained(hipErrorNoBinaryForGpu);
    case Fault::build: return explained(hipErrorInvalidImage);
    case Fault::lost:
    case Fault::device: return explained(hipErrorLaunchFailure);
    case Fault::forked: return explained(hipErrorNotInitialized);
    case Fault::configuration: return explained(hipErrorNoDevice);
  }
  return hipErrorUnknown;
}

struct Wording {
  const char* name;
  const char* text;
};

Wording wording_of(hipError_t error) {
  switch (error) {
    case hipSuccess: return {"hipSuccess", "no error"};
#define SHEAF_WORDING(name, value, text) \
  case hipError##name: return {"hipError" #name, text};
      SHEAF_HIP_ERRORS(SHEAF_WORDING)
#undef SHEAF_WORDING
    default: return {"hipErrorUnknown", "unknown error"};
  }
}

}  // namespace

void refuse(hipError_t code) { throw ApiError{code}; }

hipError_t code_of(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const ApiError& refusal) {
    return refusal.code;
  } catch (const Error& thrown) {
    return code_of(thrown);
  } catch (const std::bad_alloc&) {
    return hipErrorOutOfMemory;
  } catch (const std::length_error&) {
    return hipErrorOutOfMemory;
  } catch (const std::exception& thrown) {
    warn(thrown.what());
    return hipErrorUnknown;
  } catch (...) {
    return hipErrorUnknown;
  }
}

hipError_t conclude(hipError_t code) noexcept {
  if (code != hipSuccess && code != hipErrorNotReady) last_failure = code;
  return last_result = code;
}

}  // namespace sheaf::detail::hip

using namespace sheaf::detail::hip;

hipError_t hipGetLastError() { return std::exchange(last_failure, hipSuccess); }

hipError_t hipPeekAtLastError() { return last_failure; }

hipError_t hipExtGetLastError() { return std::exchange(last_result, hipSuccess); }

const char* hipGetErrorName(hipError_t error) { return wording_of(error).name; }

const char* hipGetErrorString(hipError_t error) { return wording_of(error).text; }
