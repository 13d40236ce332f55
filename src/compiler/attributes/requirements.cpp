#include "compiler/attributes/requirements.hpp"

#include "compiler/callers.hpp"

namespace sheaf::compiler {
namespace {

using detail::kernel_record;

struct Requirement {
  llvm::StringLiteral annotation;
  std::size_t field;
  // Otherwise only the kernel's own attribute counts, and not that of another function object that it calls.
  bool is_inherited;
};

constexpr Requirement requirements[] = {
    {"sheaf.required_group_size", offsetof(kernel_record, required_group_size), false},
    {"sheaf.required_sub_group_size", offsetof(kernel_record, required_sub_group_size), false},
    {"sheaf.required_aspects", offsetof(kernel_record, required_aspects), true},
};

// Whether the mangled name is of something in the namespace `sycl`, or of a lambda inside that.
bool is_sycls(const llvm::Function& function) { return function.getName().ltrim("_ZNK").starts_with("4sycl"); }

}  // namespace

void record_requirements(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels) {
  for (const Requirement& requirement : requirements) {
    for (const auto& [marker, value] : annotated_with_integer(module, requirement.annotation)) {
      FunctionSet affected = callers_of(*marker);
      add_all_callers(affected,
                      [&](const llvm::Function& caller) { return requirement.is_inherited || is_sycls(caller); });
      for (const KernelRecord& kernel : kernels) {
        if (affected.contains(kernel.item())) kernel.add_requirement(requirement.field, value);
      }
    }
  }
}

}  // namespace sheaf::compiler
