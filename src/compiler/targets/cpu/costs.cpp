#include "compiler/targets/cpu/costs.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// What a vector gains over its lanes one by one, between AVX2 and AVX-512.
constexpr double lane_gain = 9;
// A work-item's own loop gains less, as it has a start, a remainder and often a sum of the lanes.
constexpr double loop_gain = 5;
constexpr unsigned usual_rounds = 16, least_vector_rounds = 8, most_rounds = 1024;

constexpr double operation_cycles = 0.35, access_cycles = 0.5, gather_cycles = 0.9, scatter_cycles = 1.3,
                 lane_loop_cycles = 1.5, division_cycles = 3, addition_latency = 4, call_cycles = 15;

bool is_free(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, ZExtInst, TruncInst, BitCastInst, FreezeInst, AllocaInst, ExtractElementInst,
             InsertElementInst, ExtractValueInst, InsertValueInst>(instruction) ||
         instruction.isTerminator() || instruction.isLifetimeStartOrEnd();
}

bool has_vector_form(const CallInst& call) {
  constexpr Target target{detail::cpu_level::avx2, false};
  return isTriviallyVectorizable(call.getIntrinsicID()) || is_half_conversion(call) || marker_of(call) ||
         has_vector_math(call, target);
}

// AVX2 does that a lane at a time.
bool converts_long_integer(const Instruction& instruction) {
  if (isa<FPToSIInst, FPToUIInst>(instruction)) return instruction.getType()->isIntegerTy(64);
  return isa<SIToFPInst, UIToFPInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(64);
}

double cycles(Instruction& instruction) {
  if (is_free(instruction)) return 0;
  if (const Value* address = address_of(instruction)) {
    const bool locks = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !is_local(address);
    return locks ? call_cycles : access_cycles;
  }
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    return call_cycles + (length != nullptr ? static_cast<double>(length->getZExtValue()) / 32 : 0);
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    if (call->getIntrinsicID() == Intrinsic::sqrt) return division_cycles;
    if (is_math_call(*call)) return call_cycles;
    return isa<IntrinsicInst>(call) || is_half_conversion(*call) || marker_of(*call) ? operation_cycles : call_cycles;
  }
  const bool divides = instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
  return divides ? division_cycles : operation_cycles;
}

double cycles_in_vector(Instruction& instruction, const Shapes& shapes) {
  const double alone = cycles(instruction);
  if (Value* address = address_of(instruction)) {
    const std::optional<int> pitch = dense_pitch(instruction, shapes.of(address));
    if (instruction.isAtomic() || (instruction.isVolatile() && !is_local(address))) {
      const bool combines = isa<AtomicRMWInst>(instruction) && (pitch == 0 || (pitch == 1 && is_local(address)));
      // Lanes that exchange one value fail each other's attempts.
      if (isa<AtomicCmpXchgInst>(instruction) && !is_local(address)) return alone + 4 * lane_loop_cycles;
      return combines ? alone / lane_gain : alone + lane_loop_cycles;
    }
    if (pitch) return alone * std::max(*pitch, 1) / lane_gain;
    // The elements of a lane's short vector have to be sorted into vectors of their own.
    const auto* elements = dyn_cast<FixedVectorType>(getLoadStoreType(&instruction));
    const double sorting = elements != nullptr ? elements->getNumElements() * gather_cycles : 0;
    return (isa<LoadInst>(instruction) && !walks_through_memory(instruction, shapes) ? gather_cycles : scatter_cycles) +
           sorting;
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  const bool is_per_lane = call != nullptr && alone != 0 && !shapes.of(call).is_uniform() && !has_vector_form(*call);
  return is_per_lane ? alone + lane_loop_cycles : alone / lane_gain;
}

double latency(Instruction& instruction) {
  if (cycles(instruction) > operation_cycles) return cycles(instruction) * addition_latency;
  if (is_free(instruction)) return 0;
  const bool is_slow = instruction.getType()->isFloatingPointTy() || instruction.getOpcode() == Instruction::Mul;
  return is_slow && !isa<SelectInst>(instruction) ? addition_latency : 1;
}

// The longest chain from the phi's value in one round of an innermost loop to its value in the next.
double recurrence(PHINode& phi, Loop& loop, const LoopInfo& loops) {
  DenseMap<const Value*, double> delays = {{&phi, 0}};
  LoopBlocksRPO order(&loop);
  order.perform(&loops);
  for (BasicBlock* block : order) {
    for (Instruction& instruction : *block) {
      if (block == loop.getHeader() && isa<PHINode>(instruction)) continue;
      double longest = -1;
      for (const Value* operand : instruction.operands()) longest = std::max(longest, delays.lookup_or(operand, -1));
      if (longest >= 0) delays[&instruction] = longest + latency(instruction);
    }
  }
  return delays.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch()));
}

