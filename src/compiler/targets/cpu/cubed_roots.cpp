// Turns a product of three reciprocal roots, as in a law of inverse squares, into the quotient that has a quick form.
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

bool is_loose_product(const Value* value, const BasicBlock* block) {
  const auto* product = dyn_cast<Instruction>(value);
  return product != nullptr && product->getOpcode() == Instruction::FMul && product->hasAllowReassoc() &&
         product->getParent() == block;
}

void list_factors(Instruction& product, SmallVectorImpl<Value*>& factors) {
  for (Value* operand : product.operands()) {
    if (operand->hasOneUse() && is_loose_product(operand, product.getParent())) {
      list_factors(*cast<Instruction>(operand), factors);
    } else {
      factors.push_back(operand);
    }
  }
}

void merge(Instruction& inverse, Value* square) {
  if (!is_loose_product(inverse.user_back(), inverse.getParent())) return;
  Instruction* product = inverse.user_back();
  while (product->hasOneUse() && is_loose_product(product->user_back(), inverse.getParent())) {
    product = product->user_back();
  }
  SmallVector<Value*> factors;
  list_factors(*product, factors);
  if (count(factors, &inverse) != 3) return;
  erase(factors, &inverse);
  Builder builder(product);
  builder.setFastMathFlags(product->getFastMathFlags() & inverse.getFastMathFlags());
  Value* rest = factors.empty() ? inverse.getOperand(0) : factors.pop_back_val();
  for (Value* factor : factors) rest = builder.CreateFMul(rest, factor);
  product->replaceAllUsesWith(builder.CreateFDiv(rest, builder.CreateFMul(square, inverse.getOperand(1))));
  RecursivelyDeleteTriviallyDeadInstructions(product);
}

}  // namespace

void merge_cubed_roots(Function& lanes) {
  for (const WeakVH& each : map_to_vector(all<BinaryOperator>(lanes), [](Value* value) { return WeakVH(value); })) {
    auto* inverse = cast_or_null<Instruction>(each);
    Value* square = nullptr;
    if (inverse != nullptr && match(inverse, m_FDiv(m_FPOne(), m_Sqrt(m_Value(square)))) && inverse->hasNUses(3) &&
        inverse->hasApproxFunc() && inverse->hasAllowReciprocal()) {
      merge(*inverse, square);
    }
  }
}

}  // namespace sheaf::compiler::cpu
