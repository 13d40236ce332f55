// Has a launch whose arrays are far larger than the cache write its results past it.
//
// An ordinary store first reads its line from memory, which is a third of a copy's traffic. A non-temporal one does
// not, but is slow unless the whole line is written at about the same time, and other threads may see it late.
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

// On a store: how many bytes its work-item moves to and from large arrays.
constexpr StringLiteral streaming_mark = "sheaf.streaming";
constexpr std::uint64_t line_bytes = 64, avx2_lanes = 8;
// A processor has only a few buffers in which to collect the parts of lines.
constexpr unsigned most_open_lines = 4;

// The place in the closure of the pointer that `address` is based on.
std::optional<std::int64_t> array_of(const Value* address) {
  const auto* pointer = dyn_cast<LoadInst>(getUnderlyingObject(address, 0));
  if (pointer == nullptr) return {};
  std::int64_t offset = 0;
  const Value* base = GetPointerBaseWithConstantOffset(pointer->getPointerOperand(), offset, pointer->getDataLayout());
  return is_parameter(base, param::closure) ? std::optional(offset) : std::nullopt;
}

// Whether it could tell another thread that a store has been made.
bool may_publish(Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    return !isa<IntrinsicInst>(call) && !marker_of(*call) && call->mayWriteToMemory() && !ends_program(*call);
  }
  const Value* address = address_of(instruction);
  return (instruction.isAtomic() || instruction.isVolatile()) && (address == nullptr || !is_local(address));
}

bool depends_on_data(Value* condition) {
  SetVector<Value*> sources;
  sources.insert(condition);
  for (unsigned i = 0; i < sources.size(); ++i) {
    auto* source = dyn_cast<Instruction>(sources[i]);
    if (source == nullptr || is_fixed(source, Within::row)) continue;
    if (source->mayReadFromMemory()) return true;
    sources.insert_range(source->operand_values());
  }
  return false;
}

// Whether neighbours all run the block once, but for those at the edges of the data.
bool is_run_by_all(BasicBlock* block, const Shapes& shapes, const DominatorTree& before,
                   const PostDominatorTree& after) {
  if (shapes.schedule().loops().getLoopFor(block) != nullptr) return false;
  for (const DomTreeNode* node = before.getNode(block)->getIDom(); node != nullptr; node = node->getIDom()) {
    const auto* branch = cast<BranchInst>(node->getBlock()->getTerminator());
    if (branch->isUnconditional() || after.dominates(block, node->getBlock())) continue;
    if (!shapes.of(branch->getCondition()).is_uniform() && depends_on_data(branch->getCondition())) return false;
  }
  return true;
}

std::uint64_t size_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(access.getAccessType());
}

// The stores that each fill an array of their own, with no gaps.
SmallVector<StoreInst*> find_fills(Function& lanes, const Shapes& shapes, DenseSet<std::int64_t> unfit) {
  const DominatorTree before(lanes);
  const PostDominatorTree after(lanes);
  SmallVector<StoreInst*> fills;
  SmallPtrSet<const Value*, 8> addresses;
  for (StoreInst* store : all<StoreInst>(lanes)) {
    const Value* address = store->getPointerOperand();
    const std::optional<std::int64_t> array = array_of(address);
    if (!array) continue;
    const std::uint64_t size = size_of(*store);
    const bool is_dense = dense_pitch(*store, shapes.of(address)) && std::cmp_equal(shapes.of(address).stride, size);
    if (is_dense && size > 1 && isPowerOf2_64(size) && addresses.insert(address).second &&
        is_run_by_all(store->getParent(), shapes, before, after)) {
      fills.push_back(store);
    } else {
      unfit.insert(*array);
    }
  }
  erase_if(fills, [&](const StoreInst* store) { return unfit.contains(*array_of(store->getPointerOperand())); });
  const auto fills_part_of_a_line = [](const StoreInst* store) { return size_of(*store) * avx2_lanes < line_bytes; };
  if (count_if(fills, fills_part_of_a_line) > most_open_lines) erase_if(fills, fills_part_of_a_line);
  return fills;
}

}  // namespace

