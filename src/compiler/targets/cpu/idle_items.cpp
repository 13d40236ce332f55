// Turns the conditions around a region's effects into a test that ends its loop early.
//
// In a step of a tree reduction, or where a leader acts for the group, all that a region does lies under a condition
// such as `id < n` or `id == 0`. Once that is false it stays so for the rest of the row.
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

bool is_same_in_row(Value* value) { return is_fixed(value, Within::row); }

// Whether the value never falls along a row, read as a signed number or as an unsigned one.
bool rises(Value* value, bool is_signed) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return is_parameter(value, param::local_id);
  if (isa<ZExtInst>(instruction)) return rises(instruction->getOperand(0), false);
  if (!isa<OverflowingBinaryOperator>(instruction) ||
      !(is_signed ? instruction->hasNoSignedWrap() : instruction->hasNoUnsignedWrap())) {
    return false;
  }
  Value *left = instruction->getOperand(0), *right = instruction->getOperand(instruction->getNumOperands() - 1);
  // A promise of no overflow holds only for the work-items that get here, and earlier ones may be far below zero.
  const auto rises_from_zero = [&](Value* operand) {
    return rises(operand, is_signed) && (!is_signed || isKnownNonNegative(operand, instruction->getDataLayout()));
  };
  switch (instruction->getOpcode()) {
    case Instruction::Trunc: return rises_from_zero(left);
    case Instruction::Shl: return is_same_in_row(right) && rises_from_zero(left);
    case Instruction::Mul: return match(right, m_StrictlyPositive()) && rises_from_zero(left);
    case Instruction::Add:
      return (is_same_in_row(right) && rises_from_zero(left)) || (is_same_in_row(left) && rises_from_zero(right));
    default: return false;
  }
}

// Whether the value, once it is not zero, stays so.
bool leaves_zero(Value* value) {
  Value *left = nullptr, *right = nullptr;
  if (!match(value, m_Or(m_Value(left), m_Value(right)))) return rises(value, false);
  return (is_same_in_row(right) && leaves_zero(left)) || (is_same_in_row(left) && leaves_zero(right));
}

struct Limit {
  CmpInst::Predicate predicate;
  Value *left, *right;

  bool operator==(const Limit&) const = default;
};

// A comparison that holds if `condition` has the value `outcome`, and that stays false once it is.
std::optional<Limit> limit_in(Value* condition, bool outcome) {
  Value *left = nullptr, *right = nullptr;
  if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    const std::optional<Limit> first = limit_in(left, outcome);
    return first ? first : limit_in(right, outcome);
  }
  auto* comparison = dyn_cast<ICmpInst>(condition);
  if (comparison == nullptr) return {};
  Limit limit{outcome ? comparison->getPredicate() : comparison->getInversePredicate(), comparison->getOperand(0),
              comparison->getOperand(1)};
  if (is_same_in_row(limit.left)) limit = {CmpInst::getSwappedPredicate(limit.predicate), limit.right, limit.left};
  const bool below = ICmpInst::isLT(limit.predicate) || ICmpInst::isLE(limit.predicate);
  const bool falls =
      below ? is_same_in_row(limit.right) && rises(limit.left, CmpInst::isSigned(limit.predicate))
            : limit.predicate == CmpInst::ICMP_EQ && match(limit.right, m_Zero()) && leaves_zero(limit.left);
  return falls ? std::optional(limit) : std::nullopt;
}

// The innermost limit that a work-item has to be within to reach `block`.
std::optional<Limit> limit_of(BasicBlock* block, const DominatorTree& dominators) {
  for (const DomTreeNode* node = dominators.getNode(block); node != nullptr; node = node->getIDom()) {
    BasicBlock* before = node->getBlock()->getSinglePredecessor();
    auto* branch = before != nullptr ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    if (branch == nullptr || !branch->isConditional()) continue;
    if (auto limit = limit_in(branch->getCondition(), branch->getSuccessor(0) == node->getBlock())) return limit;
  }
  return {};
}

}  // namespace

// Every work-item stores the same in `param::shared_out`, and the loop goes on until one has.
bool has_own_effect(Instruction& instruction) {
  if (instruction.isLifetimeStartOrEnd()) return false;
  auto* store = dyn_cast<StoreInst>(&instruction);
  if (store == nullptr) return instruction.mayHaveSideEffects();
  return !is_parameter(getUnderlyingObject(store->getPointerOperand()), param::shared_out);
}

void find_idle_items(Region& region) {
  const DominatorTree dominators(*region.function);
  SmallVector<Limit> limits;
  for (BasicBlock& block : *region.function) {
    if (none_of(block, has_own_effect)) continue;
    const std::optional<Limit> limit = limit_of(&block, dominators);
    if (!limit) return;
    if (!is_contained(limits, *limit)) limits.push_back(*limit);
  }
  region.has_one_worker = all_of(limits, [](const Limit& limit) { return limit.predicate == CmpInst::ICMP_EQ; });
  region.is_busy = write_test(*region.function, "busy", [&](Builder& builder) {
    Value* busy = builder.getFalse();
    for (const Limit& limit : limits) {
      Value* left = compute_again(builder, limit.left);
      Value* right = compute_again(builder, limit.right);
      busy = builder.CreateOr(builder.CreateFreeze(builder.CreateICmp(limit.predicate, left, right)), busy);
    }
    return busy;
  });
}

}  // namespace sheaf::compiler::cpu
