#include "libraries/faces/mkl/call.hpp"

namespace sheaf::detail::libraries {

// A buffer keeps its place on a device, but only a command group can ask for it.
void* MklDestination::use(const mkl::detail::memory& buffer) {
  void* address = nullptr;
  if (buffer.capacity == 0) return address;
  queue().submit([&](sycl::handler& group) { address = buffer.require(buffer.address, group); });
  buffers_.at(buffer_count_++) = &buffer;
  return address;
}

void MklDestination::prepare(sycl::handler& group) {
  for (std::size_t i = 0; i < buffer_count_; ++i) buffers_[i]->require(buffers_[i]->address, group);
}

void require_option(bool is_known, const char* name) {
  if (!is_known) throw Error(Error::Kind::invalid_option, std::string(name) + " has no such value");
}

Transpose option_of(mkl::transpose given, const char* name) {
  require_option(given == mkl::transpose::N || given == mkl::transpose::T || given == mkl::transpose::C, name);
  return given == mkl::transpose::C ? Transpose::conjugate : static_cast<Transpose>(given);
}

Triangle option_of(mkl::uplo given, const char* name) {
  require_option(given == mkl::uplo::U || given == mkl::uplo::L, name);
  return given == mkl::uplo::U ? Triangle::upper : Triangle::lower;
}

void throw_as_mkl(const char* domain, const char* function, const Error& error) {
  const std::string message = std::string("oneapi::mkl::") + domain + "::" + function + ": " + error.what();
  switch (error.kind) {
    case Error::Kind::invalid_value:
    case Error::Kind::invalid_option: throw mkl::invalid_argument(message);
    case Error::Kind::unsupported: throw mkl::unimplemented(message);
    case Error::Kind::out_of_memory: throw mkl::device_bad_alloc(message);
    case Error::Kind::failed: break;
  }
  throw mkl::exception(message);
}

}  // namespace sheaf::detail::libraries
