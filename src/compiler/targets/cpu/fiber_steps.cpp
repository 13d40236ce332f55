// Turns code for fibers into code that tells the runtime where it has got to, so that lanes can keep in step, and what
// its polls find, so that one which waits gives way.
//
// A function keeps a `cpu_place` for itself and for each loop. Its steps are numbered in reverse post-order, so lanes
// that part meet again at the first step that both reach, as they do in a vector.
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

class PlaceKeeper {
 public:
  explicit PlaceKeeper(Function& function)
      : function_(function), dominators_(function), loops_(dominators_), builder_(function.getContext()) {
    number_steps(false);
    number_steps(true);
    AllocaInst* own = links_[nullptr] = new_link();
    builder_.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    caller_ = builder_.CreateLoad(builder_.getPtrTy(), latest_call(builder_));
    builder_.CreateStore(caller_, own);
    const std::string name = function.getParent()->getSourceFileName() + function.getName().str();
    set(own, offsetof(detail::cpu_place, round), builder_.getInt64(xxh3_64bits(name)));
  }

  // Emits what makes the place of `instruction`, and returns that.
  Value* place_of(Instruction& instruction, Builder& builder) {
    AllocaInst* link = link_for(loops_.getLoopFor(instruction.getParent()));
    builder.CreateStore(builder.getInt64(orders_.lookup(&instruction)),
                        offset_by(builder, link, offsetof(detail::cpu_place, order)));
    return link;
  }

  void tell_callee(Instruction& call) {
    Builder builder(&call);
    Value* place = place_of(call, builder);
    builder.CreateStore(place, latest_call(builder));
    cast<CallBase>(call).removeFnAttr(Attribute::Memory);
    if (auto* plain = dyn_cast<CallInst>(&call)) plain->setTailCall(false);
  }

  // The caller may be a function that keeps no place.
  void restore_at_returns() {
    for (ReturnInst* exit : all<ReturnInst>(function_)) {
      Builder builder(exit);
      builder.CreateStore(caller_, latest_call(builder));
    }
  }

 private:
  static Value* latest_call(Builder& builder) { return thread_variable(builder, "__sheaf_place"); }

  // Shifts in the position in one of the two reverse post-orders, which take a branch's sides in opposite turns.
  void number_steps(bool is_mirrored) {
    const auto sides_of = [&](BasicBlock* block) {
      return is_mirrored ? to_vector<2>(successors(block)) : to_vector<2>(reverse(successors(block)));
    };
    BasicBlock* entry = &function_.getEntryBlock();
    SmallVector<std::pair<BasicBlock*, SmallVector<BasicBlock*, 2>>> path = {{entry, sides_of(entry)}};
    SmallPtrSet<BasicBlock*, 32> seen = {entry};
    std::uint32_t next = UINT32_MAX;
    const auto number = [&](const Value* value) { orders_[value] = orders_[value] << 32 | next--; };
    while (!path.empty()) {
      if (!path.back().second.empty()) {
        BasicBlock* side = path.back().second.pop_back_val();
        if (seen.insert(side).second) path.emplace_back(side, sides_of(side));
        continue;
      }
      BasicBlock* block = path.pop_back_val().first;
      for (const Instruction& instruction : reverse(*block)) number(&instruction);
      number(block);
    }
  }

  AllocaInst* new_link() {
    Type* type = ArrayType::get(builder_.getInt64Ty(), sizeof(detail::cpu_place) / 8);
    return new AllocaInst(type, 0, "place", function_.getEntryBlock().begin());
  }

  void set(Value* link, std::size_t field, Value* value) {
    builder_.CreateStore(value, offset_by(builder_, link, field));
  }

  AllocaInst* link_for(const Loop* loop) {
    if (AllocaInst* known = links_.lookup(loop)) return known;
    AllocaInst* outer = link_for(loop->getParentLoop());
    AllocaInst* link = links_[loop] = new_link();
    BasicBlock* header = loop->getHeader();
    PHINode* round = PHINode::Create(builder_.getInt64Ty(), 2, "round", header->begin());
    builder_.SetInsertPoint(header->getFirstInsertionPt());
    Value* next = builder_.CreateAdd(round, builder_.getInt64(1));
    for (BasicBlock* from : predecessors(header)) {
      round->addIncoming(loop->contains(from) ? next : builder_.getInt64(0), from);
    }
    set(outer, offsetof(detail::cpu_place, order), builder_.getInt64(orders_.lookup(header)));
    set(link, offsetof(detail::cpu_place, outer), outer);
    set(link, offsetof(detail::cpu_place, round), round);
    return link;
  }

  Function& function_;
  DominatorTree dominators_;
  LoopInfo loops_;
  Builder builder_;
  Value* caller_ = nullptr;
  DenseMap<const Value*, std::uint64_t> orders_;
  DenseMap<const Loop*, AllocaInst*> links_;
};

Value* as_bits(Builder& builder, Value* value) {
  Type* type = value->getType();
  if (type->isAggregateType() || type->isPtrOrPtrVectorTy() != type->isPointerTy()) return builder.getInt64(0);
  const auto bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  value = builder.CreateBitOrPointerCast(builder.CreateFreeze(value), builder.getIntNTy(bits));
  return builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
}

