// Turns a work-item's loads and stores whose lanes lie apart into gathers, scatters or an access for each lane.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr std::uint64_t spare_bytes = 64;

// An address in which only one index differs between the lanes.
struct Indexed {
  Use* index;
  std::uint64_t scale;
};

std::optional<Indexed> as_indexed(Value* address, const Shapes& shapes) {
  std::optional<Indexed> found;
  while (!shapes.of(address).is_uniform()) {
    auto* step = dyn_cast<GetElementPtrInst>(address);
    if (step == nullptr) return {};
    auto type = gep_type_begin(step);
    for (Use& index : step->indices()) {
      if (!shapes.of(index).is_uniform()) {
        if (found || !index->getType()->isIntegerTy(64)) return {};
        found = {&index, type.getSequentialElementStride(step->getDataLayout()).getFixedValue()};
      }
      ++type;
    }
    address = step->getPointerOperand();
  }
  return found;
}

}  // namespace

bool walks_through_memory(Instruction& access, const Shapes& shapes) {
  auto* load = dyn_cast<LoadInst>(&access);
  if (load == nullptr || !is_streaming(*load, shapes.schedule().loops())) return false;
  SetVector<Value*> sources;
  sources.insert(load->getPointerOperand());
  for (unsigned i = 0; i < sources.size(); ++i) {
    auto* source = dyn_cast<Instruction>(sources[i]);
    if (source == nullptr || shapes.of(source).is_uniform()) continue;
    if (source->mayReadFromMemory() || source->getType()->isFloatingPointTy()) return false;
    sources.insert_range(source->operand_values());
  }
  return true;
}

// Those of the last running lane stand in for the idle ones'.
Value* Widener::without_idle_lanes(Value* value) {
  Value* own = lanes(value);
  const auto filled = [&] { return blend(mask_, own, splat(lane_of(own, value->getType(), last_running_lane()))); };
  return either(builder_, any(builder_.CreateNot(mask_)), filled, [&] { return own; });
}

// The address, were `index` zero.
Value* Widener::base_of(Value* address, const Use& index) {
  if (shapes_.of(address).is_uniform()) return first(address);
  auto* step = cast<GetElementPtrInst>(address);
  Value* base = base_of(step->getPointerOperand(), index);
  const auto indices = map_to_vector(
      step->indices(), [&](const Use& each) { return &each == &index ? builder_.getInt64(0) : first(each); });
  return builder_.CreateGEP(step->getSourceElementType(), base, indices);
}

// An access for each lane, with no branch. It serves where there is no gather instruction, and for all stores: AVX2
// cannot scatter, and AMD's processors do it in microcode.
Value* Widener::access_each(Instruction& access) {
  if (access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)) > spare_bytes) return lane_by_lane(access);
  if (spare_ == nullptr) {
    spare_ = variable(builder_, ArrayType::get(builder_.getInt8Ty(), spare_bytes));
    spare_->setAlignment(Align(spare_bytes));
    places_ = variable(builder_, wide_type(builder_.getPtrTy()));
    places_->setAlignment(Align(spare_bytes));
  }
  const auto place = [&](Type* type, unsigned lane) {
    return builder_.CreateLoad(type, builder_.CreateConstGEP1_32(type, places_, lane));
  };
  Value* address = getLoadStorePointerOperand(&access);
  Value* stored = isa<StoreInst>(access) ? access.getOperand(0) : nullptr;
  const std::optional<Indexed> indexed = as_indexed(address, shapes_);
  if (!indexed || (stored != nullptr && stored->getType()->isVectorTy())) {
    // The idle lanes go to the stack.
    spill(blend(mask_, lanes(address), splat(spare_)), places_);
    return access_at(access, stored != nullptr ? joined_elements(access) : nullptr,
                     [&](unsigned lane) { return place(builder_.getPtrTy(), lane); });
  }
  // The idle lanes repeat the access that counts last.
  Value* index = indexed->index->get();
  const bool is_signed = isa<SExtInst>(index);
  if (isa<SExtInst, ZExtInst>(index) && cast<CastInst>(index)->getSrcTy()->isIntegerTy(32)) {
    index = cast<CastInst>(index)->getOperand(0);
  }
  spill(without_idle_lanes(index), places_);
  Value* base = base_of(address, *indexed->index);
  Type* element = ArrayType::get(builder_.getInt8Ty(), indexed->scale);
  return access_at(access, stored != nullptr ? without_idle_lanes(stored) : nullptr, [&](unsigned lane) {
    Value* own = builder_.CreateIntCast(place(index->getType(), lane), builder_.getInt64Ty(), is_signed);
    return builder_.CreateGEP(element, base, own);
  });
}

