// Turns a work-item's loads and stores into masked vector ones where the lanes' addresses prove to be in a row, and
// into gathers or an access for each lane elsewhere. Turns atomic updates of one address into one update for all lanes.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Whether it loads a structure of an array that is stored again, which needs no sorting of its fields into lanes.
bool is_copied_whole(const Instruction& access, int pitch) {
  return isa<LoadInst>(access) && pitch > 1 && pitch == static_cast<int>(element_count(access)) &&
         any_of(access.users(), IsaPred<StoreInst>);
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

std::optional<int> dense_pitch(const Instruction& access, const Shape& address) {
  const auto size = static_cast<std::int64_t>(
      access.getDataLayout().getTypeStoreSize(access.getAccessType()->getScalarType()).getFixedValue());
  if (!address.is_linear() || size == 0 || address.stride % size != 0) return {};
  const std::int64_t pitch = address.stride / size, count = element_count(access);
  const bool dense =
      pitch == 0 || (pitch == -1 && count == 1) || (pitch >= count && pitch <= std::min<std::int64_t>(4 * count, 16));
  return dense ? std::optional(static_cast<int>(pitch)) : std::nullopt;
}

Value* Widener::widen_access(Instruction& access) {
  Value* address = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  if (access.isAtomic() || (access.isVolatile() && !is_local(address))) return lane_by_lane(access);
  const Shape shape = shapes_.of(address);
  if (shape.is_uniform()) return access_once(access);
  if (!packs(type->getScalarType())) return lane_by_lane(access);
  const std::optional<int> pitch = dense_pitch(access, shape);
  if (!pitch) {
    Value* gathered = walks_through_memory(access, shapes_) ? nullptr : gather(access);
    return gathered != nullptr ? gathered : access_each(access);
  }

  // Spreading a mask over the elements would cost more than the access, and AVX2 has no masks for narrow ones.
  const bool is_narrow =
      target_.level == detail::cpu_level::avx2 && !type->isPtrOrPtrVectorTy() && type->getScalarSizeInBits() < 32;
  const bool needs_all = *pitch > 1 || (*pitch != 0 && is_narrow && !access.hasMetadata(own_row_mark));
  Value* dense = needs_all ? both(holds(address), builder_.CreateNot(any(builder_.CreateNot(mask_)))) : holds(address);
  const auto as_guessed = [&] { return *pitch == 0 ? access_once(access) : access_run(access, *pitch, needs_all); };
  // This is seldom needed, so it is to be short.
  const auto otherwise = [&]() -> Value* {
    if (isa<StoreInst>(access)) return scatter(access);
    Value* gathered = gather(access);
    return gathered != nullptr ? gathered : lane_by_lane(access);
  };
  const bool spans_rows = target_.packed && width_ > target_.vector_bits() / 32 && !isa<Constant>(dense);
  if (spans_rows && *pitch == 1 && !type->isVectorTy() && !is_narrow && !access.hasMetadata(own_row_mark))
    return access_by_rows(access, otherwise);
  if (!is_copied_whole(access, *pitch)) return either(builder_, dense, as_guessed, otherwise, true);

  const auto in_memory_order = [&] {
    return builder_.CreateShuffleVector(joined_elements(otherwise(), *pitch), createInterleaveMask(width_, *pitch));
  };
  Value* all_elements = builder_.getAllOnesMask(ElementCount::getFixed(width_ * *pitch));
  const auto as_one_run = [&] { return load_run(access, first(address), all_elements); };
  Value* run = runs_[&access] = either(builder_, dense, as_one_run, in_memory_order, true);
  return pick_elements(access, run, *pitch);
}

Value* Widener::load_run(Instruction& load, Value* start, Value* mask) {
  Type* element = load.getType()->getScalarType();
  const std::uint64_t size = load.getDataLayout().getTypeStoreSize(element);
  Type* type = mask->getType()->getWithNewType(element);
  const bool ascends = shapes_.of(load.getOperand(0)).stride > 0;
  if (ascends && is_worth_prefetching(load, shapes_)) {
    prefetch_beyond(builder_, start, cast<FixedVectorType>(type)->getNumElements() * size);
  }
  CallInst* memory = builder_.CreateMaskedLoad(type, start, commonAlignment(getLoadStoreAlignment(&load), size), mask);
  memory->copyMetadata(load, LLVMContext::MD_tbaa);
  return memory;
}

// LLVM may hoist this to where no lane runs, and its code for a lane at a poison index reads outside the stack.
Value* Widener::last_running_lane() {
  Value* running = builder_.CreateOr(mask_bits(), 1);
  return builder_.CreateXor(builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, running, builder_.getTrue()), 31);
}

// Of several stores to one address the last counts.
Value* Widener::access_once(Instruction& access) {
  Instruction* scalar = access.clone();
  const unsigned address = isa<LoadInst>(access) ? 0 : 1;
  scalar->setOperand(address, first(access.getOperand(address)));
  if (isa<LoadInst>(access)) return splat(builder_.Insert(scalar));
  Value* value = access.getOperand(0);
  if (shapes_.of(value).is_uniform()) {
    scalar->setOperand(0, first(value));
  } else {
    scalar->setOperand(0, lane_of(lanes(value), value->getType(), last_running_lane()));
  }
  builder_.Insert(scalar);
  return nullptr;
}

// The `count` elements of a wide value, each a vector across the lanes, one after another.
Value* Widener::joined_elements(Value* value, unsigned count) {
  if (value->getType()->isVectorTy()) return value;
  SmallVector<Value*> elements;
  for (unsigned i = 0; i < count; ++i) elements.push_back(builder_.CreateExtractValue(value, i));
  return count == 1 ? elements[0] : concatenateVectors(builder_, elements);
}

