// Finds the pitches that hide the alignment of rows in local memory, and copies the kernel.
#include "compiler/targets/ptx/aligned_rows.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Scalar/InferAlignment.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler {
namespace {

constexpr unsigned shared_space = 3;
constexpr unsigned row_multiple = 4;
constexpr unsigned largest_copied_kernel = 3000;  // In instructions.

using Pitches = llvm::SmallSetVector<llvm::LoadInst*, 4>;

// The pointer of `load` without the constants that are added to it.
llvm::Value* base_of(llvm::LoadInst& load, llvm::APInt& offset) {
  const llvm::DataLayout& layout = load.getDataLayout();
  offset = llvm::APInt(layout.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
  return load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
}

// A row is an address in local memory from which the kernel loads at enough constant offsets to fill a wide load.
llvm::SmallVector<llvm::Value*> rows_of(llvm::Function& kernel) {
  llvm::MapVector<llvm::Value*, unsigned> loads;
  for (llvm::LoadInst* load : instructions_in<llvm::LoadInst>(kernel)) {
    llvm::APInt offset;
    if (load->getPointerAddressSpace() == shared_space) ++loads[base_of(*load, offset)];
  }
  llvm::SmallVector<llvm::Value*> rows;
  for (const auto& [base, count] : loads) {
    if (count >= row_multiple) rows.push_back(base);
  }
  return rows;
}

// Collects the integers of the closure that are factors in `value`.
void find_pitches(llvm::Value* value, bool is_factor, unsigned depth, Pitches& pitches) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
    llvm::APInt offset;
    if (is_factor && base_of(*load, offset) == load->getFunction()->getArg(0)) pitches.insert(load);
  } else if (depth != 0 && llvm::isa<llvm::GetElementPtrInst, llvm::BinaryOperator, llvm::CastInst>(value)) {
    auto* step = llvm::cast<llvm::Instruction>(value);
    const bool passes_factor = step->isCast() || step->getOpcode() == llvm::Instruction::Shl;
    for (llvm::Value* operand : step->operands()) {
      find_pitches(operand, step->getOpcode() == llvm::Instruction::Mul || (is_factor && passes_factor), depth - 1,
                   pitches);
    }
  }
}

llvm::Instruction* round_down(llvm::Instruction& pitch) {
  llvm::Value* mask = llvm::ConstantInt::getSigned(pitch.getType(), -static_cast<int>(row_multiple));
  auto* rounded = llvm::BinaryOperator::CreateAnd(&pitch, mask, "", std::next(pitch.getIterator()));
  pitch.replaceUsesWithIf(rounded, [&](llvm::Use& use) { return use.getUser() != rounded; });
  return rounded;
}

bool aligns(const Pitches& pitches, llvm::Value* row, const llvm::DataLayout& layout) {
  const llvm::Align wide(16);
  if (llvm::getKnownAlignment(row, layout) >= wide) return false;
  const auto trial = llvm::map_to_vector(pitches, [](llvm::LoadInst* pitch) { return round_down(*pitch); });
  const bool is_aligned = llvm::getKnownAlignment(row, layout) >= wide;
  for (llvm::Instruction* rounded : trial) replace(*rounded, rounded->getOperand(0));
  return is_aligned;
}

Pitches pitches_that_matter(llvm::Function& kernel) {
  Pitches all;
  for (llvm::Value* row : rows_of(kernel)) {
    Pitches own;
    find_pitches(row, false, /*depth=*/8, own);
    own.remove_if([](llvm::LoadInst* load) { return !load->getType()->isIntegerTy(); });
    if (aligns(own, row, kernel.getDataLayout())) all.insert_range(own);
  }
  return all;
}

}  // namespace

void version_for_aligned_rows(llvm::Function& kernel, Optimizer& optimizer) {
  llvm::Argument* closure = kernel.getArg(0);
  if (!closure->onlyReadsMemory() || kernel.getInstructionCount() > largest_copied_kernel) return;
  const Pitches pitches = pitches_that_matter(kernel);
  if (pitches.empty()) return;

  llvm::ValueToValueMapTy copies;
  llvm::Function* aligned = llvm::CloneFunction(&kernel, copies);
  aligned->setCallingConv(llvm::CallingConv::C);
  aligned->removeParamAttr(0, llvm::Attribute::ByVal);
  for (llvm::LoadInst* pitch : pitches) round_down(*llvm::cast<llvm::Instruction>(copies[pitch]));
  llvm::FunctionPassManager infer;
  infer.addPass(llvm::InferAlignmentPass());
  optimizer.run(infer, *aligned);

  llvm::IRBuilder<> builder(&kernel.front(), kernel.front().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* low_bits = builder.getInt32(0);
  for (llvm::LoadInst* pitch : pitches) {
    llvm::APInt offset;
    base_of(*pitch, offset);
    llvm::Value* address = builder.CreatePtrAdd(closure, builder.getInt(offset));
    llvm::Value* value = builder.CreateAlignedLoad(pitch->getType(), address, pitch->getAlign());
    low_bits = builder.CreateOr(builder.CreateZExtOrTrunc(value, builder.getInt32Ty()), low_bits);
  }
  llvm::Value* is_aligned = builder.CreateIsNull(builder.CreateAnd(low_bits, row_multiple - 1));
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(is_aligned, builder.GetInsertPoint(), /*Unreachable=*/true);
  builder.SetInsertPoint(end);
  llvm::CallInst* call = builder.CreateCall(aligned, closure);
  builder.CreateRetVoid();
  end->eraseFromParent();

  llvm::InlineFunctionInfo info;
  if (llvm::InlineFunction(*call, info).isSuccess()) aligned->eraseFromParent();
}

}  // namespace sheaf::compiler
