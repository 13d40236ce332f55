// The built-ins of <sheaf/detail/matrix_blocks.hpp> as instructions.
#pragma once

#include "compiler/lowering/device_module.hpp"

namespace sheaf::compiler {

// The products are those of sm_80.
void use_tensor_cores(llvm::Module& module);

bool is_matrix_product(const llvm::Function& function);

// For sm_75, whose tensor cores get the products of halves. The others become shuffles and plain arithmetic.
void expand_matrix_products(llvm::Module& module, DeviceModule& device);

}  // namespace sheaf::compiler
