// Turns integers of such widths as 24 and 48, which small structures and bit-fields give, into ones of 64 bits.
//
// A widened value has zeros above its own width. What this cannot widen stays, and is refused later.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

class Widener {
 public:
  explicit Widener(llvm::LLVMContext& context) : builder_(context) {}

  void run(llvm::Function& function) {
    llvm::SmallVector<std::pair<llvm::PHINode*, llvm::PHINode*>> phis;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        builder_.SetInsertPoint(&instruction);
        if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction); phi && is_odd_integer(phi->getType())) {
          phis.emplace_back(phi, builder_.CreatePHI(word(), phi->getNumIncomingValues()));
          wide_[phi] = phis.back().second;
        } else if (is_odd_integer(instruction.getType())) {
          if (llvm::Value* value = widened(instruction)) wide_[&instruction] = value;
        } else if (llvm::any_of(instruction.operands(), [](llvm::Value* v) { return is_odd_integer(v->getType()); })) {
          rewrite_consumer(instruction);
        }
      }
    }
    for (const auto& [narrow, wide] : phis) {
      for (llvm::BasicBlock* from : narrow->blocks()) {
        builder_.SetInsertPoint(from->getTerminator());
        wide->addIncoming(zero_extended(narrow->getIncomingValueForBlock(from)), from);
      }
    }
  }

 private:
  llvm::Type* word() { return builder_.getInt64Ty(); }
  static unsigned bits_of(const llvm::Value* value) { return value->getType()->getIntegerBitWidth(); }

  llvm::Value* zero_extended(llvm::Value* value) {
    llvm::Value* known = wide_.lookup(value);
    return known ? known : builder_.CreateZExt(value, word());
  }
  llvm::Value* sign_extended(llvm::Value* value) {
    const unsigned spare = 64 - bits_of(value);
    return builder_.CreateAShr(builder_.CreateShl(zero_extended(value), spare), spare);
  }
  llvm::Value* extended(llvm::Value* value, bool is_signed) {
    return is_signed ? sign_extended(value) : zero_extended(value);
  }
  llvm::Value* cut(llvm::Value* value, unsigned bits) {
    return builder_.CreateAnd(value, llvm::maskTrailingOnes<std::uint64_t>(bits));
  }
  llvm::Value* byte_at(llvm::Value* address, unsigned bit) {
    return builder_.CreatePtrAdd(address, builder_.getInt64(bit / 8));
  }

  llvm::Value* widened(llvm::Instruction& instruction) {
    using llvm::Instruction;
    const unsigned bits = bits_of(&instruction);
    const unsigned opcode = instruction.getOpcode();
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
      const bool is_signed = llvm::is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, opcode);
      llvm::Value* right = extended(operand(1), is_signed && opcode != Instruction::AShr);
      return cut(builder_.CreateBinOp(binary->getOpcode(), extended(operand(0), is_signed), right), bits);
    }
    switch (opcode) {
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::Trunc:
        return bits_of(operand(0)) > 64 ? nullptr : cut(extended(operand(0), opcode == Instruction::SExt), bits);
      case Instruction::Freeze: return zero_extended(operand(0));
      case Instruction::Select:
        return builder_.CreateSelect(operand(0), zero_extended(operand(1)), zero_extended(operand(2)));
      case Instruction::Load: {
        llvm::Value* value = builder_.getInt64(0);
        for (unsigned bit = 0; bit < bits; bit += 8) {
          llvm::Value* byte = builder_.CreateLoad(builder_.getInt8Ty(), byte_at(operand(0), bit));
          value = builder_.CreateOr(value, builder_.CreateShl(builder_.CreateZExt(byte, word()), bit));
        }
        return cut(value, bits);
      }
      default: return nullptr;
    }
  }

  void rewrite_consumer(llvm::Instruction& instruction) {
    llvm::Value* first = instruction.getOperand(0);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      for (unsigned bit = 0; bit < bits_of(first); bit += 8) {
        llvm::Value* byte = builder_.CreateTrunc(builder_.CreateLShr(zero_extended(first), bit), builder_.getInt8Ty());
        builder_.CreateStore(byte, byte_at(store->getPointerOperand(), bit));
      }
      store->eraseFromParent();
    } else if (auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
      llvm::Value* right = extended(compare->getOperand(1), compare->isSigned());
      replace(*compare, builder_.CreateICmp(compare->getPredicate(), extended(first, compare->isSigned()), right));
    } else if (llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(instruction)) {
      const bool is_signed = llvm::isa<llvm::SExtInst>(instruction);
      replace(instruction, builder_.CreateIntCast(extended(first, is_signed), instruction.getType(), is_signed));
    } else if (llvm::isa<llvm::UIToFPInst, llvm::SIToFPInst>(instruction)) {
      instruction.setOperand(0, extended(first, llvm::isa<llvm::SIToFPInst>(instruction)));
    } else if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      choice->setCondition(zero_extended(first));
      for (const auto& each : choice->cases()) each.setValue(builder_.getInt64(each.getCaseValue()->getZExtValue()));
    }
  }

  llvm::IRBuilder<> builder_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> wide_;
};

}  // namespace

bool is_odd_integer(const llvm::Type* type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() < 64 &&
         !llvm::is_contained({1U, 8U, 16U, 32U}, type->getIntegerBitWidth());
}

// The narrow instructions are left for dead code elimination.
void widen_odd_integers(llvm::Function& function) {
  if (!function.isDeclaration()) Widener(function.getContext()).run(function);
}

}  // namespace sheaf::compiler
