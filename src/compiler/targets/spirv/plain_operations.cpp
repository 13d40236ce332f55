// Turns operations that SPIR-V lacks into ones that it has, and removes hints.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

namespace intrinsic = llvm::Intrinsic;

// SPIR-V has a test for only some of the classes.
llvm::Value* test_class(llvm::IRBuilder<>& builder, llvm::Value* real, llvm::FPClassTest classes) {
  const llvm::fltSemantics& format = real->getType()->getFltSemantics();
  llvm::Value* bits = builder.CreateBitCast(real, builder.getIntNTy(llvm::APFloat::getSizeInBits(format)));
  llvm::Value* result = builder.getFalse();
  // Within one sign, the classes are runs of bit patterns in this order.
  const llvm::APInt starts[] = {llvm::APFloat::getZero(format).bitcastToAPInt(),
                                llvm::APFloat::getSmallest(format).bitcastToAPInt(),
                                llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt(),
                                llvm::APFloat::getInf(format).bitcastToAPInt(),
                                llvm::APFloat::getInf(format).bitcastToAPInt() + 1,
                                llvm::APFloat::getQNaN(format).bitcastToAPInt(),
                                llvm::APFloat::getZero(format, /*Negative=*/true).bitcastToAPInt()};
  const llvm::FPClassTest runs[] = {llvm::fcPosZero, llvm::fcPosSubnormal, llvm::fcPosNormal,
                                    llvm::fcPosInf,  llvm::fcSNan,         llvm::fcQNan};
  for (const bool is_negative : {false, true}) {
    for (const auto [i, run] : llvm::enumerate(runs)) {
      if (!(classes & (is_negative ? llvm::fneg(run) : run))) continue;
      llvm::Value* offset = builder.CreateSub(bits, builder.getInt(is_negative ? starts[i] | starts[6] : starts[i]));
      result = builder.CreateOr(builder.CreateICmpULT(offset, builder.getInt(starts[i + 1] - starts[i])), result);
    }
  }
  return result;
}

llvm::Value* shift_pair(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call) {
  llvm::Value* top = llvm::ConstantInt::get(call.getType(), call.getType()->getIntegerBitWidth() - 1);
  llvm::Value* count = builder.CreateAnd(call.getArgOperand(2), top);
  llvm::Value* rest = builder.CreateSub(top, count);
  llvm::Value* high = call.getArgOperand(0);
  llvm::Value* low = call.getArgOperand(1);
  return call.getIntrinsicID() == intrinsic::fshl
             ? builder.CreateOr(builder.CreateShl(high, count), builder.CreateLShr(builder.CreateLShr(low, 1), rest))
             : builder.CreateOr(builder.CreateShl(builder.CreateShl(high, 1), rest), builder.CreateLShr(low, count));
}

llvm::Value* with_overflow(llvm::IRBuilder<>& builder, llvm::WithOverflowInst& call) {
  llvm::Value* x = call.getLHS();
  llvm::Value* y = call.getRHS();
  llvm::Value* result = builder.CreateBinOp(call.getBinaryOp(), x, y);
  llvm::Value* overflows = nullptr;
  if (call.getBinaryOp() == llvm::Instruction::Mul) {
    const unsigned bits = x->getType()->getIntegerBitWidth();
    const bool is_signed = call.isSigned();
    const auto word = [&](llvm::Value* v) { return builder.CreateIntCast(v, builder.getInt64Ty(), is_signed); };
    if (bits <= 32) {
      overflows = builder.CreateICmpNE(builder.CreateMul(word(x), word(y)), word(result));
    } else {
      const llvm::FunctionCallee high = call.getModule()->getOrInsertFunction(is_signed ? "_Z6mul_hill" : "_Z6mul_himm",
                                                                              x->getType(), x->getType(), x->getType());
      overflows = builder.CreateICmpNE(builder.CreateCall(high, {x, y}),
                                       is_signed ? builder.CreateAShr(result, 63) : builder.getInt64(0));
    }
  } else {
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    if (call.isSigned()) {
      llvm::Value* fell = adds ? builder.CreateICmpSLT(result, x) : builder.CreateICmpSGT(result, x);
      overflows = builder.CreateXor(fell, builder.CreateIsNeg(y));
    } else {
      overflows = adds ? builder.CreateICmpULT(result, x) : builder.CreateICmpULT(x, y);
    }
  }
  llvm::Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), result, 0);
  return builder.CreateInsertValue(pair, overflows, 1);
}

