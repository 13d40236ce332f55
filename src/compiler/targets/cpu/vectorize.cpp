// Turns a region for one work-item into a function for a vector of them, which follows the region's `Schedule`.
//
// Each step has a variable with the mask of the lanes that wait at it, and one for each of its phis. An edge adds its
// lanes to them. A step that may find no lane waiting is skipped if so, unless it is shorter than the test. LLVM then
// promotes the variables.
#include "compiler/targets/cpu/lane_masks.hpp"
#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Whether the step is quick, and harmless with no lane running.
bool may_run_empty(const Schedule::Step& step) {
  constexpr unsigned max_operations = 6;
  if (step.ends_loop || !(step.diverges || step.block->getSingleSuccessor() != nullptr)) return false;
  const auto operations = make_range(step.block->getFirstNonPHIIt(), step.block->getTerminator()->getIterator());
  return hasNItemsOrLess(operations, max_operations) && all_of(operations, [](const Instruction& each) {
           const bool divides =
               each.isIntDivRem() || is_contained({Instruction::FDiv, Instruction::FRem}, each.getOpcode());
           const auto is_plain = [](const Value* value) {
             return value->getType()->isIntOrPtrTy() || value->getType()->isIEEELikeFPTy();
           };
           return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst>(
                      each) &&
                  !divides && is_plain(&each) && all_of(each.operand_values(), is_plain);
         });
}

class Vectorizer {
 public:
  Vectorizer(const Kernel& kernel, Function& scalar, const Target& target, unsigned width)
      : scalar_(scalar),
        width_(width),
        late_lanes_(scalar),
        shapes_(Shapes::in_vector(scalar, kernel, width_)),
        schedule_(shapes_.schedule()),
        builder_(scalar.getContext()),
        widener_(builder_, kernel, shapes_, target, width_),
        mask_type_(FixedVectorType::get(builder_.getInt1Ty(), width_)) {}

  Function* run() {
    SmallVector<Type*> parameters(scalar_.getFunctionType()->params());
    parameters.push_back(mask_type_);
    Function* vector = function_like(scalar_, FunctionType::get(builder_.getVoidTy(), parameters, false), "vector");
    vector->setSubprogram(scalar_.getSubprogram());
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", vector));
    for (Argument& argument : scalar_.args()) {
      Value* first = vector->getArg(argument.getArgNo());
      const Shape shape = shapes_.of(&argument);
      widener_.define(&argument,
                      {first, builder_.getTrue(), shape.is_uniform() ? nullptr : widener_.spread(first, shape.stride)});
    }
    declare_steps();
    builder_.CreateStore(vector->getArg(param::count), places_[0].mask);
    builder_.CreateBr(places_[0].body);
    for (unsigned step = 0; step < places_.size(); ++step) emit_step(step);
    return vector;
  }

 private:
  struct Place {
    BasicBlock* guard;  // Goes on to `body` if a lane waits here.
    BasicBlock* body;
    AllocaInst* mask;
    bool keeps_all;
    bool runs_empty;
    SmallVector<unsigned, 2> children;
    Value* running = nullptr;  // The mask while the step runs.
  };

  void declare_steps() {
    for (const auto [index, step] : enumerate(schedule_.steps())) {
      const bool keeps_all = index != 0 && !places_[step.parent].runs_empty && schedule_.keeps_all(index);
      BasicBlock* body = new_block(builder_, step.block->getName());
      const bool may_be_empty = !keeps_all && step.waiting.any();
      const bool runs_empty = may_be_empty && !schedule_.loops().isLoopHeader(step.block) && may_run_empty(step);
      BasicBlock* guard = may_be_empty && !runs_empty ? new_block(builder_, "guard") : body;
      places_.push_back({guard, body, variable(builder_, mask_type_), keeps_all, runs_empty, {}});
      if (index != 0) places_[step.parent].children.push_back(index);
      if (step.ends_loop) continue;
      for (PHINode& phi : step.block->phis()) {
        const Shape shape = shapes_.of(&phi);
        const bool follows_stride = shape.kind == Shape::strided && shape.test != Shape::lanes;
        Wide& variables = phis_[&phi];
        if (shape.is_uniform() || follows_stride) variables.first = variable(builder_, phi.getType());
        if (shape.is_certain) continue;
        if (follows_stride) variables.holds = variable(builder_, builder_.getInt1Ty());
        if (!shape.is_uniform()) variables.lanes = variable(builder_, widener_.wide_type(phi.getType()));
      }
    }
  }