// `stored` are a store's `joined_elements`.
Value* Widener::access_at(Instruction& access, Value* stored, function_ref<Value*(unsigned)> address_of_lane) {
  const Align align = std::min(getLoadStoreAlignment(&access), Align(spare_bytes));
  if (stored != nullptr) {
    for (unsigned lane = 0; lane < width_; ++lane) store_lane(access, stored, lane, address_of_lane(lane), align);
    return nullptr;
  }
  Type* type = access.getType();
  Value* values = PoisonValue::get(wide_type(type));
  SmallVector<Value*> loaded;
  for (unsigned lane = 0; lane < width_; ++lane) {
    loaded.push_back(builder_.CreateAlignedLoad(type, address_of_lane(lane), align));
    if (!type->isVectorTy()) values = builder_.CreateInsertElement(values, loaded.back(), lane);
  }
  if (!type->isVectorTy()) return values;
  return pick_elements(access, concatenateVectors(builder_, loaded), static_cast<int>(element_count(access)));
}

Value* Widener::gather_words(Instruction& load, Value* addresses, Type* word) {
  return builder_.CreateMaskedGather(wide_type(word), addresses, getLoadStoreAlignment(&load), mask_,
                                     Constant::getNullValue(wide_type(word)));
}

// Null where there is no instruction for it, as LLVM would write a branch for each lane.
Value* Widener::gather(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  if (!isa<LoadInst>(access) || size > 8 || !isPowerOf2_64(size)) return nullptr;
  Value* addresses = lanes(access.getOperand(0));
  Value* values = nullptr;
  if (size >= 4) {
    values = gather_words(access, addresses, type->isVectorTy() ? builder_.getIntNTy(size * 8) : type);
    cast<CallInst>(values)->copyMetadata(access, LLVMContext::MD_tbaa);
  } else if (getLoadStoreAlignment(&access) >= size) {
    // The aligned word that holds it lies in the same page. LLVM is not to know which object that is in.
    Value* numbers = builder_.CreatePtrToInt(addresses, wide_type(builder_.getInt64Ty()));
    Value* starts = builder_.CreateIntToPtr(builder_.CreateAnd(numbers, ~std::uint64_t{3}), addresses->getType());
    Value* words = builder_.CreateFreeze(gather_words(access, starts, builder_.getInt32Ty()));
    Value* shifts = builder_.CreateShl(builder_.CreateAnd(builder_.CreateTrunc(numbers, words->getType()), 3), 3);
    values = builder_.CreateTrunc(builder_.CreateLShr(words, shifts), wide_type(builder_.getIntNTy(size * 8)));
  } else {
    return nullptr;
  }
  if (!type->isVectorTy()) return builder_.CreateBitCast(values, wide_type(type));
  if (type->isPtrOrPtrVectorTy()) return nullptr;
  const unsigned count = element_count(access);
  Value* elements = builder_.CreateBitCast(values, FixedVectorType::get(type->getScalarType(), width_ * count));
  return pick_elements(access, elements, static_cast<int>(count));
}

// Where its code is to be short.
Value* Widener::scatter(Instruction& store) {
  Type* type = getLoadStoreType(&store);
  const std::uint64_t size = store.getDataLayout().getTypeStoreSize(type);
  if (target_.level != detail::cpu_level::avx512 || type->isVectorTy() || size < 4 || size > 8)
    return lane_by_lane(store);
  builder_
      .CreateMaskedScatter(lanes(store.getOperand(0)), lanes(store.getOperand(1)), getLoadStoreAlignment(&store), mask_)
      ->copyMetadata(store, LLVMContext::MD_tbaa);
  return nullptr;
}

}  // namespace sheaf::compiler::cpu
