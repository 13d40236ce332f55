// HIP mode: joins the two halves of a source file.
//
// Clang compiles a HIP file twice. sheaf++ runs the device's pass first, for NVPTX and with no optimisation, and the
// plug-in links that IR into the host's module in the form that SYCL's headers give a kernel: a `kernel_record` and an
// `item`, built-ins for the device's own features, and no address spaces. From there on the two languages are one.
#pragma once

#include <llvm/IR/Module.h>

namespace sheaf::compiler::hip {

// Does nothing to a module of another language.
void merge_device_code(llvm::Module& host);

// Once the GPUs' images are made: turns what only a GPU can run, such as inline PTX, into a failed assertion.
void remove_gpu_only_code(llvm::Module& host);

}  // namespace sheaf::compiler::hip