Value* Widener::joined_elements(Instruction& store) {
  return joined_elements(lanes(store.getOperand(0)), element_count(store));
}

// `values` are the store's `joined_elements`.
Instruction* Widener::store_lane(Instruction& store, Value* values, unsigned lane, Value* address, Align align) {
  Value* own = getLoadStoreType(&store)->isVectorTy()
                   ? builder_.CreateShuffleVector(values, createStrideMask(lane, width_, element_count(store)))
                   : builder_.CreateExtractElement(values, lane);
  return builder_.CreateAlignedStore(own, address, align);
}

// The result of a load, from memory in which lane n's value starts at element `n * pitch`.
Value* Widener::pick_elements(Instruction& load, Value* memory, int pitch) {
  if (!load.getType()->isVectorTy()) return builder_.CreateShuffleVector(memory, createStrideMask(0, pitch, width_));
  Value* result = PoisonValue::get(wide_type(load.getType()));
  for (unsigned i = 0; i < element_count(load); ++i) {
    result =
        builder_.CreateInsertValue(result, builder_.CreateShuffleVector(memory, createStrideMask(i, pitch, width_)), i);
  }
  return result;
}

// The lanes' values start `pitch` elements apart. With -1 they run backwards. With `all`, every lane is running.
Value* Widener::access_run(Instruction& access, int pitch, bool all) {
  Type* element = getLoadStoreType(&access)->getScalarType();
  const auto width = static_cast<int>(width_), count = static_cast<int>(element_count(access));
  const auto in_order = [&](Value* vector) { return pitch < 0 ? builder_.CreateVectorReverse(vector) : vector; };
  SmallVector<int> sources;
  SmallVector<Constant*> used;
  for (int i = 0; i < width * std::abs(pitch); ++i) {
    used.push_back(builder_.getInt1(i % pitch < count));
    sources.push_back(i % pitch < count ? i % pitch * width + i / std::abs(pitch) : PoisonMaskElem);
  }
  Value* mask = all ? ConstantVector::get(used) : in_order(mask_);
  Value* start = first(getLoadStorePointerOperand(&access));
  if (pitch < 0) start = builder_.CreateGEP(element, start, builder_.getInt64(1 - width));
  const Align align = commonAlignment(getLoadStoreAlignment(&access), access.getDataLayout().getTypeStoreSize(element));
  // AVX2's masked stores take AMD's processors some twenty cycles each.
  if (isa<StoreInst>(access) && target_.level == detail::cpu_level::avx2 && pitch > count) {
    Value* values = joined_elements(access);
    for (unsigned lane = 0; lane < width_; ++lane) {
      Value* address = builder_.CreateConstGEP1_64(element, start, std::uint64_t{lane} * pitch);
      store_lane(access, values, lane, address, align)->copyMetadata(access, LLVMContext::MD_tbaa);
    }
    return nullptr;
  }
  if (isa<StoreInst>(access)) {
    Value* memory = pitch == count ? runs_.lookup(access.getOperand(0)) : nullptr;
    if (memory == nullptr) memory = in_order(builder_.CreateShuffleVector(joined_elements(access), sources));
    if (pitch == 1 && !isa<Constant>(mask) && access.hasMetadata(own_row_mark)) {
      // A masked store is slow on AMD's processors, and on none is its value forwarded to a load.
      Value* old = builder_.CreateAlignedLoad(memory->getType(), start, align);
      builder_.CreateAlignedStore(builder_.CreateSelect(mask, memory, old), start, align);
      return nullptr;
    }
    const auto whole = [&] {
      builder_.CreateAlignedStore(memory, start, align)->copyMetadata(access, LLVMContext::MD_tbaa);
    };
    const auto masked = [&] {
      builder_.CreateMaskedStore(memory, start, align, mask)->copyMetadata(access, LLVMContext::MD_tbaa);
    };
    store_streaming(access, start, memory, [&] {
      if (target_.level != detail::cpu_level::avx2 || all) return masked();
      if_else(builder_, any(builder_.CreateNot(mask)), masked, whole);
    });
    return nullptr;
  }
  return pick_elements(access, in_order(load_run(access, start, mask)), std::abs(pitch));
}

Value* Widener::widen_update(AtomicRMWInst& update) {
  Value* address = update.getPointerOperand();
  const Shape shape = shapes_.of(address);
  const auto guess = [&](function_ref<Value*()> fast) {
    return either(builder_, holds(address), fast, [&] { return lane_by_lane(update); }, true);
  };
  if (!shape.is_linear() || update.isVolatile() || !packs(update.getType())) return lane_by_lane(update);
  const bool combines = update.use_empty() ? reduction_for(update.getOperation()) != Intrinsic::not_intrinsic
                                           : update.getOperation() == AtomicRMWInst::Add;
  if (shape.stride == 0 && combines) return guess([&] { return update_once(update); });
  if (update.getSyncScopeID() != SyncScope::SingleThread || dense_pitch(update, shape) != 1)
    return lane_by_lane(update);
  // No other thread sees these addresses, and no two lanes have the same.
  return guess([&] {
    Value* old = builder_.CreateMaskedLoad(wide_type(update.getType()), first(address), update.getAlign(), mask_);
    Value* updated = buildAtomicRMWValue(update.getOperation(), builder_, old, lanes(update.getValOperand()));
    builder_.CreateMaskedStore(updated, first(address), update.getAlign(), mask_);
    return old;
  });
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
