// Turns the conditions around a region's effects into a test that ends its loop early.
//
// In a step of a tree reduction, or where a leader acts for the group, all that a region does lies under a condition
// such as `id < n` or `id == 0`. Once that is false it stays so for the rest of the row.
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

constexpr unsigned max_depth = 8;

bool is_parameter(const Value* value, unsigned index) {
  const auto* argument = dyn_cast<Argument>(value);
  return argument != nullptr && argument->getArgNo() == index;
}

// Whether the value is the same all along a row, and can be computed outside the region.
bool is_fixed(Value* value, unsigned depth = 0) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) {
    return !is_parameter(value, param::local_id) && !is_parameter(value, param::slot) &&
           !is_parameter(value, param::block);
  }
  if (auto* load = dyn_cast<LoadInst>(instruction)) {
    APInt offset(64, 0);
    const Value* base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true);
    return is_parameter(base, param::shared_in) || is_parameter(base, param::closure);
  }
  return depth < max_depth && isa<BinaryOperator, CastInst>(instruction) && !instruction->isIntDivRem() &&
         all_of(instruction->operands(), [&](Value* operand) { return is_fixed(operand, depth + 1); });
}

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
    case Instruction::Shl: return is_fixed(right) && rises_from_zero(left);
    case Instruction::Mul: return match(right, m_StrictlyPositive()) && rises_from_zero(left);
    case Instruction::Add:
      return (is_fixed(right) && rises_from_zero(left)) || (is_fixed(left) && rises_from_zero(right));
    default: return false;
  }
}

// Whether the value, once it is not zero, stays so.
bool leaves_zero(Value* value) {
  Value *left = nullptr, *right = nullptr;
  if (!match(value, m_Or(m_Value(left), m_Value(right)))) return rises(value, false);
  return (is_fixed(right) && leaves_zero(left)) || (is_fixed(left) && leaves_zero(right));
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
  if (is_fixed(limit.left)) limit = {CmpInst::getSwappedPredicate(limit.predicate), limit.right, limit.left};
  const bool below = ICmpInst::isLT(limit.predicate) || ICmpInst::isLE(limit.predicate);
  const bool falls =
      below ? is_fixed(limit.right) && rises(limit.left, CmpInst::isSigned(limit.predicate))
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

// Every work-item stores the same there, and the first ones always run.
bool is_shared_store(Instruction& instruction) {
  auto* store = dyn_cast<StoreInst>(&instruction);
  return store != nullptr && is_parameter(getUnderlyingObject(store->getPointerOperand()), param::shared_out);
}

Value* compute(Builder& builder, Value* value) {
  if (auto* argument = dyn_cast<Argument>(value))
    return builder.GetInsertBlock()->getParent()->getArg(argument->getArgNo());
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return value;
  Instruction* copy = instruction->clone();
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropPoisonGeneratingAnnotations();
  copy->setDebugLoc({});
  for (Use& operand : copy->operands()) operand = compute(builder, operand);
  return builder.Insert(copy);
}

}  // namespace

Function* find_idle_items(Function& region) {
  const DominatorTree dominators(region);
  SmallVector<Limit> limits;
  for (BasicBlock& block : region) {
    if (none_of(block, [](Instruction& step) { return step.mayHaveSideEffects() && !is_shared_store(step); })) continue;
    const std::optional<Limit> limit = limit_of(&block, dominators);
    if (!limit) return nullptr;
    if (!is_contained(limits, *limit)) limits.push_back(*limit);
  }
  Builder builder(region.getContext());
  Function* test =
      function_like(region, FunctionType::get(builder.getInt1Ty(), region.getFunctionType()->params(), false), "busy");
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", test));
  Value* busy = builder.getFalse();
  for (const Limit& limit : limits) {
    Value* left = compute(builder, limit.left);
    busy = builder.CreateOr(
        builder.CreateFreeze(builder.CreateICmp(limit.predicate, left, compute(builder, limit.right))), busy);
  }
  builder.CreateRet(busy);
  return test;
}

}  // namespace sheaf::compiler::cpu
