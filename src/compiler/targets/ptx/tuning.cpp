#include "compiler/targets/ptx/tuning.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <sheaf/detail/builtins.hpp>

#include "compiler/lowering/math.hpp"

namespace sheaf::compiler {
namespace {

constexpr unsigned most_unrolled_iterations = 64;
constexpr unsigned most_unrolled_instructions = 8000;
// A work-item has 255 registers of four bytes.
constexpr unsigned largest_array_in_registers = 768;
constexpr llvm::Align widest_access = llvm::Align::Constant<16>();
constexpr unsigned smallest_byte_loop = 128;
constexpr unsigned most_pieces_in_flight = 8;

// Whether `index` changes in the loop, and would be a constant if this and the loops around it were unrolled.
bool follows_counters(llvm::Value& index, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  llvm::SmallSetVector<llvm::Value*, 8> sources;
  sources.insert(&index);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (llvm::isa<llvm::Constant>(sources[i])) continue;
    auto* source = llvm::dyn_cast<llvm::Instruction>(sources[i]);
    if (!source || llvm::isa<llvm::CallInst, llvm::AllocaInst>(source)) return false;
    if (llvm::isa<llvm::PHINode>(source) && !llvm::isa<llvm::SCEVAddRecExpr>(evolution.getSCEV(source))) return false;
    sources.insert_range(source->operand_values());
  }
  return !loop.isLoopInvariant(&index);
}

bool indexes_private_array(llvm::Instruction& instruction, const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                           unsigned largest_array) {
  auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  const auto* array = address ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(address)) : nullptr;
  if (!array || !array->isStaticAlloca()) return false;
  if (*array->getAllocationSize(array->getDataLayout()) > largest_array) return false;
  return llvm::any_of(address->indices(),
                      [&](llvm::Value* index) { return follows_counters(*index, loop, evolution); });
}

struct RequestUnrolling : llvm::PassInfoMixin<RequestUnrolling> {
  explicit RequestUnrolling(unsigned largest_array) : largest_array(largest_array) {}

  llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager&, llvm::LoopStandardAnalysisResults& analyses,
                              llvm::LPMUpdater&) const {
    const unsigned iterations = analyses.SE.getSmallConstantTripCount(&loop);
    const bool has_pragma = llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified;
    if (iterations == 0 || iterations > most_unrolled_iterations || has_pragma) return llvm::PreservedAnalyses::all();

    std::size_t size = 0;
    bool gains = false;
    for (llvm::BasicBlock* block : loop.blocks()) {
      size += block->size();
      for (llvm::Instruction& each : *block)
        gains = gains || indexes_private_array(each, loop, analyses.SE, largest_array);
    }
    if (gains && size * iterations <= most_unrolled_instructions) {
      llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
    }
    return llvm::PreservedAnalyses::all();
  }

  unsigned largest_array;
};

void copy_in_pieces(llvm::MemIntrinsic& call, llvm::Align piece, std::uint64_t count) {
  llvm::IRBuilder<> builder(&call);
  auto* type = llvm::FixedVectorType::get(builder.getInt32Ty(), piece.value() / 4);
  const auto value_at = [&](llvm::Value* index) -> llvm::Value* {
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
      return builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, copy->getRawSource(), index), piece);
    }
    llvm::Value* byte = builder.CreateZExt(llvm::cast<llvm::MemSetInst>(call).getValue(), builder.getInt32Ty());
    return builder.CreateVectorSplat(type->getNumElements(), builder.CreateMul(byte, builder.getInt32(0x01010101)));
  };
  const auto store_at = [&](llvm::Value* index, llvm::Value* value) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, call.getRawDest(), index), piece);
  };
  if (count > most_pieces_in_flight) {
    const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), call.getIterator());
    builder.SetInsertPoint(body);
    store_at(index, value_at(index));
  } else {
    llvm::SmallVector<llvm::Value*> values;
    for (std::uint64_t i = 0; i < count; ++i) values.push_back(value_at(builder.getInt64(i)));
    for (std::uint64_t i = 0; i < count; ++i) store_at(builder.getInt64(i), values[i]);
  }
  call.eraseFromParent();
}

}  // namespace

void approximate_math(llvm::Module& module) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    const llvm::StringRef name = function->isDeclaration() ? math_name_of(*function) : "";
    const bool has_short_form =
        llvm::is_contained({"sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "pow"}, name);
    if (!has_short_form || !function->getReturnType()->isFloatTy()) continue;
    for (llvm::CallInst* call : calls_of(function)) {
      if (!call->hasApproxFunc()) continue;
      call->setCalledFunction(
          module.getOrInsertFunction(("__sheaf_native_" + name + "f").str(), call->getFunctionType()));
    }
  }
}

void unroll_over_private_arrays(llvm::PassBuilder& builder, bool has_matrices) {
  // A `joint_matrix` has room for the smallest sub-groups, and a whole warp uses only a part of it.
  const unsigned slack = has_matrices ? detail::sub_group_size / detail::min_sub_group_size : 1;
  builder.registerLateLoopOptimizationsEPCallback([slack](llvm::LoopPassManager& passes, llvm::OptimizationLevel) {
    passes.addPass(RequestUnrolling(largest_array_in_registers * slack));
  });
}

void widen_copies(llvm::Function& function) {
  for (llvm::MemIntrinsic* call : instructions_in<llvm::MemIntrinsic>(function)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call->getLength());
    if (!length || call->isVolatile() || llvm::isa<llvm::MemMoveInst>(call)) continue;
    llvm::Align piece = std::min(call->getDestAlign().valueOrOne(), widest_access);
    if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(call))
      piece = std::min(piece, copy->getSourceAlign().valueOrOne());
    piece = llvm::commonAlignment(piece, length->getZExtValue());

    const std::uint64_t count = length->getZExtValue() / piece.value();
    const bool is_left_to_a_loop = length->getZExtValue() >= smallest_byte_loop;
    if (count != 0 && piece >= 4 && (piece == widest_access || is_left_to_a_loop)) copy_in_pieces(*call, piece, count);
  }
}

void narrow_indices(llvm::Function& function) {
  using namespace llvm::PatternMatch;
  for (llvm::BinaryOperator* shift : instructions_in<llvm::BinaryOperator>(function)) {
    llvm::Value* wide = nullptr;
    std::uint64_t distance = 0;
    if (!shift->getType()->isIntegerTy(64)) continue;
    if (!match(shift, m_AShr(m_Shl(m_Value(wide), m_SpecificInt(32)), m_ConstantInt(distance))) || distance > 32)
      continue;
    llvm::IRBuilder<> builder(shift);
    llvm::Value* index = builder.CreateSExt(builder.CreateTrunc(wide, builder.getInt32Ty()), shift->getType());
    replace(*shift, distance == 32 ? index : builder.CreateShl(index, 32 - distance, "", false, /*HasNSW=*/true));
  }
}

void pair_narrow_arithmetic(llvm::Module& module, Optimizer& optimizer) {
  const auto is_narrow = [](const llvm::Instruction& each) {
    return each.getType()->is16bitFPTy() && llvm::isa<llvm::BinaryOperator, llvm::IntrinsicInst>(each);
  };
  for (llvm::Function& function : module) {
    if (llvm::none_of(llvm::instructions(function), is_narrow)) continue;
    optimizer.run("slp-vectorizer,instcombine<no-verify-fixpoint>", function);
  }
}

}  // namespace sheaf::compiler
