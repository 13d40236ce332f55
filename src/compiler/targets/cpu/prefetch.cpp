// Decides which of a work-item's loads stream through global memory, so that vector code asks for their data early.
//
// A kernel alternates between bursts of loads, arithmetic and bursts of stores, a work-group at a time. A processor's
// own prefetcher runs only a little ahead of the latest load, so memory would be idle for most of that time.
#include <llvm/IR/PatternMatch.h>

#include "compiler/targets/cpu/widener.hpp"

namespace sheaf::compiler::cpu {
namespace {

using namespace PatternMatch;

// Whether the value is about a work-group's size, or less.
bool is_short(const Value* step) {
  if (const auto* cast = dyn_cast<CastInst>(step)) return is_short(cast->getOperand(0));
  if (const auto* constant = dyn_cast<ConstantInt>(step)) return constant->getValue().abs().ule(detail::max_group_size);
  const auto* argument = dyn_cast<Argument>(step);
  return argument != nullptr && argument->getArgNo() == param::local_size;
}

// Whether the value moves by only a little in each round of the loop, as an index along a row does.
bool creeps(Value* value, const Loop& loop) {
  if (loop.isLoopInvariant(value)) return true;
  Value *left = nullptr, *right = nullptr;
  if (auto* phi = dyn_cast<PHINode>(value)) {
    return phi->getParent() == loop.getHeader() && all_of(phi->incoming_values(), [&](Value* next) {
             return loop.isLoopInvariant(next) ||
                    (match(next, m_c_Add(m_Specific(phi), m_Value(right))) && is_short(right));
           });
  }
  const APInt* factor = nullptr;
  if (match(value, m_Mul(m_Value(left), m_APInt(factor)))) return factor->ule(16) && creeps(left, loop);
  if (match(value, m_Shl(m_Value(left), m_APInt(factor)))) return factor->ule(4) && creeps(left, loop);
  if (!isa<CastInst, GetElementPtrInst>(value) && !match(value, m_AddLike(m_Value(), m_Value()))) return false;
  return all_of(cast<Instruction>(value)->operand_values(), [&](Value* operand) { return creeps(operand, loop); });
}

// Whether the address comes of taking an id apart into three indices or more, so that its runs are short.
bool has_short_runs(Value* address, const Shapes& shapes) {
  SetVector<Value*> sources, divisors;
  sources.insert(address);
  for (unsigned i = 0; i < sources.size(); ++i) {
    auto* source = dyn_cast<Instruction>(sources[i]);
    if (source == nullptr || shapes.of(source).is_uniform() || source->mayReadFromMemory()) continue;
    if (source->isIntDivRem()) divisors.insert(source->getOperand(1));
    sources.insert_range(source->operand_values());
  }
  return divisors.size() >= 2;
}

}  // namespace

bool is_streaming(Instruction& access, const LoopInfo& loops) {
  Value* address = getLoadStorePointerOperand(&access);
  // The rest is private, local or kept across a barrier, and so in the cache.
  if (isa<Argument, AllocaInst, GlobalVariable>(getUnderlyingObject(address, 0))) return false;
  const Loop* loop = loops.getLoopFor(access.getParent());
  return loop == nullptr || creeps(address, *loop);
}

bool is_worth_prefetching(Instruction& access, const Shapes& shapes) {
  return is_streaming(access, shapes.schedule().loops()) &&
         !has_short_runs(getLoadStorePointerOperand(&access), shapes);
}

void prefetch_beyond(Builder& builder, Value* start, std::uint64_t bytes) {
  constexpr std::uint64_t distance = 2048, line = 64;
  for (std::uint64_t offset = 0; offset < bytes; offset += line) {
    builder.CreateIntrinsic(
        Intrinsic::prefetch, {start->getType()},
        {builder.CreatePtrAdd(start, builder.getInt64(distance + offset)), /*write*/ builder.getInt32(0),
         /*locality*/ builder.getInt32(3), /*data*/ builder.getInt32(1)});
  }
}

}  // namespace sheaf::compiler::cpu
