// Turns a work-item's loads and stores into masked vector ones where the lanes' addresses prove to be in a row, and
// into gathers and scatters elsewhere. Turns atomic updates of one address into one update for all lanes.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// With its elements further apart than this a vector is gathered.
constexpr int max_factor = 4;

// Whether a vector of the type lies in memory as an array of it does.
bool packs(Type* type) {
  return type->isPointerTy() || type->isIEEELikeFPTy() ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

Intrinsic::ID reduction_for(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::FAdd: return Intrinsic::vector_reduce_fadd;
    default: return Intrinsic::not_intrinsic;
  }
}

}  // namespace

Value* Widener::widen_access(Instruction& access) {
  Value* address = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  if (access.isAtomic() || (access.isVolatile() && !is_local(address))) return lane_by_lane(access);
  const Shape shape = shapes_.of(address);
  const auto once = [&]() -> Value* {
    // Of several stores to one address the last counts.
    Instruction* scalar = copy(access, [&](Value* operand) {
      if (operand == address && (isa<LoadInst>(access) || access.getOperand(0) != address)) return first(operand);
      if (shapes_.of(operand).is_uniform()) return first(operand);
      Value* idle = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, mask_bits(), builder_.getTrue());
      return lane_of(lanes(operand), type, builder_.CreateXor(idle, 31));
    });
    return isa<LoadInst>(access) ? splat(scalar) : nullptr;
  };
  if (shape.is_uniform()) return once();
  if (!packs(type)) return lane_by_lane(access);

  const auto size = static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(type).getFixedValue());
  const std::int64_t factor = shape.stride / size;
  if (!shape.is_linear() || shape.stride % size != 0 || factor < -1 || factor > max_factor) {
    return access_anywhere(access);
  }
  return either(
      builder_, holds(address), [&] { return factor == 0 ? once() : access_run(access, static_cast<int>(factor)); },
      [&] { return access_anywhere(access); }, true);
}

// The lanes' elements are `factor` apart. With -1 they run backwards.
Value* Widener::access_run(Instruction& access, int factor) {
  Type* type = getLoadStoreType(&access);
  const auto width = static_cast<int>(width_);
  const int length = width * std::abs(factor);
  SmallVector<int> element_of(width), lane_at(length, width);  // Lane `width` is from a second operand.
  for (int lane = 0; lane < width; ++lane) {
    element_of[lane] = factor < 0 ? width - 1 - lane : lane * factor;
    lane_at[element_of[lane]] = lane;
  }
  const auto to_memory_order = [&](Value* vector) {
    return factor == 1 ? vector
                       : builder_.CreateShuffleVector(vector, Constant::getNullValue(vector->getType()), lane_at);
  };
  Value* start = first(getLoadStorePointerOperand(&access));
  if (factor < 0) start = builder_.CreateGEP(type, start, builder_.getInt64(1 - width));
  const Align align = commonAlignment(getLoadStoreAlignment(&access), access.getDataLayout().getTypeStoreSize(type));
  Value* mask = to_memory_order(mask_);
  Instruction* vector =
      isa<LoadInst>(access)
          ? builder_.CreateMaskedLoad(FixedVectorType::get(type, length), start, align, mask)
          : builder_.CreateMaskedStore(to_memory_order(lanes(access.getOperand(0))), start, align, mask);
  vector->copyMetadata(access, LLVMContext::MD_tbaa);
  if (isa<StoreInst>(access)) return nullptr;
  return factor == 1 ? vector : builder_.CreateShuffleVector(vector, element_of);
}

Value* Widener::access_anywhere(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  // Where there is no instruction for it, LLVM would write a branch for each lane.
  const std::uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  if ((size != 4 && size != 8) || (isa<StoreInst>(access) && target_.level != detail::cpu_level::avx512)) {
    return lane_by_lane(access);
  }
  Value* addresses = lanes(getLoadStorePointerOperand(&access));
  const Align align = getLoadStoreAlignment(&access);
  Instruction* vector = isa<LoadInst>(access)
                            ? builder_.CreateMaskedGather(wide_type(type), addresses, align, mask_,
                                                          Constant::getNullValue(wide_type(type)))
                            : builder_.CreateMaskedScatter(lanes(access.getOperand(0)), addresses, align, mask_);
  vector->copyMetadata(access, LLVMContext::MD_tbaa);
  return isa<LoadInst>(access) ? vector : nullptr;
}

Value* Widener::widen_update(AtomicRMWInst& update) {
  const Shape shape = shapes_.of(update.getPointerOperand());
  const bool combines = update.use_empty() ? reduction_for(update.getOperation()) != Intrinsic::not_intrinsic
                                           : update.getOperation() == AtomicRMWInst::Add;
  if (!combines || !shape.is_linear() || shape.stride != 0 || update.isVolatile() || update.getType()->isVectorTy()) {
    return lane_by_lane(update);
  }
  return either(
      builder_, holds(update.getPointerOperand()), [&] { return update_once(update); },
      [&] { return lane_by_lane(update); }, true);
}

// Gives what the lanes' updates would, one straight after another.
Value* Widener::update_once(AtomicRMWInst& update) {
  Type* type = update.getType();
  const Intrinsic::ID reduction = reduction_for(update.getOperation());
  Value* address = first(update.getPointerOperand());
  Value* values = blend(mask_, lanes(update.getValOperand()), splat(getReductionIdentity(reduction, type, {})));
  Value* unused = PoisonValue::get(wide_type(type));
  if (type->isFloatingPointTy()) {
    // Each addition rounds, so they are done in order on the value in memory.
    Type* bits = builder_.getIntNTy(type->getPrimitiveSizeInBits());
    LoadInst* initial = builder_.CreateAlignedLoad(bits, address, update.getAlign());
    initial->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
    BasicBlock *retry = new_block(builder_, "retry"), *done = new_block(builder_);
    builder_.CreateBr(retry);
    builder_.SetInsertPoint(retry);
    PHINode* expected = builder_.CreatePHI(bits, 2);
    Value* sum = builder_.CreateFAddReduce(builder_.CreateBitCast(expected, type), values);
    Value* outcome =
        builder_.CreateAtomicCmpXchg(address, expected, builder_.CreateBitCast(sum, bits), update.getAlign(),
                                     update.getOrdering(), AtomicOrdering::Monotonic, update.getSyncScopeID());
    expected->addIncoming(initial, initial->getParent());
    expected->addIncoming(builder_.CreateExtractValue(outcome, 0), retry);
    builder_.CreateCondBr(builder_.CreateExtractValue(outcome, 1), done, retry);
    builder_.SetInsertPoint(done);
    return unused;
  }
  Value* total = builder_.CreateIntrinsic(reduction, values->getType(), values);
  Value* old = copy(update, [&](Value* operand) { return operand == update.getPointerOperand() ? address : total; });
  if (update.use_empty()) return unused;
  Value* sums = values;
  for (unsigned distance = 1; distance < width_; distance *= 2) {
    Value* moved = builder_.CreateShuffleVector(Constant::getNullValue(sums->getType()), sums,
                                                createSequentialMask(width_ - distance, width_, 0));
    sums = builder_.CreateAdd(sums, moved);
  }
  return builder_.CreateAdd(builder_.CreateSub(sums, values), splat(old));
}

}  // namespace sheaf::compiler::cpu
