// Turns a work-item's accesses of neighbouring elements, such as the fields of a structure, into one access of a short
// vector. The lanes' short vectors then make one long run of memory, or at least one access a lane.
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {
namespace {

void split_access(Instruction& access, FixedVectorType& type) {
  Builder builder(&access);
  const std::uint64_t size = access.getDataLayout().getTypeStoreSize(type.getElementType());
  const Align align = commonAlignment(getLoadStoreAlignment(&access), size);
  Value* loaded = PoisonValue::get(&type);
  for (unsigned i = 0; i < type.getNumElements(); ++i) {
    Value* address = offset_by(builder, getLoadStorePointerOperand(&access), i * size);
    Instruction* part = nullptr;
    if (isa<LoadInst>(access)) {
      part = builder.CreateAlignedLoad(type.getElementType(), address, align);
      loaded = builder.CreateInsertElement(loaded, part, i);
    } else {
      part = builder.CreateAlignedStore(builder.CreateExtractElement(access.getOperand(0), i), address, align);
    }
    part->copyMetadata(access, {LLVMContext::MD_tbaa, LLVMContext::MD_invariant_load});
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

// The vector whose elements `value` is put together from, each in its own place. Null if there is none.
Value* source_of(Value* value) {
  using namespace PatternMatch;
  Value* source = nullptr;
  for (unsigned i = 0; i < cast<FixedVectorType>(value->getType())->getNumElements(); ++i) {
    Value *element = findScalarElement(value, i), *from = nullptr;
    if (element == nullptr || !match(element, m_ExtractElt(m_Value(from), m_SpecificInt(i)))) return nullptr;
    if (from->getType() != value->getType() || (source != nullptr && from != source)) return nullptr;
    source = from;
  }
  return source;
}

// Has a copy of a structure store the very value that it loads.
void join_copy(StoreInst& store) {
  Value* pieces = store.getValueOperand();
  Value* source = source_of(pieces);
  if (source == nullptr) return;
  store.setOperand(0, source);
  RecursivelyDeleteTriviallyDeadInstructions(pieces);
}

// LLVM merges pointers as integers, which hides the arrays that addresses are in.
void restore_pointers(Function& lanes) {
  for (IntToPtrInst* pointer : all<IntToPtrInst>(lanes)) {
    auto* number = dyn_cast<LoadInst>(pointer->getOperand(0));
    if (number == nullptr || !number->hasOneUse() || !number->getType()->isIntegerTy(64) ||
        !is_fixed(number, Within::launch)) {
      continue;
    }
    number->mutateType(pointer->getType());
    pointer->replaceAllUsesWith(number);
    pointer->eraseFromParent();
  }
}

}  // namespace

void merge_accesses(const Kernel& kernel, Function& lanes, const Passes& passes) {
  // For a processor with masked accesses LLVM would also merge across gaps, into calls that no shape can be found for.
  const AttributeList attributes = lanes.getAttributes();
  lanes.addFnAttr("target-cpu", "x86-64");
  lanes.addFnAttr("target-features", "");
  passes.run(lanes, "load-store-vectorizer");
  lanes.setAttributes(attributes);
  SmallVector<Instruction*> merged;
  for (Instruction& instruction : instructions(lanes)) {
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() || instruction.isAtomic()) continue;
    Type* type = getLoadStoreType(&instruction);
    if (type->isVectorTy() && lanes.getDataLayout().typeSizeEqualsStoreSize(type->getScalarType()))
      merged.push_back(&instruction);
  }
  if (merged.empty()) return;
  // Where the lanes' elements overlap, as in a stencil, each element is a run by itself.
  const Shapes shapes = Shapes::in_vector(lanes, kernel, kernel.frame.block_items);
  erase_if(merged, [&](Instruction* access) {
    const Shape address = shapes.of(getLoadStorePointerOperand(access));
    const std::uint64_t size = lanes.getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    return !address.is_linear() || static_cast<std::uint64_t>(std::abs(address.stride)) >= size;
  });
  for (Instruction* access : merged) split_access(*access, *cast<FixedVectorType>(getLoadStoreType(access)));
  for (StoreInst* store : all<StoreInst>(lanes)) {
    if (store->getValueOperand()->getType()->isVectorTy()) join_copy(*store);
  }
  passes.run(lanes, "instsimplify");
  restore_pointers(lanes);
  passes.normalize(lanes);
}

}  // namespace sheaf::compiler::cpu
