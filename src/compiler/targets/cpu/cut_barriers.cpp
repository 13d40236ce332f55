// Turns a work-item function into regions: one from its start and one from each barrier, up to the next barrier.
//
// A value that lives across a barrier is computed again if that is cheap, kept once for the group if it is uniform,
// and else kept in the frame. A region says which is to follow it, so the branches around barriers need not be known
// to be uniform. Where work-items may return early or wait at different barriers, each also has a state in the frame,
// and a region runs only those whose state says so. In step, that changes only on the way to an early return.
#include <llvm/ADT/DepthFirstIterator.h>

#include "compiler/targets/cpu/passes.hpp"
#include "compiler/targets/cpu/shapes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr unsigned max_recomputed_instructions = 40;
// The private arrays that stay on the stack take this much at most, times the lanes of a vector.
constexpr std::uint64_t stack_bytes_per_item = 4096;

struct Cut {
  CallInst* barrier;  // It ends its block, but for a branch to `resume`.
  BasicBlock* resume;
  SetVector<Instruction*> live;
  MapVector<Instruction*, Value*> restored;
};

class Cutter {
 public:
  Cutter(Kernel& kernel, const Passes& passes) : kernel_(kernel), item_(*kernel.item), passes_(passes) {}

  Fallback run() {
    passes_.normalize(item_);
    start_ = split_off_variables(item_);
    for (CallInst* call : all<CallInst>(item_)) {
      if (!is_barrier(*call)) continue;
      cuts_.push_back({call, call->getParent()->splitBasicBlock(call->getNextNode()), {}, {}});
    }
    find_live_values();
    if (Fallback fallback = move_arrays()) return fallback;
    if (!cuts_.empty()) {
      find_live_values();
      carry_values();
    }
    make_regions();
    return {};
  }

 private:
  void find_live_values() {
    if (cuts_.empty()) return;
    DenseMap<BasicBlock*, Cut*> resumed_at;
    for (Cut& cut : cuts_) resumed_at[cut.resume] = &cut, cut.live.clear();
    for (Instruction& value : instructions(item_)) {
      if (isa<AllocaInst>(value)) continue;
      SmallVector<BasicBlock*> work;
      for (Use& use : value.uses()) work.push_back(place_of(use)->getParent());
      for (SmallPtrSet<BasicBlock*, 16> seen; !work.empty();) {
        BasicBlock* block = work.pop_back_val();
        if (block == value.getParent() || !seen.insert(block).second) continue;
        if (Cut* cut = resumed_at.lookup(block)) cut->live.insert(&value);
        append_range(work, predecessors(block));
      }
    }
  }

  // Whether the array's contents, or a pointer into it, have to last from one region to another.
  bool crosses_barrier(AllocaInst& array) const {
    if (cuts_.empty()) return false;
    SetVector<Instruction*> derived;
    SmallVector<Instruction*> starts;
    derived.insert(&array);
    for (unsigned i = 0; i < derived.size(); ++i) {
      if (any_of(cuts_, [&](const Cut& cut) { return cut.live.contains(derived[i]); })) return true;
      for (User* user : derived[i]->users()) {
        if (is_lifetime(*user, Intrinsic::lifetime_start, array)) starts.push_back(cast<Instruction>(user));
        if (!isa<LoadInst, CmpInst>(user)) derived.insert(cast<Instruction>(user));
      }
    }
    const auto ends = [&](Instruction& later) { return is_lifetime(later, Intrinsic::lifetime_end, array); };
    return starts.empty() || any_of(starts, [&](Instruction* start) { return follows(start, is_barrier, ends); });
  }

  static bool is_lifetime(const Value& value, Intrinsic::ID which, const AllocaInst& array) {
    const auto* call = dyn_cast<IntrinsicInst>(&value);
    return call != nullptr && call->getIntrinsicID() == which && is_contained(call->args(), &array);
  }

