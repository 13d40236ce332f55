// Turns structured objects into arrays of words, and paths into them into byte offsets.
//
// A driver lays SPIR-V's structures out by its own rules, and kernels must see the host's.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

bool is_plain_scalar(const llvm::Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         llvm::any_of(std::array{8U, 16U, 32U, 64U}, [&](unsigned bits) { return type->isIntegerTy(bits); });
}

bool is_plain(const llvm::Type* type) {
  return is_plain_scalar(type->isArrayTy() ? type->getArrayElementType() : type);
}

// The widest words that the object's size and alignment allow.
llvm::ArrayType* plain_type(llvm::LLVMContext& context, std::uint64_t bytes, llvm::Align alignment) {
  const std::uint64_t word = std::min<std::uint64_t>(llvm::commonAlignment(alignment, bytes).value(), 8);
  return llvm::ArrayType::get(llvm::IntegerType::get(context, word * 8), std::max<std::uint64_t>(bytes / word, 1));
}

void flatten_variable(llvm::GlobalVariable& variable) {
  if (variable.isDeclaration() || is_plain(variable.getValueType())) return;
  const llvm::DataLayout& layout = variable.getDataLayout();
  const llvm::Align alignment = layout.getPreferredAlign(&variable);
  llvm::ArrayType* type =
      plain_type(variable.getContext(), layout.getTypeAllocSize(variable.getValueType()), alignment);
  variable.setAlignment(alignment);
  if (!variable.isConstant()) return variable.replaceInitializer(llvm::UndefValue::get(type));

  llvm::Type* word = type->getElementType();
  llvm::SmallVector<llvm::Constant*> words;
  for (std::uint64_t i = 0; i < type->getNumElements(); ++i) {
    const llvm::APInt offset(64, i * layout.getTypeAllocSize(word));
    llvm::Constant* value = llvm::ConstantFoldLoadFromConst(variable.getInitializer(), word, offset, layout);
    if (!value) llvm::reportFatalUsageError("cannot read the constant '" + variable.getName() + "'");
    words.push_back(llvm::isa<llvm::UndefValue>(value) ? llvm::Constant::getNullValue(word) : value);
  }
  variable.replaceInitializer(llvm::ConstantArray::get(type, words));
}

// Intel's CPU driver lays the stack out wrongly for a variable that is aligned further.
constexpr llvm::Align largest_native_alignment = llvm::Align::Constant<16>();

void align_by_hand(llvm::AllocaInst& variable) {
  const std::uint64_t alignment = variable.getAlign().value();
  llvm::IRBuilder<> builder(&variable);
  // A whole number of alignments, so that work-items whose copies lie side by side all have the same gap.
  const std::uint64_t bytes =
      llvm::alignTo(*variable.getAllocationSize(variable.getDataLayout()) + alignment, alignment);
  llvm::AllocaInst* room = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes));
  room->setAlignment(largest_native_alignment);
  llvm::Value* gap =
      builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(room, builder.getInt64Ty())), alignment - 1);
  replace(variable, builder.CreatePtrAdd(room, gap));
}

void flatten_instruction(llvm::Instruction& instruction) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  llvm::IRBuilder<> builder(&instruction);
  if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (variable->getAlign() > largest_native_alignment) return align_by_hand(*variable);
    if (is_plain(variable->getAllocatedType()) && !variable->isArrayAllocation()) return;
    variable->setAllocatedType(
        plain_type(builder.getContext(), *variable->getAllocationSize(layout), variable->getAlign()));
    variable->setOperand(0, builder.getInt32(1));
  } else if (auto* path = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    if (path->getNumIndices() == 1 && is_plain_scalar(path->getSourceElementType())) return;
    llvm::Value* offset = llvm::emitGEPOffset(&builder, layout, path);
    replace(*path, builder.CreatePtrAdd(path->getPointerOperand(), offset, "", path->getNoWrapFlags()));
  }
}

}  // namespace

void use_plain_memory(llvm::Module& module) {
  llvm::SmallVector<llvm::Constant*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) variables.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(variables);
  for (llvm::GlobalVariable& variable : module.globals()) flatten_variable(variable);
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructions_in(function)) flatten_instruction(*instruction);
  }
}

}  // namespace sheaf::compiler