  Value* load(Value* from) {
    return from == nullptr ? nullptr : builder_.CreateLoad(cast<AllocaInst>(from)->getAllocatedType(), from);
  }

  void emit_step(unsigned index) {
    const Schedule::Step& step = schedule_.steps()[index];
    Place& place = places_[index];
    builder_.SetCurrentDebugLocation(step.block->getFirstNonPHIIt()->getDebugLoc());
    if (place.guard != place.body) {
      builder_.SetInsertPoint(place.guard);
      builder_.CreateCondBr(widener_.any(load(place.mask)), place.body, places_[schedule_.next(index, {})].guard);
    }
    builder_.SetInsertPoint(place.body);
    place.running = place.keeps_all ? places_[step.parent].running : load(place.mask);
    if (step.ends_loop) {
      builder_.CreateStore(place.running, places_[step.parent].mask);
      builder_.CreateBr(places_[step.parent].body);
      return;
    }
    widener_.set_mask(place.running);
    for (PHINode& phi : step.block->phis()) {
      const Wide variables = phis_.lookup(&phi);
      Wide wide{load(variables.first), load(variables.holds), load(variables.lanes)};
      const Shape shape = shapes_.of(&phi);
      if (shape.is_certain) wide = {wide.first, builder_.getTrue(), widener_.spread(wide.first, shape.stride)};
      widener_.define(&phi, shape.test == Shape::lanes ? widener_.observe(wide.lanes, shape.stride) : wide);
    }
    for (const unsigned child : place.children) reset(child);
    for (Instruction& instruction : make_range(step.block->getFirstNonPHIIt(), step.block->end())) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      check_mask(instruction, place.running);
      if (!instruction.isTerminator()) widener_.widen(instruction);
    }
    emit_branch(index);
  }

  void check_mask(Instruction& call, Value* running) {
    // SYCL gives no meaning to a barrier that only some lanes reach. Intel's and AMD's GPUs go on, and code counts on
    // it.
    if (marker_of(call) == Builtin::sub_group_barrier && !scalar_.hasFnAttribute(hip_device_attribute)) return;
    const SmallVector<unsigned> steps = late_lanes_.steps_for(call, schedule_);
    if (steps.empty()) return;
    Value* late = builder_.CreateOr(map_to_vector(steps, [&](unsigned step) { return load(places_[step].mask); }));
    late = builder_.CreateZExt(builder_.CreateBitCast(late, builder_.getIntNTy(width_)), builder_.getInt32Ty());
    Value* mask = call.getOperand(0);
    Value* misses = nullptr;
    if (shapes_.of(mask).is_uniform()) {
      misses = builder_.CreateIsNotNull(builder_.CreateAnd(widener_.first(mask), late));
    } else {
      Value* named = builder_.CreateAnd(widener_.lanes(mask), builder_.CreateVectorSplat(width_, late));
      misses = widener_.any(builder_.CreateLogicalAnd(running, builder_.CreateIsNotNull(named)));
    }
    only_if(builder_, misses, [&] {
      const std::string message = source_line(call) +
                                  ": the mask of a sub-group operation names lanes that have gone another way. Vector "
                                  "code cannot wait for them; give it the mask of the lanes that make this call";
      CallInst* stop =
          call_runtime(builder_, "__sheaf_stop", builder_.getVoidTy(), text_constant(*scalar_.getParent(), message));
      stop->setDoesNotReturn();
      stop->addFnAttr(Attribute::Cold);
    });
  }

  // Clears what an earlier round of a loop left, which also keeps LLVM from carrying it round.
  void reset(unsigned index) {
    builder_.CreateStore(Constant::getNullValue(mask_type_), places_[index].mask);
    if (schedule_.steps()[index].ends_loop) return;
    for (PHINode& phi : schedule_.steps()[index].block->phis()) {
      const Wide variables = phis_.lookup(&phi);
      for (Value* part : {variables.first, variables.holds, variables.lanes}) {
        if (part != nullptr) builder_.CreateStore(PoisonValue::get(cast<AllocaInst>(part)->getAllocatedType()), part);
      }
    }
  }

  void emit_branch(unsigned index) {
    const Schedule::Step& step = schedule_.steps()[index];
    Value* running = places_[index].running;
    auto* branch = dyn_cast<BranchInst>(step.block->getTerminator());
    if (branch == nullptr) {
      builder_.CreateRetVoid();
    } else if (branch->isUnconditional()) {
      take_edge_with_all(index, branch->getSuccessor(0));
    } else if (step.diverges) {
      Value* condition = builder_.CreateFreeze(widener_.lanes(branch->getCondition()));
      const unsigned taken = take_edge(index, branch->getSuccessor(0), builder_.CreateAnd(running, condition));
      const unsigned other =
          take_edge(index, branch->getSuccessor(1), builder_.CreateAnd(running, builder_.CreateNot(condition)));
      builder_.CreateBr(places_[schedule_.next(index, {taken, other})].guard);
    } else {
      BasicBlock* edges[] = {new_block(builder_), new_block(builder_)};
      builder_.CreateCondBr(widener_.first(branch->getCondition()), edges[0], edges[1])
          ->copyMetadata(*branch, LLVMContext::MD_prof);
      for (const unsigned edge : {0, 1}) {
        builder_.SetInsertPoint(edges[edge]);
        take_edge_with_all(index, branch->getSuccessor(edge));
      }
    }
  }

  void take_edge_with_all(unsigned index, BasicBlock* to) {
    const unsigned target = take_edge(index, to, places_[index].running);
    const unsigned next = schedule_.next(index, target);
    builder_.CreateBr(next == target && !places_[index].runs_empty ? places_[next].body : places_[next].guard);
  }

  // Has the lanes of `mask` wait at `to`. Returns the step at which they do.
  unsigned take_edge(unsigned index, BasicBlock* to, Value* mask) {
    const Schedule::Step& step = schedule_.steps()[index];
    const unsigned target = schedule_.target(step.block, to);
    const bool others_wait = step.waiting.test(target);
    builder_.CreateStore(others_wait ? builder_.CreateOr(load(places_[target].mask), mask) : mask,
                         places_[target].mask);
    for (PHINode& phi : to->phis()) {
      Value* value = phi.getIncomingValueForBlock(step.block);
      const Wide variables = phis_.lookup(&phi);
      if (variables.holds != nullptr && isa<UndefValue>(value)) {
        builder_.CreateStore(Constant::getNullValue(value->getType()), variables.first);
        builder_.CreateStore(builder_.getFalse(), variables.holds);
      } else {
        if (variables.first != nullptr) builder_.CreateStore(widener_.first(value), variables.first);
        if (variables.holds != nullptr) builder_.CreateStore(widener_.holds(value), variables.holds);
      }
      if (variables.lanes == nullptr) continue;
      Value* lanes = widener_.lanes(value);
      builder_.CreateStore(others_wait ? widener_.blend(mask, lanes, load(variables.lanes)) : lanes, variables.lanes);
    }
    return target;
  }

  Function& scalar_;
  unsigned width_;
  LateLanes late_lanes_;
  Shapes shapes_;
  const Schedule& schedule_;
  Builder builder_;
  Widener widener_;
  Type* mask_type_;
  std::vector<Place> places_;            // One for each step.
  DenseMap<const PHINode*, Wide> phis_;  // The variables that hold each part.
};

}  // namespace

Function* vectorize(const Kernel& kernel, Function& lanes, const Target& target, unsigned width) {
  return Vectorizer(kernel, lanes, target, width).run();
}

}  // namespace sheaf::compiler::cpu