  Fallback move_arrays() {
    SmallVector<AllocaInst*> moved;
    std::uint64_t on_stack = 0;
    for (AllocaInst* array : all<AllocaInst>(item_)) {
      if (crosses_barrier(*array) || on_stack + padded_size(*array) > stack_bytes_per_item) {
        moved.push_back(array);
      } else {
        on_stack += padded_size(*array);
      }
    }
    if (kernel_.sanitized && !moved.empty()) return "a sanitizer checks its private arrays only on a fiber's stack";
    Instruction* place = start_->getTerminator();
    for (AllocaInst* array : moved) {
      Builder builder(place);
      const std::uint64_t offset = kernel_.frame.reserve(padded_size(*array), array->getAlign());
      spread_array(*array, offset_by(builder, item_.getArg(param::block), offset), place, kernel_.frame.block_items);
    }
    return {};
  }

  // Whether some work-items can wait at one barrier while others are on their way to another.
  bool is_out_of_step(const Schedule& schedule) const {
    BitVector elsewhere(schedule.steps().size());
    for (const Cut& cut : cuts_) elsewhere |= schedule.steps()[schedule.step_of(cut.barrier->getParent())].waiting;
    return any_of(elsewhere.set_bits(), [&](unsigned step) {
      Instruction* first = &schedule.steps()[step].block->front();
      return is_barrier(*first) || follows(first, is_barrier, [](Instruction&) { return false; });
    });
  }

  void carry_values() {
    // A racing read of a flag that ends the kernel is harmless on a GPU, so it must not bring work-items back here.
    find_early_returns(Shapes::in_group(item_, false).schedule(), early_returns_);
    const Shapes in_group = Shapes::in_group(item_, true);
    const Shapes in_vector = Shapes::in_vector(item_, kernel_, kernel_.frame.block_items);
    find_early_returns(in_group.schedule(), early_returns_);
    kernel_.in_step = !is_out_of_step(in_group.schedule());
    kernel_.has_state = !kernel_.in_step || !early_returns_.empty();
    in_group_ = &in_group;
    in_vector_ = &in_vector;

    SetVector<Instruction*> carried;
    for (Cut& cut : cuts_) {
      Builder builder(&cut.resume->front());
      for (Instruction* value : cut.live) restore(builder, cut, value);
      for (const auto& [value, restored] : cut.restored) carried.insert(value);
    }
    for (Instruction* value : carried) demote(*value);
  }

  bool is_shared(const Value* value) const { return kernel_.in_step && in_group_->of(value).is_uniform(); }

  static bool is_cheap(Instruction& value) {
    if (is_invariant_load(value)) return true;
    if (auto* call = dyn_cast<IntrinsicInst>(&value)) {
      return isa<MinMaxIntrinsic>(call) || call->getIntrinsicID() == Intrinsic::threadlocal_address;
    }
    if (value.isIntDivRem()) return isa<ConstantInt>(value.getOperand(1));
    return !value.getType()->isFloatingPointTy() &&
           isa<BinaryOperator, CastInst, ICmpInst, GetElementPtrInst, SelectInst, FreezeInst>(value);
  }

  // How many instructions compute `value` from the parameters and the uniform values. Saturates.
  unsigned recomputing_cost(Instruction& value, unsigned depth = 0) {
    constexpr unsigned too_much = max_recomputed_instructions + 1;
    if (const auto known = costs_.find(&value); known != costs_.end()) return known->second;
    unsigned cost = is_cheap(value) && depth < too_much ? 1 : too_much;
    for (Value* operand : value.operands()) {
      auto* from = dyn_cast<Instruction>(operand);
      if (from == nullptr || cost >= too_much) continue;
      const unsigned part = recomputing_cost(*from, depth + 1);
      cost += part >= too_much && is_shared(from) && !is_shared(&value) ? 1 : part;
    }
    return costs_[&value] = std::min(cost, too_much);
  }

