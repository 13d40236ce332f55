// Builds the structures that the runtime reads from a user's binary. They all have their natural layout.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "compiler/kernel_records.hpp"

namespace sheaf::compiler {

class TableBuilder {
 protected:
  enum class Access { read_only, writable };

  // Its variables are named after `name`, which has to outlive it.
  TableBuilder(llvm::Module& module, llvm::StringRef name, Access access)
      : module_(module), name_(name), is_constant_(access == Access::read_only) {}

  llvm::Module& module() const { return module_; }

  llvm::Constant* number(unsigned bits, std::uint64_t value) const {
    return llvm::ConstantInt::get(llvm::IntegerType::get(module_.getContext(), bits), value);
  }
  llvm::Constant* null() const {
    return llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(module_.getContext()));
  }
  // This and `array` give null for an empty argument.
  llvm::Constant* text(llvm::StringRef text) const { return text.empty() ? null() : text_constant(module_, text); }

  llvm::Constant* array(llvm::ArrayRef<llvm::Constant*> elements) const {
    if (elements.empty()) return null();
    return global(llvm::ConstantArray::get(llvm::ArrayType::get(elements[0]->getType(), elements.size()), elements));
  }

  llvm::GlobalVariable* global(llvm::Constant* value) const {
    const auto linkage = is_constant_ ? llvm::GlobalValue::PrivateLinkage : llvm::GlobalValue::InternalLinkage;
    auto* variable = new llvm::GlobalVariable(module_, value->getType(), is_constant_, linkage, value, name_);
    variable->setAlignment(llvm::Align(8));
    return variable;
  }

 private:
  llvm::Module& module_;
  llvm::StringRef name_;
  bool is_constant_;
};

}  // namespace sheaf::compiler