// What an access found in memory, and what it left there. A store counts as a change.
std::pair<Value*, Value*> outcome_of(Builder& builder, Instruction& access) {
  if (auto* store = dyn_cast<StoreInst>(&access)) {
    Value* left = as_bits(builder, store->getValueOperand());
    return {builder.CreateNot(left), left};
  }
  Value* found = access.getType()->isVoidTy() ? builder.getInt64(0) : static_cast<Value*>(&access);
  Value* left = found;
  if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    left = buildAtomicRMWValue(update->getOperation(), builder, found, update->getValOperand());
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
    found = builder.CreateExtractValue(exchange, 0);
    left = builder.CreateSelect(builder.CreateExtractValue(exchange, 1), exchange->getNewValOperand(), found);
  }
  return {as_bits(builder, found), as_bits(builder, left)};
}

void report_poll(Instruction& access, bool may_wait, PlaceKeeper& places) {
  Builder builder(access.getNextNode());
  builder.SetCurrentDebugLocation(access.getDebugLoc());
  Value* null = ConstantPointerNull::get(builder.getPtrTy());
  Value* address = isa<FenceInst>(access) ? null : address_of(access);
  Value* place = places.place_of(access, builder);
  const auto [found, left] = outcome_of(builder, access);
  Value* where = may_wait ? text_constant(*access.getModule(), source_line(access)) : null;
  call_runtime(builder, "__sheaf_poll", builder.getVoidTy(), {place, address, found, left, where});
}

// A step for a null address is always taken. `local` is a variable of the function's, and so shows where the stack is.
Value* null_unless_on_stack(Builder& builder, Value* address, Value* local) {
  constexpr std::uint64_t reach = 16 << 10;
  Value* height = builder.CreatePtrDiff(builder.getInt8Ty(), address, local);
  Value* is_near = builder.CreateICmpULT(height, builder.getInt64(reach));
  return builder.CreateSelect(is_near, address, ConstantPointerNull::get(builder.getPtrTy()));
}

void step_at(Instruction& access, PlaceKeeper& places) {
  Builder builder(&access);
  Value* place = places.place_of(access, builder);
  if (is_placeholder(access)) {
    call_runtime(builder, "__sheaf_step", builder.getVoidTy(), {place, ConstantPointerNull::get(builder.getPtrTy())});
    access.eraseFromParent();
    return;
  }
  for (const Access& each : accesses_of(access)) {
    if (isa<AllocaInst>(getUnderlyingObject(each.address))) continue;
    const bool is_always_ordered =
        each.writes && isa<StoreInst, MemIntrinsic>(access) && orders_global_stores(*access.getFunction());
    Value* address = is_always_ordered ? null_unless_on_stack(builder, each.address, place) : each.address;
    call_runtime(builder, "__sheaf_step", builder.getVoidTy(), {place, address});
    // The plain accesses that follow a volatile one have no step of their own.
    if (!access.isVolatile()) continue;
    Builder after(access.getNextNode());
    call_runtime(after, "__sheaf_step", after.getVoidTy(), {place, each.address});
  }
}

}  // namespace

void add_steps(Function& function, const Steps& steps) {
  function.removeFnAttr(Attribute::Memory);
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  PlaceKeeper places(function);
  for (Instruction* call : steps.calls) places.tell_callee(*call);
  for (Instruction* access : steps.accesses) step_at(*access, places);
  for (const auto& [access, may_wait] : steps.polls) report_poll(*access, may_wait, places);
  for (Instruction* call : steps.convergences) {
    Builder builder(call);
    call->replaceAllUsesWith(
        call_runtime(builder, "__sheaf_converge", call->getType(), places.place_of(*call, builder)));
    call->eraseFromParent();
  }
  if (!steps.calls.empty()) places.restore_at_returns();
  verify_after("cpu-fiber-steps", function);
}

bool is_reported(const Instruction& instruction) {
  return !isa<CallBase>(instruction) && (instruction.isAtomic() || instruction.isVolatile());
}

void lower_for_fibers(Function& function) {
  const SetVector<Instruction*> waits = find_waits(function);
  Steps steps;
  for (Instruction* instruction : all(function)) {
    const std::optional<Builtin> builtin = marker_of(*instruction);
    if (!builtin) {
      if (!waits.empty() && is_reported(*instruction))
        steps.polls.emplace_back(instruction, waits.contains(instruction));
    } else if (builtin == Builtin::active_lanes) {
      steps.convergences.push_back(instruction);
    } else if (!is_placeholder(*instruction)) {
      auto* call = cast<CallInst>(instruction);
      call->setCalledFunction(function.getParent()->getOrInsertFunction(symbol_of(*builtin), call->getFunctionType()));
    } else if (builtin == Builtin::sub_group_barrier) {
      steps.accesses.push_back(instruction);
    } else {
      instruction->replaceAllUsesWith(Constant::getNullValue(instruction->getType()));
      instruction->eraseFromParent();
    }
  }
  add_steps(function, steps);
}

}  // namespace sheaf::compiler::cpu