  Value* restore(Builder& builder, Cut& cut, Instruction* value) {
    if (Value* known = cut.restored.lookup(value)) return known;
    Value* restored = nullptr;
    if (recomputing_cost(*value) <= max_recomputed_instructions) {
      Instruction* copy = value->clone();
      for (Use& operand : copy->operands()) {
        if (auto* from = dyn_cast<Instruction>(operand)) operand = restore(builder, cut, from);
      }
      restored = builder.Insert(copy);
    } else if (is_shared(value)) {
      restored = builder.CreateLoad(value->getType(), shared_address(builder, param::shared_in, *value));
    } else {
      LoadInst* load = builder.CreateLoad(stored_type(*value), frame_address(builder, value, stored_type(*value)));
      if (const Shape shape = in_vector_->of(value); shape.is_linear()) hint_stride(*load, shape.stride);
      restored = builder.CreateTrunc(load, value->getType());
    }
    return cut.restored[value] = restored;
  }

  // AVX2 has no masks for narrower elements.
  static Type* stored_type(const Value& value) {
    Type* type = value.getType();
    return type->isIntegerTy() && type->getIntegerBitWidth() < 32 ? Type::getInt32Ty(type->getContext()) : type;
  }

  Value* shared_address(Builder& builder, unsigned parameter, const Value& value) {
    const auto [offset, is_new] = shared_offsets_.try_emplace(&value);
    if (is_new) {
      offset->second = alignTo(kernel_.shared_bytes, item_.getDataLayout().getABITypeAlign(value.getType()));
      kernel_.shared_bytes = offset->second + item_.getDataLayout().getTypeAllocSize(value.getType());
    }
    return offset_by(builder, item_.getArg(parameter), offset->second);
  }

  // A null `value` stands for the work-item's state.
  Value* frame_address(Builder& builder, const Value* value, Type* type) {
    const DataLayout& layout = item_.getDataLayout();
    const auto [offset, is_new] = frame_offsets_.try_emplace(value);
    if (is_new) offset->second = kernel_.frame.reserve(layout.getTypeAllocSize(type), layout.getABITypeAlign(type));
    return builder.CreateGEP(type, offset_by(builder, item_.getArg(param::block), offset->second),
                             builder.CreateZExt(item_.getArg(param::slot), builder.getInt64Ty()));
  }

  // Routes the value through a variable, which each region sets at its start and LLVM then promotes.
  void demote(Instruction& value) {
    Builder builder(&value);
    AllocaInst* current = variable(builder, value.getType());
    for (Use& use : make_early_inc_range(value.uses())) {
      builder.SetInsertPoint(place_of(use));
      use = builder.CreateLoad(value.getType(), current);
    }
    builder.SetInsertPoint(isa<PHINode>(value) ? value.getParent()->getFirstInsertionPt() : ++value.getIterator());
    builder.CreateStore(&value, current);
    if (frame_offsets_.contains(&value)) {
      Value* stored = builder.CreateZExt(&value, stored_type(value));
      mark_own_row(*builder.CreateStore(stored, frame_address(builder, &value, stored_type(value))));
    }
    for (Cut& cut : cuts_) {
      auto* restored = cast_or_null<Instruction>(cut.restored.lookup(&value));
      if (restored == nullptr) continue;
      builder.SetInsertPoint(restored->getNextNode());
      builder.CreateStore(restored, current);
      if (!shared_offsets_.contains(&value)) continue;
      // Not where it is defined: a work-item that goes on to return may have got less far in a loop.
      builder.SetInsertPoint(cut.barrier);
      builder.CreateStore(builder.CreateLoad(value.getType(), current),
                          shared_address(builder, param::shared_out, value));
    }
  }

  // The state of a work-item that is to run `region` in this round, or with `later` in the next. One that has returned
  // has the state 0.
  Value* state_for(Builder& builder, unsigned region, bool later) {
    if (kernel_.in_step) return builder.getInt32(1);
    Value* parity =
        builder.CreateLoad(builder.getInt32Ty(), offset_by(builder, item_.getArg(param::shared_in), shared::parity));
    return builder.CreateXor(parity, region * 2 + (later ? 1 : 0));
  }

