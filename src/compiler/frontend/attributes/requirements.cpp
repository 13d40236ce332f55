#include "compiler/frontend/attributes/requirements.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/xxhash.h>

#include "compiler/callers.hpp"
#include "compiler/frontend/device_pass/merge.hpp"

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

void return_constant(llvm::Function& function, std::uint64_t value) {
  function.dropAllReferences();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  builder.CreateRet(builder.getInt64(value));
}

// Also gives each constant its hash.
void list_specializations(llvm::Module& module, llvm::ArrayRef<KernelRecord> kernels) {
  std::vector<llvm::SmallVector<std::uint64_t>> keys(kernels.size());
  for (llvm::GlobalValue* getter : annotated_values(module, "sheaf.specialization")) {
    llvm::StringRef name = getter->getName();
    name.consume_back(device_pass::name_suffix);
    const std::uint64_t key = llvm::xxh3_64bits(name);
    return_constant(*llvm::cast<llvm::Function>(getter), key);
    FunctionSet readers = callers_of(*getter);
    add_all_callers(readers);
    for (const auto [kernel, list] : llvm::zip(kernels, keys)) {
      if (readers.contains(kernel.item())) list.push_back(key);
    }
  }
  for (const auto [kernel, list] : llvm::zip(kernels, keys)) {
    if (list.empty()) continue;
    list.push_back(0);
    llvm::Constant* array = llvm::ConstantDataArray::get(module.getContext(), list);
    kernel.set_specializations(new llvm::GlobalVariable(module, array->getType(), /*isConstant=*/true,
                                                        llvm::GlobalValue::PrivateLinkage, array, "sheaf.keys"));
  }
}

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
  list_specializations(module, kernels);
  for (const KernelRecord& kernel : kernels) kernel.add_flags(kernel_record::is_analysed);
}

}  // namespace sheaf::compiler
