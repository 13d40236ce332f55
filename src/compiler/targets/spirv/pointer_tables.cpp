// Turns a constant that holds addresses, such as a table of strings, into a private variable that is filled on entry.
//
// The back end writes an initialiser with addresses as invalid code.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

// Beyond this each work-item would spend too long on its copy.
constexpr std::uint64_t largest_table_bytes = 4096;

std::uint64_t size_of(const llvm::GlobalVariable& table) {
  return table.getDataLayout().getTypeAllocSize(table.getValueType());
}

// Null if a word of the table is not a constant on its own, as in a packed structure.
llvm::Value* private_copy(llvm::GlobalVariable& table, llvm::Function& function) {
  if (size_of(table) > largest_table_bytes || size_of(table) % 8 != 0) return nullptr;
  llvm::IRBuilder<> builder(&function.front().front());
  llvm::SmallVector<llvm::Constant*> words;
  for (std::uint64_t offset = 0; offset < size_of(table); offset += 8) {
    words.push_back(llvm::ConstantFoldLoadFromConst(table.getInitializer(), builder.getInt64Ty(),
                                                    llvm::APInt(64, offset), table.getDataLayout()));
  }
  if (llvm::is_contained(words, nullptr)) return nullptr;

  llvm::AllocaInst* copy = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), words.size()));
  copy->setAlignment(std::max(llvm::Align(8), table.getAlign().valueOrOne()));
  builder.SetInsertPoint(function.front().getFirstNonPHIOrDbgOrAlloca());
  for (const auto [index, word] : llvm::enumerate(words)) {
    builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt64Ty(), copy, index));
  }
  return copy;
}

}  // namespace

bool is_pointer_table(const llvm::Value* value) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
  return variable && variable->hasInitializer() && variable->getInitializer()->needsRelocation();
}

void expose_pointer_tables(llvm::Module& module) {
  llvm::SmallVector<llvm::Constant*> tables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (is_pointer_table(&variable)) tables.push_back(&variable);
  }
  llvm::convertUsersOfConstantsToInstructions(tables);
}

void copy_pointer_tables(llvm::Module& module) {
  llvm::DenseMap<std::pair<llvm::GlobalVariable*, llvm::Function*>, llvm::Value*> copies;
  // Filling one table in may use another.
  for (bool changed = true; std::exchange(changed, false);) {
    expose_pointer_tables(module);
    for (llvm::GlobalVariable& table : module.globals()) {
      if (!is_pointer_table(&table)) continue;
      for (llvm::User* each : llvm::to_vector(table.users())) {
        auto* user = llvm::dyn_cast<llvm::Instruction>(each);
        if (!user || !user->getFunction()->hasFnAttribute(kernel_attribute)) continue;
        llvm::Value*& copy = copies[{&table, user->getFunction()}];
        if (!copy) copy = private_copy(table, *user->getFunction());
        if (copy) changed |= user->replaceUsesOfWith(&table, copy);
      }
    }
  }
}

}  // namespace sheaf::compiler
