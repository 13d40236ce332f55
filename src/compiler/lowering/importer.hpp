// Copies functions and variables into a module, with all that they refer to.
//
// Unlike LLVM's linker and `CloneModule`, it takes time only for what it copies, and leaves the source whole. Copies
// are internal, and share their metadata with the originals. Declarations are merged by name.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace sheaf::compiler {

class Importer : private llvm::ValueMaterializer {
 public:
  explicit Importer(llvm::Module& destination, llvm::ValueMapTypeRemapper* types = nullptr)
      : destination_(destination), types_(types) {}
  virtual ~Importer() = default;

  // The source may be a module that is read lazily.
  llvm::Function& import(llvm::Function& function);

 protected:
  // A function for which this is false becomes a declaration.
  virtual bool wants_body(const llvm::Function&) { return true; }
  // What stands for `variable` in the copied code.
  virtual llvm::Constant* map_variable(llvm::GlobalVariable& variable);
  // Is called for each function that has been given its body.
  virtual void copied(llvm::Function&) {}

  llvm::GlobalVariable* declare(llvm::GlobalVariable& variable, unsigned address_space);
  llvm::GlobalVariable* define(llvm::GlobalVariable& variable, unsigned address_space);
  llvm::Module& destination() const { return destination_; }

 private:
  llvm::Value* materialize(llvm::Value* value) override;
  llvm::Function* map_function(llvm::Function& function);
  llvm::Type* map_type(llvm::Type* type) const { return types_ ? types_->remapType(type) : type; }
  llvm::Constant* map_constant(llvm::Constant& constant);
  void copy_body(llvm::Function& from, llvm::Function& to);

  llvm::Module& destination_;
  llvm::ValueMapTypeRemapper* types_;
  llvm::ValueToValueMapTy map_;
  llvm::SmallVector<std::pair<llvm::GlobalObject*, llvm::GlobalObject*>> unfinished_;
};

}  // namespace sheaf::compiler
