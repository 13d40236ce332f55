// LLVM's headers, and the small tools that all of the CPU's passes use.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::compiler::cpu {

using namespace llvm;
using Builder = IRBuilder<>;

// Runs LLVM's own passes on functions that ours change in between.
class Passes {
 public:
  explicit Passes(FunctionAnalysisManager& analyses) : analyses_(analyses) {}

  // `pipeline` is written as for `opt -passes`.
  void run(Function& function, StringRef pipeline) const;
  // Leaves one return, two-way branches, and natural loops with one latch, whose values leave them through phis.
  void normalize(Function& function) const;
  void erase(Function& function) const;

  // The result lasts until `forget` or any of the above, and the function must not change meanwhile.
  template <class Analysis>
  auto& analysis(Function& function) const {
    return analyses_.getResult<Analysis>(function);
  }
  void forget(Function& function) const { analyses_.clear(function, function.getName()); }

 private:
  FunctionAnalysisManager& analyses_;
};

// The instructions of one class, as a list that stays valid while the function changes.
template <class T = Instruction>
SmallVector<T*> all(Function& function) {
  SmallVector<T*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* match = dyn_cast<T>(&instruction)) found.push_back(match);
  }
  return found;
}

// An empty internal function that is compiled as `model` is: for its processor, sanitizers and floating-point mode.
Function* function_like(Function& model, FunctionType* type, const Twine& name);
// Gives a function that we make up a place in the debug information, beside `model`, and points `builder` there.
void start_function(Builder& builder, Function& function, const Function& model);

// A copy of the entry block of `source`, which must hold only variables, and of what `start` reaches. It shares the
// original's debug information, so it has to be inlined or erased.
Function* copy_from(Function& source, BasicBlock* start);
// Leaves only variables in the entry block, and returns the empty block that it adds after it.
BasicBlock* split_off_variables(Function& function);

// A variable in the entry block of the function being built.
AllocaInst* variable(Builder& builder, Type* type);
BasicBlock* new_block(Builder& builder, const Twine& name = "");

inline Value* offset_by(Builder& builder, Value* base, std::uint64_t offset) {
  return offset == 0 ? base : builder.CreatePtrAdd(base, builder.getInt64(offset));
}
// An integer of which each byte is `byte`.
inline Value* repeat_byte(Builder& builder, Value* byte, Type* type) {
  return builder.CreateMul(builder.CreateZExt(byte, type),
                           builder.getInt(APInt::getSplat(type->getIntegerBitWidth(), APInt(8, 1))));
}

// Emits `condition ? then() : otherwise()`. Both return null if there is no value.
Value* either(Builder& builder, Value* condition, function_ref<Value*()> then, function_ref<Value*()> otherwise,
              bool likely = false);
void if_else(Builder& builder, Value* condition, function_ref<void()> then, function_ref<void()> otherwise);
void only_if(Builder& builder, Value* condition, function_ref<void()> then);
// Emits `i = begin; do body(i); while ((i += step) < end);` as a loop that LLVM is not to unroll or vectorise.
// If `goes_on` is given, the loop also ends where that yields false for the next `i`.
void repeat(Builder& builder, Value* begin, Value* end, unsigned step, function_ref<void(Value*)> body,
            function_ref<Value*(Value*)> goes_on = {});

// Applies `operation` to `length` elements of the vectors at a time, and joins the results.
Value* in_parts(Builder& builder, ArrayRef<Value*> vectors, unsigned length,
                function_ref<Value*(ArrayRef<Value*>)> operation);

inline bool may_hold_pointer(const Type* type) { return type->isPointerTy() || type->isAggregateType(); }

// Where a value is needed. For a phi that is the end of the block that it comes from.
inline Instruction* place_of(const Use& use) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

// Whether the instruction is a call that does not return, such as the failure of an `assert`.
inline bool ends_program(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->doesNotReturn();
}

// Whether `found` holds for an instruction that can run after `from` with none between them for which `stop` does.
bool follows(Instruction* from, function_ref<bool(Instruction&)> found, function_ref<bool(Instruction&)> stop);

// The same for an instruction that can run before `to`.
bool precedes(Instruction* to, function_ref<bool(Instruction&)> found, function_ref<bool(Instruction&)> stop);

Function* internal_copy(Function& original);
void inline_each(ArrayRef<CallInst*> calls);
CallInst* call_runtime(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments);
// The address of a thread-local pointer of the runtime's.
Value* thread_variable(Builder& builder, StringRef name);

// "FILE:LINE" in the user's own code, for a message.
std::string source_line(const Instruction& instruction);

// The address that a load, store or atomic operation accesses, or null.
Value* address_of(Instruction& instruction);

}  // namespace sheaf::compiler::cpu