void mark_streaming_stores(const Kernel& kernel, Function& lanes, const Shapes& shapes) {
  DenseSet<std::int64_t> read;
  for (const Region& region : kernel.regions) {
    if (region.waits || any_of(instructions(*region.function), may_publish)) return;
    for (const LoadInst* load : all<LoadInst>(*region.function)) {
      if (const std::optional<std::int64_t> array = array_of(load->getPointerOperand())) read.insert(*array);
    }
  }
  const SmallVector<StoreInst*> fills = find_fills(lanes, shapes, read);
  std::uint64_t bytes = 0;
  for (const StoreInst* store : fills) bytes += size_of(*store);
  for (const LoadInst* load : all<LoadInst>(lanes)) {
    const std::optional<std::int64_t> array = array_of(load->getPointerOperand());
    if (array && shapes.of(load->getPointerOperand()).stride != 0 && read.erase(*array)) bytes += size_of(*load);
  }
  Constant* number = ConstantInt::get(Type::getInt64Ty(lanes.getContext()), bytes);
  for (StoreInst* store : fills) {
    store->setMetadata(streaming_mark, MDNode::get(lanes.getContext(), ConstantAsMetadata::get(number)));
  }
}

void Widener::store_streaming(Instruction& store, Value* start, Value* memory, function_ref<void()> otherwise) {
  const MDNode* mark = store.getMetadata(streaming_mark);
  if (mark == nullptr || target_.packed) return otherwise();
  const auto parameter = [&](unsigned index) {
    return builder_.CreateZExt(builder_.GetInsertBlock()->getParent()->getArg(index), builder_.getInt64Ty());
  };
  Value* moved = mdconst::extract<ConstantInt>(mark->getOperand(0));
  for (unsigned axis = 0; axis < 3; ++axis) {
    moved = builder_.CreateMul(moved, parameter(param::group_count + axis));
    moved = builder_.CreateMul(moved, parameter(param::local_size + axis));
  }
  Module& module = *store.getModule();
  LoadInst* cache =
      builder_.CreateLoad(moved->getType(), module.getOrInsertGlobal("__sheaf_cache_bytes", moved->getType()));
  cache->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
  Value* is_large = builder_.CreateICmpUGT(builder_.CreateLShr(moved, 1), cache);

  const std::uint64_t size = size_of(store), piece = std::min(size * width_, line_bytes);
  Value* address = builder_.CreatePtrToInt(start, moved->getType());
  Value* misplaced = builder_.CreateAnd(address, piece - 1);
  if (piece < line_bytes && !kernel_.has_one_axis) {
    // The rest of a line that a row shares with another group would come much later.
    Value* row =
        builder_.CreateSub(address, builder_.CreateMul(parameter(kernel_.lane_param()), builder_.getInt64(size)));
    Value* length = builder_.CreateMul(parameter(kernel_.size_param()), builder_.getInt64(size));
    misplaced = builder_.CreateOr(misplaced, builder_.CreateAnd(builder_.CreateOr(row, length), line_bytes - 1));
  }
  Value* is_whole =
      builder_.CreateAnd(builder_.CreateIsNull(misplaced), builder_.CreateNot(any(builder_.CreateNot(mask_))));
  const auto past_the_cache = [&] {
    MDNode* one = MDNode::get(module.getContext(), ConstantAsMetadata::get(builder_.getInt32(1)));
    builder_.CreateAlignedStore(memory, start, Align(piece))->setMetadata(LLVMContext::MD_nontemporal, one);
  };
  if_else(builder_, builder_.CreateAnd(is_large, is_whole), past_the_cache, otherwise);
}

void fence_streaming_stores(Function& loops) {
  const auto is_streaming = [](const Instruction& each) { return each.hasMetadata(LLVMContext::MD_nontemporal); };
  if (none_of(instructions(loops), is_streaming)) return;
  for (ReturnInst* exit : all<ReturnInst>(loops)) Builder(exit).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
}

}  // namespace sheaf::compiler::cpu