class Loops {
 public:
  Loops(Function& function, const Passes& passes)
      : function_(function),
        passes_(passes),
        evolution_(passes.analysis<ScalarEvolutionAnalysis>(function)),
        loops_(passes.analysis<LoopAnalysis>(function)) {}
  Loops(const Loops&) = delete;
  Loops& operator=(const Loops&) = delete;
  ~Loops() { passes_.forget(function_); }

  const LoopInfo& info() const { return loops_; }

  // How often a work-item runs the block.
  double weight(BasicBlock& block) const {
    double times = any_of(block, ends_program) ? 0 : 1;
    for (const Loop* loop = loops_.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop()) {
      times *= rounds(*loop);
    }
    return times;
  }

  // Whether LLVM's loop vectoriser should manage it with contiguous accesses.
  bool is_contiguous(Loop& loop) const {
    if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !evolution_.hasLoopInvariantBackedgeTakenCount(&loop) || rounds(loop) < least_vector_rounds) {
      return false;
    }
    return all_of(loop.getHeader()->phis(), [&](PHINode& phi) { return is_counter_or_sum(phi, loop); }) &&
           all_of(loop.blocks(), [&](BasicBlock* block) {
             return all_of(*block, [&](Instruction& each) { return is_contiguous(each, loop); });
           });
  }

 private:
  unsigned rounds(const Loop& loop) const {
    if (const unsigned exact = evolution_.getSmallConstantTripCount(&loop)) return std::min(exact, most_rounds);
    const unsigned most = evolution_.getSmallConstantMaxTripCount(&loop);
    return most != 0 ? std::min(most, usual_rounds) : usual_rounds;
  }

  bool is_counter_or_sum(PHINode& phi, Loop& loop) const {
    if (evolution_.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution_.getSCEV(&phi))) return true;
    RecurrenceDescriptor sum;
    return RecurrenceDescriptor::isReductionPHI(&phi, &loop, sum) && !sum.hasExactFPMath();
  }

  bool is_contiguous(Instruction& instruction, const Loop& loop) const {
    if (instruction.isAtomic() || instruction.isVolatile() || marker_of(instruction)) return false;
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return has_vector_form(*call);
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (pointer == nullptr) return true;
    if (loop.isLoopInvariant(pointer)) return isa<LoadInst>(instruction);
    // It tests at run time that a narrow index does not wrap round.
    SmallVector<const SCEVPredicate*> assumed;
    const SCEVAddRecExpr* walk =
        evolution_.convertSCEVToAddRecWithPredicates(evolution_.getSCEV(pointer), &loop, assumed);
    const auto* step = walk != nullptr ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution_)) : nullptr;
    const std::uint64_t size = function_.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction));
    return step != nullptr && walk->getLoop() == &loop && step->getAPInt().abs() == size;
  }

  Function& function_;
  const Passes& passes_;
  ScalarEvolution& evolution_;
  const LoopInfo& loops_;
};

}  // namespace

