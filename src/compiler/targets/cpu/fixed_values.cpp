// Finds the values of a region that do not depend on the work-item, and computes them in tests that run before it.
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr unsigned max_depth = 8;

bool is_fixed(Value* value, Within within, unsigned depth) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) {
    const bool is_row = is_parameter(value, param::local_id + 1) || is_parameter(value, param::local_id + 2);
    if (is_row) return within == Within::row;
    const auto* argument = dyn_cast<Argument>(value);
    if (argument != nullptr && argument->getArgNo() - param::group_id < 3) return within != Within::launch;
    return !is_parameter(value, param::local_id) && !is_parameter(value, param::slot) &&
           !is_parameter(value, param::block);
  }
  if (auto* load = dyn_cast<LoadInst>(instruction)) {
    APInt offset(64, 0);
    const Value* base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true);
    return is_parameter(base, param::closure) || (is_parameter(base, param::shared_in) && within != Within::launch);
  }
  if (isa<PtrToIntInst>(instruction) && within == Within::launch) return false;
  return depth < max_depth && isa<BinaryOperator, CastInst>(instruction) && !instruction->isIntDivRem() &&
         all_of(instruction->operands(), [&](Value* operand) { return is_fixed(operand, within, depth + 1); });
}

}  // namespace

bool is_fixed(Value* value, Within within) { return is_fixed(value, within, 0); }

Value* compute_again(Builder& builder, Value* value) {
  if (auto* argument = dyn_cast<Argument>(value))
    return builder.GetInsertBlock()->getParent()->getArg(argument->getArgNo());
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return value;
  Instruction* copy = instruction->clone();
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropPoisonGeneratingAnnotations();
  copy->setDebugLoc({});
  for (Use& operand : copy->operands()) operand = compute_again(builder, operand);
  return builder.Insert(copy);
}

Function* write_test(Function& region, StringRef name, function_ref<Value*(Builder&)> result) {
  Builder builder(region.getContext());
  Function* test =
      function_like(region, FunctionType::get(builder.getInt1Ty(), region.getFunctionType()->params(), false), name);
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", test));
  builder.CreateRet(result(builder));
  return test;
}

}  // namespace sheaf::compiler::cpu
