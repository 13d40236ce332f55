#include "compiler/targets/cpu/row_body.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Below this size a region is also inlined for whole vectors, which need no masks.
constexpr unsigned max_duplicated_instructions = 400;

Value* mask_of_first(Builder& builder, Value* count, unsigned width) {
  count = builder.CreateBinaryIntrinsic(Intrinsic::umin, count, ConstantInt::get(count->getType(), width));
  Value* lanes = builder.CreateStepVector(FixedVectorType::get(builder.getInt32Ty(), width));
  return builder.CreateICmpULT(lanes,
                               builder.CreateVectorSplat(width, builder.CreateTrunc(count, builder.getInt32Ty())));
}

}  // namespace

RowBody::RowBody(const Kernel& kernel, const Region& region, const Target* target, bool packed, bool has_one_call,
                 const Passes& passes)
    : form_(region.function) {
  if (target == nullptr || region.lanes == nullptr) return;
  width_ = target->lanes(kernel, region);
  const auto widen = [&](Function& scalar) {
    Function* vector = vectorize(kernel, scalar, {target->level, target->assumed, packed}, width_);
    verify_after("cpu-vectorize", *vector);
    passes.run(*vector, "mem2reg,instsimplify,adce,simplifycfg");
    if (&scalar != region.lanes) passes.erase(scalar);
    return vector;
  };
  form_ = widen(packed ? *pack_lanes(kernel, *region.lanes) : *region.lanes);
  if (!packed && kernel.has_sub_group_vectors()) return;
  masks_ = packed || form_->getInstructionCount() > max_duplicated_instructions ? Masks::always : Masks::at_the_end;
  if (masks_ == Masks::always || has_one_call) return;
  if (Function* scalar = assume_guards(kernel, *region.lanes, passes)) unguarded_ = widen(*scalar);
}

SmallVector<Function*, 2> RowBody::vector_forms() const {
  if (width_ == 1) return {};
  if (unguarded_ == nullptr) return {form_};
  return {form_, unguarded_};
}

void RowBody::for_each_piece(Builder& builder, Value* length, Value* shared_out, Visit visit,
                             function_ref<Value*(Value*)> goes_on) const {
  Value* zero = Constant::getNullValue(length->getType());
  Value* all_lanes = width_ == 1 ? nullptr : builder.getAllOnesMask(ElementCount::getFixed(width_));
  const auto visit_whole = [&](Value* x) { visit(form_, x, all_lanes); };
  const auto visit_masked = [&](Value* x) {
    visit(form_, x, mask_of_first(builder, builder.CreateSub(length, x), width_));
  };
  if (masks_ == Masks::never) return repeat(builder, zero, length, width_, visit_whole, goes_on);
  if (masks_ == Masks::always) return repeat(builder, zero, length, width_, visit_masked, goes_on);

  Value* whole = builder.CreateSub(length, builder.CreateAnd(length, width_ - 1));
  if (unguarded_ == nullptr) {
    only_if(builder, builder.CreateIsNotNull(whole),
            [&] { repeat(builder, zero, whole, width_, visit_whole, goes_on); });
    only_if(builder, builder.CreateICmpNE(whole, length), [&] { visit_masked(whole); });
    return;
  }
  const auto visit_either = [&](Value* x) {
    Value* needs_masks = offset_by(builder, shared_out, shared::needs_masks);
    builder.CreateStore(builder.CreateZExt(builder.CreateICmpEQ(x, whole), builder.getInt32Ty()), needs_masks);
    only_if(builder, builder.CreateICmpNE(x, whole), [&] { visit(unguarded_, x, all_lanes); });
    only_if(builder, builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), needs_masks)),
            [&] { visit_masked(x); });
  };
  repeat(builder, zero, length, width_, visit_either, goes_on);
}

}  // namespace sheaf::compiler::cpu