double scalar_cost(Function& region, const Passes& passes) {
  const Loops loops(region, passes);
  SmallPtrSet<const Loop*, 4> vectorised;
  for (Loop* loop : loops.info().getLoopsInPreorder()) {
    if (loops.is_contiguous(*loop)) vectorised.insert(loop);
  }
  const auto is_real = [](const PHINode& phi) { return phi.getType()->isFloatingPointTy(); };
  double total = 0;
  for (BasicBlock& block : region) {
    double sum = 0;
    for (Instruction& instruction : block) sum += cycles(instruction);
    if (loops.info().isLoopHeader(&block) && any_of(block.phis(), is_real)) sum = std::max(sum, addition_latency);
    if (vectorised.contains(loops.info().getLoopFor(&block))) sum /= loop_gain;
    total += sum * loops.weight(block);
  }
  return total;
}

double vector_cost(Function& lanes, const Shapes& shapes, const Passes& passes) {
  const Loops loops(lanes, passes);
  double total = 0;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    if (step.ends_loop) continue;
    double sum = 0;
    for (Instruction& instruction : *step.block) sum += cycles_in_vector(instruction, shapes);
    total += sum * loops.weight(*step.block);
  }
  return total;
}

bool is_latency_bound(Function& lanes, const Shapes& shapes, const Passes& passes) {
  // What AVX2's registers hold twice over, with some to spare.
  constexpr unsigned most_carried_bits = 6 * 32;
  const Loops loops(lanes, passes);
  double busy = 0, idle = 0;
  DenseMap<const Loop*, double> work;
  for (BasicBlock& block : lanes) {
    double sum = 0;
    for (Instruction& instruction : block) sum += cycles_in_vector(instruction, shapes) * lane_gain;
    work[loops.info().getLoopFor(&block)] += sum;
    busy += sum * loops.weight(block);
  }
  for (Loop* loop : loops.info().getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    double longest = 0;
    std::uint64_t bits = 0;
    for (PHINode& phi : loop->getHeader()->phis()) {
      if (shapes.of(&phi).is_linear()) continue;
      longest = std::max(longest, recurrence(phi, *loop, loops.info()));
      bits += lanes.getDataLayout().getTypeSizeInBits(phi.getType());
    }
    if (bits <= most_carried_bits) idle += std::max(longest - work[loop], 0.0) * loops.weight(*loop->getHeader());
  }
  return idle > busy / 3;
}

bool mostly_computes(Function& lanes, const Shapes& shapes, const Passes& passes) {
  constexpr double least_ratio = 3;
  constexpr unsigned most_instructions = 1000;
  if (lanes.getInstructionCount() > most_instructions) return false;
  const Loops loops(lanes, passes);
  double computing = 0, moving = 0;
  for (BasicBlock& block : lanes) {
    const double weight = loops.weight(block);
    for (Instruction& instruction : block) {
      if (shapes.of(&instruction).is_linear() && !instruction.mayReadOrWriteMemory()) continue;
      const Value* address = address_of(instruction);
      if (address != nullptr && shapes.of(address).is_uniform()) continue;
      if (converts_long_integer(instruction)) return false;
      (address != nullptr ? moving : computing) += weight * cycles_in_vector(instruction, shapes);
    }
  }
  return computing > least_ratio * moving;
}

bool moves_narrow_values(Function& lanes, const Shapes& shapes) {
  bool found = false;
  for (Instruction& instruction : instructions(lanes)) {
    const Value* address = address_of(instruction);
    if (address == nullptr || shapes.of(address).is_uniform()) continue;
    const bool is_narrow = lanes.getDataLayout().getTypeStoreSize(instruction.getAccessType()) <= 2;
    if (!is_narrow || instruction.isAtomic() || dense_pitch(instruction, shapes.of(address)) != 1) return false;
    found = true;
  }
  return found;
}

unsigned shortest_vector_row(const Kernel& kernel) {
  constexpr double least = 3, avx2_lanes = 8;
  double scalar = 0, vector = 0;
  for (const Region& region : kernel.regions) {
    if (region.lanes == nullptr) continue;
    scalar += region.scalar_cycles;
    vector += region.vector_cycles;
  }
  return static_cast<unsigned>(scalar == 0 ? least : std::max(std::ceil(avx2_lanes * vector / scalar), least));
}

}  // namespace sheaf::compiler::cpu
