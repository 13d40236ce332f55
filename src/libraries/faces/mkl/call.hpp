// What oneMKL's domains share: a call on a queue, with its buffers, and the libraries' errors as oneMKL's.
#pragma once

#include <array>

#include <oneapi/mkl/detail/arguments.hpp>

#include "libraries/common/destination.hpp"
#include "libraries/common/operand.hpp"
#include "libraries/common/options.hpp"

namespace sheaf::detail::libraries {

class MklDestination final : public QueueDestination {
 public:
  using QueueDestination::QueueDestination;

  // Where the device has the memory. If that is a buffer, all the call's commands use it.
  void* address_of(const mkl::detail::memory& given) { return given.require == nullptr ? given.address : use(given); }

 private:
  void* use(const mkl::detail::memory& buffer);
  void prepare(sycl::handler& group) override;

  std::array<const mkl::detail::memory*, 5> buffers_{};
  std::size_t buffer_count_ = 0;
};

// These refuse a value that is none of the option's.
Transpose option_of(mkl::transpose given, const char* name);
Triangle option_of(mkl::uplo given, const char* name);
void require_option(bool is_known, const char* name);

[[noreturn]] void throw_as_mkl(const char* domain, const char* function, const Error& error);

template <class Body>
auto mkl_call(const char* domain, const char* function, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    throw_as_mkl(domain, function, error);
  }
}

}  // namespace sheaf::detail::libraries