// Null if the back end can have the call as it is.
llvm::Value* spelt_out(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  if (call.getType()->isVectorTy()) return nullptr;
  if (auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) return with_overflow(builder, *checked);
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
    return builder.CreateSelect(builder.CreateICmp(extreme->getPredicate(), argument(0), argument(1)), argument(0),
                                argument(1));
  }
  if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) {
    const auto holds = [&](llvm::CmpInst::Predicate predicate) {
      return builder.CreateZExt(builder.CreateICmp(predicate, argument(0), argument(1)), call.getType());
    };
    return builder.CreateSub(holds(order->getGTPredicate()), holds(order->getLTPredicate()));
  }
  switch (call.getIntrinsicID()) {
    case intrinsic::abs:
      return builder.CreateSelect(builder.CreateIsNeg(argument(0)), builder.CreateNeg(argument(0)), argument(0));
    case intrinsic::fshl:
    case intrinsic::fshr: return is_odd_integer(call.getType()) ? nullptr : shift_pair(builder, call);
    case intrinsic::is_fpclass:
      return test_class(builder, argument(0),
                        static_cast<llvm::FPClassTest>(llvm::cast<llvm::ConstantInt>(argument(1))->getZExtValue()));
    case intrinsic::minimumnum: return builder.CreateMinNum(argument(0), argument(1));
    case intrinsic::maximumnum: return builder.CreateMaxNum(argument(0), argument(1));
    case intrinsic::ptrmask:
      return builder.CreateIntToPtr(
          builder.CreateAnd(builder.CreatePtrToInt(argument(0), builder.getInt64Ty()), argument(1)), call.getType());
    case intrinsic::arithmetic_fence: return argument(0);
    default: return nullptr;
  }
}

bool is_native(const llvm::AtomicRMWInst& atomic) {
  const llvm::AtomicRMWInst::BinOp operation = atomic.getOperation();
  return operation <= llvm::AtomicRMWInst::FAdd && operation != llvm::AtomicRMWInst::Nand &&
         (atomic.getType()->isIntegerTy() || operation == llvm::AtomicRMWInst::FAdd);
}

void loop_on_compare_exchange(llvm::AtomicRMWInst& atomic) {
  llvm::BasicBlock* before = atomic.getParent();
  llvm::BasicBlock* loop = before->splitBasicBlock(&atomic);
  llvm::BasicBlock* after = loop->splitBasicBlock(&atomic);
  loop->getTerminator()->eraseFromParent();

  llvm::IRBuilder<> builder(before->getTerminator());
  llvm::Type* word = builder.getIntNTy(atomic.getDataLayout().getTypeSizeInBits(atomic.getType()));
  llvm::LoadInst* first = builder.CreateAlignedLoad(word, atomic.getPointerOperand(), atomic.getAlign());
  first->setAtomic(llvm::AtomicOrdering::Monotonic, atomic.getSyncScopeID());

  builder.SetInsertPoint(loop);
  llvm::PHINode* seen = builder.CreatePHI(word, 2);
  llvm::Value* old = builder.CreateBitOrPointerCast(seen, atomic.getType());
  llvm::Value* wanted = llvm::buildAtomicRMWValue(atomic.getOperation(), builder, old, atomic.getValOperand());
  llvm::Value* outcome = builder.CreateAtomicCmpXchg(
      atomic.getPointerOperand(), seen, builder.CreateBitOrPointerCast(wanted, word), atomic.getAlign(),
      atomic.getOrdering(), llvm::AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  seen->addIncoming(first, before);
  seen->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, loop);
  replace(atomic, old);
}

}  // namespace

void use_plain_operations(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_in(function)) {
    if (auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(instruction); atomic && !is_native(*atomic)) {
      loop_on_compare_exchange(*atomic);
    } else if (llvm::isa<llvm::FreezeInst>(instruction)) {
      replace(*instruction, instruction->getOperand(0));
    } else if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(instruction)) {
      llvm::expandMemSetAsLoop(fill);
      fill->eraseFromParent();
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction)) {
      if (call->isAssumeLikeIntrinsic()) {
        replace(*call, llvm::PoisonValue::get(call->getType()));
      } else if (llvm::Value* value = spelt_out(*call)) {
        replace(*call, value);
      }
    }
  }
}

}  // namespace sheaf::compiler
