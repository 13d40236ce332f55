// Turns the device library's ids and sizes into SPIR-V's.
//
// `group * size + local` becomes the global id, which a driver's vectoriser knows to be consecutive.
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/spirv.hpp"
#include "compiler/targets/spirv/spirv_steps.hpp"

namespace sheaf::compiler {
namespace {

// Gives every answer in 64 bits.
class Queries {
 public:
  Queries(llvm::Instruction& at, bool may_be_one_row)
      : builder_(at.getContext(), llvm::InstSimplifyFolder(at.getDataLayout())), module_(*at.getModule()) {
    builder_.SetInsertPoint(&at);
    if (!may_be_one_row) return;
    is_one_row_ = builder_.CreateIsNotNull(constant(detail::spirv::is_one_row_constant, 0));
    x_ = constant(detail::spirv::local_x_constant, 1);
    y_ = constant(detail::spirv::local_y_constant, 1);
  }

  llvm::Value* group_id(llvm::Value* axis) { return native("_Z12get_group_idj", axis); }
  llvm::Value* group_count(llvm::Value* axis) { return native("_Z14get_num_groupsj", axis); }

  llvm::Value* local_id(llvm::Value* axis) {
    constexpr const char* name = "_Z12get_local_idj";
    if (!is_one_row_) return native(name, axis);
    llvm::Value* linear = native(name, builder_.getInt32(0));
    llvm::Value* row = builder_.CreateUDiv(linear, x_);
    llvm::Value* unfolded =
        pick(axis, builder_.CreateURem(linear, x_), builder_.CreateURem(row, y_), builder_.CreateUDiv(row, y_));
    return builder_.CreateSelect(is_one_row_, unfolded, native(name, axis));
  }

  llvm::Value* local_size(llvm::Value* axis) {
    constexpr const char* name = "_Z14get_local_sizej";
    if (!is_one_row_) return native(name, axis);
    llvm::Value* z = builder_.CreateUDiv(native(name, builder_.getInt32(0)), builder_.CreateMul(x_, y_));
    return builder_.CreateSelect(is_one_row_, pick(axis, x_, y_, z), native(name, axis));
  }

  llvm::Value* global_id(llvm::Value* axis) {
    llvm::Value* own = native("_Z13get_global_idj", axis);
    if (!is_one_row_) return own;
    llvm::Value* first = builder_.CreateMul(group_id(axis), local_size(axis));
    return builder_.CreateSelect(is_one_row_, builder_.CreateAdd(first, local_id(axis)), own);
  }

  // Where the caller widens the answer again, it gets the original.
  void answer(llvm::Instruction& question, llvm::Value* word) {
    for (llvm::User* user : llvm::make_early_inc_range(question.users())) {
      if (llvm::isa<llvm::ZExtInst>(user) && user->getType() == word->getType() &&
          llvm::isa<llvm::CallInst>(question)) {
        user->replaceAllUsesWith(word);
      }
    }
    question.replaceAllUsesWith(builder_.CreateTrunc(word, question.getType()));
  }

 private:
  llvm::Value* pure_call(const char* name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
    const llvm::SmallVector<llvm::Type*, 2> parameters(arguments.size(), builder_.getInt32Ty());
    llvm::FunctionCallee callee = module_.getOrInsertFunction(name, llvm::FunctionType::get(result, parameters, false));
    auto* function = llvm::cast<llvm::Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return builder_.CreateCall(callee, arguments);
  }
  llvm::Value* native(const char* name, llvm::Value* axis) { return pure_call(name, builder_.getInt64Ty(), {axis}); }
  llvm::Value* constant(unsigned id, unsigned unless_set) {
    llvm::Value* value = pure_call("_Z20__spirv_SpecConstantii", builder_.getInt32Ty(),
                                   {builder_.getInt32(id), builder_.getInt32(unless_set)});
    return builder_.CreateZExt(value, builder_.getInt64Ty());
  }
  llvm::Value* pick(llvm::Value* axis, llvm::Value* x, llvm::Value* y, llvm::Value* z) {
    const auto is = [&](unsigned index) { return builder_.CreateICmpEQ(axis, builder_.getInt32(index)); };
    return builder_.CreateSelect(is(0), x, builder_.CreateSelect(is(1), y, z));
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;
  llvm::Module& module_;
  llvm::Value* is_one_row_ = nullptr;
  llvm::Value* x_ = nullptr;
  llvm::Value* y_ = nullptr;
};

// The axis if `value` is the answer to `query` at some width, or else null.
llvm::Value* axis_of(llvm::Value* value, llvm::StringRef query) {
  if (llvm::isa<llvm::ZExtInst>(value) || (llvm::isa<llvm::TruncInst>(value) && value->getType()->isIntegerTy(32))) {
    value = llvm::cast<llvm::Instruction>(value)->getOperand(0);
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call && call->getCalledOperand()->getName() == query ? call->getArgOperand(0) : nullptr;
}

llvm::Value* axis_of_global_id(llvm::Instruction& sum) {
  using namespace llvm::PatternMatch;
  llvm::Value* group = nullptr;
  llvm::Value* size = nullptr;
  llvm::Value* local = nullptr;
  if (!match(&sum, m_c_Add(m_Mul(m_Value(group), m_Value(size)), m_Value(local)))) return nullptr;
  if (axis_of(size, "sheaf.group_id")) std::swap(group, size);
  llvm::Value* axis = axis_of(local, "sheaf.local_id");
  return axis == axis_of(group, "sheaf.group_id") && axis == axis_of(size, "sheaf.local_size") ? axis : nullptr;
}

}  // namespace

void bind_work_item_queries(llvm::Module& module, bool may_be_one_row) {
  for (llvm::Function& function : module) {
    for (llvm::BinaryOperator* sum : instructions_in<llvm::BinaryOperator>(function)) {
      llvm::Value* axis = axis_of_global_id(*sum);
      if (!axis) continue;
      Queries queries(*sum, may_be_one_row);
      queries.answer(*sum, queries.global_id(axis));
    }
  }
  for (const auto& [name, query] : {std::pair{"sheaf.group_id", &Queries::group_id},
                                    {"sheaf.group_count", &Queries::group_count},
                                    {"sheaf.local_id", &Queries::local_id},
                                    {"sheaf.local_size", &Queries::local_size}}) {
    for (llvm::CallInst* call : calls_of(module.getFunction(name))) {
      Queries queries(*call, may_be_one_row);
      queries.answer(*call, (queries.*query)(call->getArgOperand(0)));
      call->eraseFromParent();
    }
  }
}

}  // namespace sheaf::compiler
