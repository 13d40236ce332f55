// Keeps the masks of AVX2 code in lanes of 32 bits, whose signs count.
//
// AVX2 has no registers for masks. The code generator packs one into lanes of 16 bits when it leaves its block, or
// meets a comparison of another width, and unpacks it for each use.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

constexpr unsigned register_lanes = 8, most_lanes = 32;

bool is_mask(const Value& value) {
  const auto* type = dyn_cast<FixedVectorType>(value.getType());
  return type != nullptr && type->isIntOrIntVectorTy(1) && isPowerOf2_32(type->getNumElements()) &&
         type->getNumElements() >= register_lanes && type->getNumElements() <= most_lanes;
}

// Whether it makes a mask of masks.
bool is_logic(const Instruction& instruction) {
  return is_mask(instruction) && (isa<PHINode, SelectInst, FreezeInst>(instruction) || instruction.isBitwiseLogicOp());
}

Type* wide_type(const Value& mask) { return mask.getType()->getWithNewBitWidth(32); }

// The intrinsics keep the code generator from seeing that these are masks.
Value* pack_comparison(Builder& builder, CmpInst& comparison) {
  const SmallVector<Value*> operands(comparison.operand_values());
  return in_parts(builder, operands, register_lanes, [&](ArrayRef<Value*> parts) {
    const auto half = [&](unsigned start) {
      Instruction* own = comparison.clone();
      for (const auto [operand, part] : zip(own->operands(), parts)) {
        operand = builder.CreateShuffleVector(part, createSequentialMask(start, register_lanes / 2, 0));
      }
      own->mutateType(FixedVectorType::get(builder.getInt1Ty(), register_lanes / 2));
      Value* lanes = builder.CreateSExt(builder.Insert(own), own->getType()->getWithNewBitWidth(64));
      return builder.CreateBitCast(lanes, FixedVectorType::get(builder.getInt32Ty(), register_lanes));
    };
    Value *low = half(0), *high = half(register_lanes / 2);
    Value* packed = builder.CreateIntrinsic(Intrinsic::x86_avx2_packssdw, {low, high});
    return builder.CreateShuffleVector(builder.CreateBitCast(packed, low->getType()), {0, 1, 4, 5, 2, 3, 6, 7});
  });
}

Value* sign_bits(Builder& builder, Value* wide, Type* type) {
  Value* bits = nullptr;
  for (unsigned start = 0; start < type->getIntegerBitWidth(); start += register_lanes) {
    Value* part = builder.CreateShuffleVector(wide, createSequentialMask(start, register_lanes, 0));
    part = builder.CreateBitCast(part, part->getType()->getWithNewType(builder.getFloatTy()));
    part = builder.CreateIntrinsic(Intrinsic::x86_avx_movmsk_ps_256, {part});
    bits = bits == nullptr ? part : builder.CreateOr(bits, builder.CreateShl(part, start));
  }
  return builder.CreateTrunc(bits, type);
}

class WideMasks {
 public:
  void run(Function& function) {
    SmallVector<Instruction*> logic;
    SmallVector<Use*> uses;
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      for (Instruction& mask : *block) {
        if (!is_mask(mask)) continue;
        if (is_logic(mask)) logic.push_back(&mask);
        for (Use& use : mask.uses()) {
          const auto* user = cast<Instruction>(use.getUser());
          if (!is_logic(*user) && (is_logic(mask) || user->getParent() != block)) uses.push_back(&use);
        }
      }
    }
    for (Instruction* operation : logic) {
      Value* result = widen(*operation);
      wide_[operation] = result;
    }
    for (Instruction* operation : logic) {
      auto* phi = dyn_cast<PHINode>(operation);
      if (phi == nullptr) continue;
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        Value* incoming = wide(value);
        cast<PHINode>(wide_.lookup(phi))->addIncoming(incoming, block);
      }
    }
    for (Use* use : uses) redirect(*use);
    for (Instruction* operation : logic) operation->dropAllReferences();
    for (Instruction* operation : logic) operation->eraseFromParent();
  }

 private:
  Value* widen(Instruction& operation) {
    Builder builder(&operation);
    if (isa<PHINode>(operation)) return builder.CreatePHI(wide_type(operation), operation.getNumOperands());
    if (isa<FreezeInst>(operation)) return builder.CreateFreeze(wide(operation.getOperand(0)));
    Value* first = operation.getOperand(0);
    Value* second = wide(operation.getOperand(1));
    if (const auto* binary = dyn_cast<BinaryOperator>(&operation)) {
      return builder.CreateBinOp(binary->getOpcode(), wide(first), second);
    }
    Value* third = wide(operation.getOperand(2));
    if (!is_mask(*first)) return builder.CreateSelect(first, second, third);
    if (match(third, m_Zero())) return builder.CreateAnd(wide(first), builder.CreateFreeze(second));
    if (match(second, m_AllOnes())) return builder.CreateOr(wide(first), builder.CreateFreeze(third));
    return builder.CreateSelect(builder.CreateIsNeg(wide(first)), second, third);
  }

  void redirect(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    Value* lanes = wide(use.get());
    Builder builder(user);
    if (isa<BitCastInst>(user) && user->getType()->isIntegerTy()) {
      user->replaceAllUsesWith(sign_bits(builder, lanes, user->getType()));
      user->eraseFromParent();
    } else {
      use.set(builder.CreateIsNeg(lanes));
    }
  }

  Value* wide(Value* mask) {
    if (Value* known = wide_.lookup(mask)) return known;
    Builder builder(mask->getContext());
    if (auto* instruction = dyn_cast<Instruction>(mask)) builder.SetInsertPoint(instruction->getNextNode());
    auto* comparison = dyn_cast<CmpInst>(mask);
    const bool is_long = comparison != nullptr && comparison->getDataLayout().getTypeSizeInBits(
                                                      comparison->getOperand(0)->getType()->getScalarType()) == 64;
    return wide_[mask] = is_long ? pack_comparison(builder, *comparison) : builder.CreateSExt(mask, wide_type(*mask));
  }

  DenseMap<const Value*, Value*> wide_;
};

}  // namespace

void widen_masks(Function& version) {
  EliminateUnreachableBlocks(version);
  WideMasks().run(version);
}

}  // namespace sheaf::compiler::cpu