  Value* state_address(Builder& builder) { return frame_address(builder, nullptr, builder.getInt32Ty()); }

  void end_region(Cut& cut, unsigned next) {
    Builder builder(cut.barrier);
    Value* slot = offset_by(builder, item_.getArg(param::shared_out), shared::next);
    if (kernel_.in_step) {
      builder.CreateStore(builder.getInt64(next), slot);
    } else {
      builder.CreateAtomicRMW(AtomicRMWInst::Or, slot, builder.getInt64(std::uint64_t{1} << next % 64), {},
                              AtomicOrdering::Monotonic, SyncScope::SingleThread);
      builder.CreateStore(state_for(builder, next, true), state_address(builder));
    }
    ReplaceInstWithInst(cut.barrier->getNextNode(), ReturnInst::Create(item_.getContext()));
  }

  BasicBlock* guard(BasicBlock* resume, unsigned region) {
    Builder builder(BasicBlock::Create(item_.getContext(), "resume", &item_));
    BasicBlock* skip = new_block(builder);
    Value* state = builder.CreateLoad(builder.getInt32Ty(), state_address(builder));
    builder.CreateCondBr(builder.CreateICmpEQ(state, state_for(builder, region, false)), resume, skip);
    ReturnInst::Create(item_.getContext(), skip);
    return builder.GetInsertBlock();
  }

  void note_returns() {
    const auto set_state = [&](Instruction* place, unsigned state) {
      Builder builder(place);
      builder.CreateStore(builder.getInt32(state), state_address(builder));
    };
    if (!kernel_.in_step) {
      for (ReturnInst* exit : all<ReturnInst>(item_)) set_state(exit, 0);
      return;
    }
    set_state(start_->getTerminator(), 1);
    for (const auto& [from, to] : early_returns_) {
      // After a barrier, each work-item that is left returns.
      if (from->getSingleSuccessor() == nullptr)
        set_state(SplitBlockPredecessors(to, from, ".early")->getTerminator(), 0);
    }
  }

  void make_regions() {
    if (kernel_.has_state) note_returns();
    SmallVector<BasicBlock*> starts = {start_};
    for (Cut& cut : cuts_) {
      end_region(cut, starts.size());
      starts.push_back(kernel_.has_state ? guard(cut.resume, starts.size()) : cut.resume);
    }
    DenseMap<BasicBlock*, unsigned> leads_to;
    for (const auto [index, cut] : enumerate(cuts_)) {
      leads_to[cut.barrier->getParent()] = index + 1;
      cut.barrier->eraseFromParent();
    }
    for (BasicBlock* start : starts) {
      Region& region = kernel_.regions.emplace_back(Region{copy_from(item_, start), {}});
      for (BasicBlock* block : depth_first(start)) {
        if (const unsigned next = leads_to.lookup(block)) region.next.push_back(next);
      }
      passes_.run(*region.function, cuts_.empty() ? "simplifycfg" : "mem2reg,early-cse,adce,simplifycfg");
    }
  }

  Kernel& kernel_;
  Function& item_;
  const Passes& passes_;
  BasicBlock* start_ = nullptr;
  std::vector<Cut> cuts_;  // The region that follows each has its index plus one.
  SetVector<Edge> early_returns_;
  const Shapes* in_group_ = nullptr;
  const Shapes* in_vector_ = nullptr;
  DenseMap<const Value*, unsigned> costs_;
  DenseMap<const Value*, std::uint64_t> shared_offsets_, frame_offsets_;
};

}  // namespace

Fallback cut_barriers(Kernel& kernel, const Passes& passes) { return Cutter(kernel, passes).run(); }

}  // namespace sheaf::compiler::cpu
