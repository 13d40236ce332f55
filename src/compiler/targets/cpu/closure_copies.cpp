// Has a work-item read a structure of its closure in place, where it would copy that and never change the copy.
//
// A parameter that is passed by value and has an array in it, such as a tensor's strides, is such a copy.
#include "compiler/lowering/pointer_uses.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

bool only_reads(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  if (const auto* copy = dyn_cast<MemTransferInst>(user)) return &use == &copy->getRawSourceUse();
  return isa<LoadInst>(user) || user->isLifetimeStartOrEnd();
}

void read_in_place(MemCpyInst& copy) {
  const DataLayout& layout = copy.getDataLayout();
  auto* variable = dyn_cast<AllocaInst>(copy.getRawDest());
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  std::int64_t offset = 0;
  Value* base = GetPointerBaseWithConstantOffset(copy.getRawSource(), offset, layout);
  if (variable == nullptr || length == nullptr || copy.isVolatile() || !is_parameter(base, param::closure)) return;
  if (variable->getAllocationSize(layout) != TypeSize::getFixed(length->getZExtValue())) return;
  if (commonAlignment(base->getPointerAlignment(layout), offset) < variable->getAlign()) return;
  const auto is_allowed = [&](const Use* use) { return use == &copy.getRawDestUse() || only_reads(*use); };
  if (!all_of(final_uses_of(*variable), is_allowed)) return;

  copy.eraseFromParent();
  for (User* user : to_vector(variable->users())) {
    if (cast<Instruction>(user)->isLifetimeStartOrEnd()) cast<Instruction>(user)->eraseFromParent();
  }
  Builder builder(&*variable->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  variable->replaceAllUsesWith(offset_by(builder, base, offset));
  variable->eraseFromParent();
}

}  // namespace

void read_closure_in_place(Function& item) {
  for (MemCpyInst* copy : all<MemCpyInst>(item)) read_in_place(*copy);
}

}  // namespace sheaf::compiler::cpu
