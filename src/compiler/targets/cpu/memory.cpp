#include "compiler/targets/cpu/memory.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CaptureTracking.h>

#include "compiler/frontend/device_pass/merge.hpp"

namespace sheaf::compiler::cpu {
namespace {

SmallVector<const Value*> objects_of(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return objects;
}

// One value for each local object, or null for another object.
const Value* as_local(const Value* object) {
  if (const auto* argument = dyn_cast<Argument>(object)) {
    return is_contained({param::local_memory, param::group_scratch}, argument->getArgNo()) ? object : nullptr;
  }
  const std::optional<Builtin> builtin = marker_of(*object);
  if (builtin == Builtin::local_memory || builtin == Builtin::group_scratch) {
    return cast<CallInst>(object)->getCalledFunction();
  }
  const auto* global = dyn_cast<GlobalVariable>(object);
  return global != nullptr && global->hasMetadata(group_local_annotation) ? object : nullptr;
}

// The host wrote the closure, and has no address in local memory or on a work-item's stack.
bool is_from_host(const Value* object) {
  if (const auto* call = dyn_cast<CallInst>(object)) {
    return call->getCalledOperand()->getName() == symbol_of(Builtin::global_address);
  }
  const auto* load = dyn_cast<LoadInst>(object);
  const auto* base = load != nullptr ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
  return base != nullptr && base->getArgNo() == param::closure;
}

// LLVM may split a local variable into new ones, which lack the mark but are still `thread_local`.
bool is_elsewhere(const Value* object) {
  if (const auto* global = dyn_cast<GlobalValue>(object)) return !global->isThreadLocal();
  return isa<AllocaInst, Argument, ConstantPointerNull, UndefValue>(object) || is_from_host(object);
}

}  // namespace

bool orders_local_memory(const Function& function) {
  return function.hasFnAttribute(hip_device_attribute) || orders_global_stores(function);
}

bool orders_global_stores(const Function& function) { return function.hasFnAttribute(device_pass::function_attribute); }

bool is_local(const Value* address) { return all_of(objects_of(address), as_local); }

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  if (Value* address = address_of(instruction)) return {{address, !isa<LoadInst>(instruction)}};
  auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->doesNotAccessMemory() || call->isLifetimeStartOrEnd()) return {};
  SmallVector<Access, 2> accesses;
  for (const auto [index, argument] : enumerate(call->args())) {
    if (argument->getType()->isPointerTy()) accesses.push_back({argument, !call->onlyReadsMemory(index)});
  }
  return accesses;
}

Memory::Memory(Function& function) {
  const auto escapes = [](const Value& start) {
    return capturesAnything(PointerMayBeCaptured(&start, true, CaptureComponents::Provenance, capturesAnything, ~0U));
  };
  for (const Argument& argument : function.args()) local_escapes_ |= as_local(&argument) && escapes(argument);
  for (const CallInst* call : all<CallInst>(function)) {
    const bool is_variable = call->getIntrinsicID() == Intrinsic::threadlocal_address;
    local_escapes_ |= (is_variable || as_local(call)) && escapes(*call);
  }
}

SmallVector<const Value*, 2> Memory::local_objects(const Value* address) const {
  SmallVector<const Value*, 2> found;
  for (const Value* object : objects_of(address)) {
    if (const Value* local = as_local(object)) {
      found.push_back(local);
    } else if (!is_elsewhere(object) && (local_escapes_ || isa<GlobalValue>(object))) {
      found.push_back(nullptr);
    }
  }
  return found;
}

bool Memory::may_be_local(const Value* address) const { return !local_objects(address).empty(); }

bool Memory::may_overlap(const Value* left, const Value* right) const {
  const auto is_apart_from = [&](const Value* one, const Value* other) {
    if (as_local(one)) return as_local(other) ? as_local(one) != as_local(other) : !may_be_local(other);
    if (isa<AllocaInst>(one) && is_from_host(other)) return true;
    return one != other && isIdentifiedObject(one) && isIdentifiedObject(other);
  };
  for (const Value* one : objects_of(left)) {
    for (const Value* other : objects_of(right)) {
      if (!is_apart_from(one, other) && !is_apart_from(other, one)) return true;
    }
  }
  return false;
}

}  // namespace sheaf::compiler::cpu
