// Turns roots of the host's module into the entry points of a device module.
//
// A kernel's `void item(const void* closure)` gets a caller that takes the closure by value. Constants are copied.
// Other variables of the host are only declared, so any use that survives optimisation can be reported.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/importer.hpp"
#include "compiler/lowering/math.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

llvm::Function* replacement_of(const llvm::Function& function, const DeviceModule& device) {
  llvm::Function* replacement = device.library->getFunction(("sheaf_device_" + function.getName()).str());
  return replacement && replacement->getFunctionType() == function.getFunctionType() ? replacement : nullptr;
}

class DeviceImporter : public Importer {
 public:
  explicit DeviceImporter(DeviceModule& device) : Importer(*device.module), device_(device) {}

 private:
  // A program's own `abs` stays its own. Sheaf's portable bodies, and the C library's inline ones, give way.
  bool wants_body(const llvm::Function& function) override {
    if (builtin_named(function.getName())) return false;
    const bool gives_way = function.getName().starts_with("__sheaf_") || function.hasAvailableExternallyLinkage();
    return !gives_way || !(replacement_of(function, device_) || is_provided_math(function, *device_.target.math));
  }

  llvm::Constant* map_variable(llvm::GlobalVariable& variable) override {
    if (device_.job.group_locals.contains(&variable)) {
      return llvm::ConstantExpr::getAddrSpaceCast(define(variable, group_space), variable.getType());
    }
    const bool is_hosts = variable.getParent() == device_.job.host;
    return is_hosts && !variable.isConstant() ? declare(variable, 0) : Importer::map_variable(variable);
  }

  void copied(llvm::Function& function) override { strip_host_code(function); }

  DeviceModule& device_;
};

void make_entry(const Root& root, llvm::Function& item) {
  llvm::LLVMContext& context = item.getContext();
  llvm::Function* entry =
      llvm::Function::Create(item.getFunctionType(), llvm::GlobalValue::ExternalLinkage, root.symbol, item.getParent());
  entry->addFnAttrs(llvm::AttrBuilder(context, item.getAttributes().getFnAttrs()));
  entry->addFnAttr(kernel_attribute);
  entry->removeFnAttr(llvm::Attribute::AlwaysInline);
  entry->removeFnAttr(llvm::Attribute::NoInline);
  item.removeFnAttr(llvm::Attribute::NoInline);
  item.addFnAttr(llvm::Attribute::AlwaysInline);

  llvm::Type* closure = llvm::ArrayType::get(llvm::Type::getInt8Ty(context), std::max(root.closure_size, 1U));
  entry->addParamAttr(0, llvm::Attribute::getWithByValType(context, closure));
  entry->addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(std::max(root.closure_alignment, 1U))));

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
  builder.CreateCall(&item, {entry->getArg(0)});
  builder.CreateRetVoid();
}

// Each size gets copies of its own, in which the size is a constant.
void copy_roots(DeviceModule& device, std::uint32_t sub_group_size) {
  DeviceImporter importer(device);
  for (const Root& root : device.job.roots) {
    if (root.sub_group_size != sub_group_size) continue;
    llvm::Function& copy = importer.import(*root.function);
    if (root.is_kernel) {
      make_entry(root, copy);
    } else {
      copy.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

llvm::Function& sub_group_size_in(llvm::Module& module) {
  llvm::Type* result = llvm::Type::getInt32Ty(module.getContext());
  auto* query = llvm::cast<llvm::Function>(module.getOrInsertFunction(callers_sub_group_size, result).getCallee());
  query->setDoesNotAccessMemory();
  query->setDoesNotThrow();
  query->setWillReturn();
  return *query;
}

void bind_sub_group_size(llvm::Module& module, std::uint32_t size) {
  for (llvm::CallInst* call : calls_of(module.getFunction(symbol_of(Builtin::sub_group_size)))) {
    llvm::IRBuilder<> builder(call);
    if (size != 0) {
      replace(*call, builder.getInt32(size));
    } else {
      replace(*call, builder.CreateCall(&sub_group_size_in(module)));
    }
  }
}

}  // namespace

void link_device_library(DeviceModule& device) {
  DeviceImporter importer(device);
  // A replacement may call other functions that have one.
  for (bool changed = true; std::exchange(changed, false);) {
    for (llvm::Function& function : *device.module) {
      if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;
      keep_portable_attributes(function);
      if (is_kept_for_hierarchical_kernels(function)) continue;
      if (llvm::Function* replacement = replacement_of(function, device)) {
        function.replaceAllUsesWith(&importer.import(*replacement));
        changed = true;
      }
    }
  }
}

void extract(DeviceModule& device) {
  llvm::SmallSetVector<std::uint32_t, 4> sizes;
  for (const Root& root : device.job.roots) sizes.insert(root.sub_group_size);
  for (const std::uint32_t size : sizes) {
    copy_roots(device, size);
    link_device_library(device);
    bind_sub_group_size(*device.module, size);
  }
  llvm::SmallPtrSet<const llvm::DISubprogram*, 32> described;
  for (llvm::Function& function : *device.module) {
    // Only one copy of a function can have its source locations.
    if (function.getSubprogram() && !described.insert(function.getSubprogram()).second) llvm::stripDebugInfo(function);
    const bool is_external = device.job.externals.contains(device.job.host->getFunction(function.getName()));
    if (is_external && function.isDeclaration()) function.addFnAttr(imported_attribute);
  }
}

void export_sub_group_size(llvm::Module& module, std::uint32_t size) {
  llvm::IRBuilder<> builder(module.getContext());
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", &sub_group_size_in(module)));
  builder.CreateRet(builder.getInt32(size));
}

}  // namespace sheaf::compiler
