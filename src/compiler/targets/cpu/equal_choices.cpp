// Turns a choice between copies of one computation into that computation.
//
// Where a work-item's branch computes a value that is needed after it too, such as the address of a local array, LLVM
// computes it in the other branch as well and chooses between the two. That would seem to differ between work-items.
#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

bool are_copies(Value* one, Value* other, unsigned depth = 0) {
  if (one == other) return true;
  auto *left = dyn_cast<Instruction>(one), *right = dyn_cast<Instruction>(other);
  if (left == nullptr || right == nullptr || depth > MaxAnalysisRecursionDepth || !left->isSameOperationAs(right))
    return false;
  const bool is_pure = isa<BinaryOperator, CastInst, GetElementPtrInst>(left) ||
                       (is_invariant_load(*left) && is_invariant_load(*right)) ||
                       PatternMatch::match(left, PatternMatch::m_Intrinsic<Intrinsic::threadlocal_address>());
  return is_pure && all_of(zip(left->operands(), right->operands()), [&](const auto& pair) {
           return are_copies(std::get<0>(pair), std::get<1>(pair), depth + 1);
         });
}

// It promises only what all the copies do.
Value* compute_once(Builder& builder, ArrayRef<Value*> copies) {
  if (all_equal(copies)) return copies[0];
  Instruction* result = cast<Instruction>(copies[0])->clone();
  for (Value* copy : copies) {
    result->andIRFlags(copy);
    combineMetadataForCSE(result, cast<Instruction>(copy), true);
  }
  for (Use& operand : result->operands()) {
    const auto of_copy = [&](Value* copy) { return cast<User>(copy)->getOperand(operand.getOperandNo()); };
    operand = compute_once(builder, map_to_vector(copies, of_copy));
  }
  return builder.Insert(result);
}

}  // namespace

void merge_equal_choices(Function& item) {
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item)) {
    Builder builder(block, block->getFirstInsertionPt());
    for (PHINode* choice : to_vector(make_pointer_range(block->phis()))) {
      PHINode& phi = *choice;
      const SmallVector<Value*> choices(phi.incoming_values());
      if (choices.size() < 2) continue;
      if (!all_of(choices, [&](Value* each) { return are_copies(choices[0], each); })) continue;
      phi.replaceAllUsesWith(compute_once(builder, choices));
      phi.eraseFromParent();
    }
  }
}

}  // namespace sheaf::compiler::cpu
