// The math library for NVIDIA GPUs: the CUDA toolkit's libdevice where there is one, or else LLVM's libclc.
#pragma once

#include <memory>

#include "compiler/lowering/importer.hpp"
#include "compiler/lowering/math.hpp"

namespace sheaf::compiler {

// The file is read when a function is first asked for, so kernels without such calls need neither library.
class NvptxMath : public MathLibrary {
 public:
  explicit NvptxMath(llvm::LLVMContext& context) : context_(context) {}

  bool has(llvm::StringRef name, llvm::FunctionType* type) override { return find(name, type) != nullptr; }
  llvm::Function& get(llvm::StringRef name, llvm::FunctionType* type, llvm::Module& module) override;
  std::string why_missing() const override { return why_missing_; }

  // To be called once the optimiser has had the copies, which it may have specialised or removed.
  void forget_copies() { importer_.reset(); }

 private:
  void load();
  llvm::Function* find(llvm::StringRef name, llvm::FunctionType* type);

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::Module> library_;
  std::unique_ptr<Importer> importer_;
  std::string why_missing_;  // Empty until `load` has run.
};

}  // namespace sheaf::compiler
