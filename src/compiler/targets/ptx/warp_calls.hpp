// What a call means to the lanes of a warp.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/callers.hpp"

namespace sheaf::compiler {

inline llvm::Intrinsic::ID intrinsic_of(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

inline bool is_active_mask(const llvm::Value& value) { return intrinsic_of(value) == llvm::Intrinsic::nvvm_activemask; }

inline bool is_block_barrier(const llvm::Value& value) {
  return intrinsic_of(value) == llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all;
}

// Whether it waits for the lanes of a mask.
inline bool is_warp_collective(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (!call || is_active_mask(value) || is_block_barrier(value)) return false;
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand())) {
    return assembly->getAsmString().contains(".sync");
  }
  return llvm::isa<llvm::IntrinsicInst>(call) && call->isConvergent() && !call->doesNotReturn();
}

// Those of `lanes` for which the condition holds. Lanes with other masks may run the instruction at the same time.
inline llvm::Value* create_vote(llvm::IRBuilder<>& builder, llvm::Value* lanes, llvm::Value* condition) {
  return builder.CreateAnd(builder.CreateIntrinsic(llvm::Intrinsic::nvvm_vote_ballot_sync, {lanes, condition}), lanes);
}

// Whether it may call one of `functions`, and return.
inline bool may_call(const llvm::Value& value, const FunctionSet& functions) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (!call || call->doesNotReturn()) return false;
  return call->isIndirectCall() ? !functions.empty() : functions.contains(call->getCalledFunction());
}

// The functions that, themselves or in what they call, do each thing. Those of other files may do all.
struct CallEffects {
  FunctionSet any;  // All but those of the math library and the driver.
  FunctionSet use_active_mask;
  FunctionSet use_shared_memory;
  FunctionSet use_atomics;
  FunctionSet wait;
};

}  // namespace sheaf::compiler
