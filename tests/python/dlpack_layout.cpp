// Our declarations of DLPack agree with its makers' header, of which Debian 12 has only a version before 1.0.
#include <dlpack/dlpack.h>

#include <cstddef>
#include <utility>

#include "module/dlpack.hpp"

using namespace sheaf::python::dlpack;

#define SAME_FIELD(Ours, ours, Theirs, theirs)                      \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(std::declval<Ours>().ours) == sizeof(std::declval<Theirs>().theirs))

// NOLINTBEGIN(bugprone-sizeof-expression): some fields are pointers.
static_assert(sizeof(Tensor) == sizeof(DLTensor));
SAME_FIELD(Tensor, data, DLTensor, data);
SAME_FIELD(Tensor, device_type, DLTensor, device.device_type);
SAME_FIELD(Tensor, device_id, DLTensor, device.device_id);
SAME_FIELD(Tensor, ndim, DLTensor, ndim);
SAME_FIELD(Tensor, code, DLTensor, dtype.code);
SAME_FIELD(Tensor, bits, DLTensor, dtype.bits);
SAME_FIELD(Tensor, lanes, DLTensor, dtype.lanes);
SAME_FIELD(Tensor, shape, DLTensor, shape);
SAME_FIELD(Tensor, strides, DLTensor, strides);
SAME_FIELD(Tensor, byte_offset, DLTensor, byte_offset);

static_assert(sizeof(Unversioned) == sizeof(DLManagedTensor));
SAME_FIELD(Unversioned, tensor, DLManagedTensor, dl_tensor);
SAME_FIELD(Unversioned, context, DLManagedTensor, manager_ctx);
SAME_FIELD(Unversioned, deleter, DLManagedTensor, deleter);

static_assert(sizeof(Versioned) == sizeof(DLManagedTensorVersioned));
SAME_FIELD(Versioned, major, DLManagedTensorVersioned, version.major);
SAME_FIELD(Versioned, minor, DLManagedTensorVersioned, version.minor);
SAME_FIELD(Versioned, context, DLManagedTensorVersioned, manager_ctx);
SAME_FIELD(Versioned, deleter, DLManagedTensorVersioned, deleter);
SAME_FIELD(Versioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(Versioned, tensor, DLManagedTensorVersioned, dl_tensor);
// NOLINTEND(bugprone-sizeof-expression)

static_assert(+cpu == +kDLCPU && +cuda == +kDLCUDA && +cuda_host == +kDLCUDAHost && +cuda_managed == +kDLCUDAManaged);
static_assert(read_only == DLPACK_FLAG_BITMASK_READ_ONLY && is_copied == DLPACK_FLAG_BITMASK_IS_COPIED);
static_assert(kinds[kDLInt] == 'i' && kinds[kDLUInt] == 'u' && kinds[kDLFloat] == 'f');
static_assert(kinds[kDLComplex] == 'c' && kinds[kDLBool] == 'b');
