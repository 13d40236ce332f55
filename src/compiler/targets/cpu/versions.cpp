// Turns a kernel into a span function that picks, at each call, the version for the processor and the launch.
#include <llvm/ADT/StringExtras.h>

#include "compiler/targets/cpu/costs.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

using detail::cpu_level;

// Rows up to this length are faster packed, and up to the second with AVX2's shorter vectors.
constexpr unsigned max_packed_row = 4, max_narrow_row = 8;

StringRef features_of(cpu_level level) {
  return level == cpu_level::avx512 ? "avx2,fma,avx512f,avx512bw,avx512cd,avx512dq,avx512vl" : "avx2,fma";
}

// Writes a span as a row of alternatives, of which the first whose condition holds runs.
class Dispatcher {
 public:
  explicit Dispatcher(Function& model) : builder_(model.getContext()) {
    Type *pointer = builder_.getPtrTy(), *index = builder_.getInt64Ty();
    span_ = function_like(model, FunctionType::get(builder_.getVoidTy(), {pointer, pointer, index, index}, false),
                          model.getName() + ".span");
    start_function(builder_, *span_, model);
  }

  Builder& builder() { return builder_; }
  Function* span() const { return span_; }
  SmallVector<Value*> arguments() const { return SmallVector<Value*>(make_pointer_range(span_->args())); }

  Value* runs(const Target& target) {
    if (target.assumed) return builder_.getTrue();
    Value* level = span_->getParent()->getOrInsertGlobal("__sheaf_cpu_level", builder_.getInt32Ty());
    return builder_.CreateICmpSGE(builder_.CreateLoad(builder_.getInt32Ty(), level),
                                  builder_.getInt32(static_cast<int>(target.level)));
  }

  void when(Value* condition, FunctionCallee callee, ArrayRef<Value*> arguments) {
    BasicBlock *chosen = new_block(builder_), *other = new_block(builder_);
    builder_.CreateCondBr(condition, chosen, other);
    builder_.SetInsertPoint(chosen);
    otherwise(callee, arguments);
    builder_.SetInsertPoint(other);
  }

  void otherwise(FunctionCallee callee, ArrayRef<Value*> arguments) {
    if (callee) builder_.CreateCall(callee, arguments)->setTailCall();
    builder_.CreateRetVoid();
  }

 private:
  Builder builder_;
  Function* span_;
};

Value* get_frame(Dispatcher& dispatcher, const Kernel& kernel, Value* length, Value* rows) {
  Builder& builder = dispatcher.builder();
  if (kernel.frame.block_bytes == 0) return ConstantPointerNull::get(builder.getPtrTy());
  const unsigned block_items = kernel.frame.block_items;
  Value* items = builder.getInt32(block_items);
  if (kernel.keeps_items()) {
    items = builder.CreateMul(
        rows, builder.CreateAnd(builder.CreateAdd(length, builder.getInt32(block_items - 1)), -block_items));
  }
  Value* bytes =
      builder.CreateMul(builder.CreateZExt(items, builder.getInt64Ty()), builder.getInt64(kernel.frame.item_bytes()));
  return call_runtime(builder, "__sheaf_frame", builder.getPtrTy(), bytes);
}

// Whether no index can wrap round that the vector code counts on.
Value* indices_fit(Dispatcher& dispatcher, const Kernel& kernel, SmallVectorImpl<CallInst*>& tests) {
  Builder& builder = dispatcher.builder();
  SmallVector<Value*> arguments = map_to_vector(kernel.item->getFunctionType()->params(),
                                                [](Type* type) -> Value* { return Constant::getNullValue(type); });
  arguments[param::closure] = dispatcher.arguments()[0];
  for (unsigned axis = 0; axis < 3; ++axis) {
    for (const unsigned count : {param::group_count + axis, param::local_size + axis}) {
      const bool is_one = kernel.free && count >= param::local_size;
      arguments[count] = is_one ? builder.getInt32(1) : load_shape(builder, kernel, dispatcher.arguments()[1], count);
    }
  }
  Value* all_fit = builder.getTrue();
  for (const Region& region : kernel.regions) {
    if (region.indices_fit == nullptr) continue;
    all_fit = builder.CreateAnd(all_fit, tests.emplace_back(builder.CreateCall(region.indices_fit, arguments)));
  }
  return all_fit;
}

// Leaves the function as it is, with the code generator's quick way of choosing instructions.
void compile_quickly(Function& function) {
  function.removeFnAttr(Attribute::OptimizeForSize);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

}  // namespace

Value* load_shape(Builder& builder, const Kernel& kernel, Value* shape, unsigned parameter) {
  if (const unsigned axis = parameter - kernel.size_param(); axis < 3) {
    parameter = kernel.size_param() + kernel.launch_axis(axis);
  }
  if (parameter < param::local_size) {
    const std::size_t offset = offsetof(detail::launch_shape, groups) + 8 * (parameter - param::group_count);
    return builder.CreateLoad(builder.getInt64Ty(), offset_by(builder, shape, offset));
  }
  if (kernel.has_twins[parameter - param::local_size]) return builder.getInt32(1);
  const std::size_t offset = offsetof(detail::launch_shape, local) + 4 * (parameter - param::local_size);
  LoadInst* size = builder.CreateLoad(builder.getInt32Ty(), offset_by(builder, shape, offset));
  size->setMetadata(LLVMContext::MD_range,
                    MDBuilder(builder.getContext()).createRange(APInt(32, 0), APInt(32, detail::max_group_size + 1)));
  return size;
}

// Best first. A program that is built for AVX2 or more gets only the version that it asked for.
SmallVector<Target, 2> targets_of(const Function& function) {
  if (function.getParent()->getTargetTriple().getArch() != Triple::x86_64) return {};
  const auto given = to_vector(split(function.getFnAttribute("target-features").getValueAsString(), ','));
  const auto is_given = [&](char sign) {
    return [&given, sign](StringRef feature) { return is_contained(given, sign + feature.str()); };
  };
  SmallVector<Target, 2> targets;
  for (const cpu_level level : {cpu_level::avx512, cpu_level::avx2}) {
    const auto needed = to_vector(split(features_of(level), ','));
    if (all_of(needed, is_given('+'))) return {{level, true}};
    if (none_of(needed, is_given('-'))) targets.push_back({level, false});
  }
  return targets;
}

void compile_for(Function& function, const Target& target) {
  const std::string bits = std::to_string(target.vector_bits());
  function.addFnAttr("prefer-vector-width", bits);
  function.addFnAttr("min-legal-vector-width", "512");
  std::string features = function.getFnAttribute("target-features").getValueAsString().str();
  if (!target.assumed) {
    for (const StringRef feature : split(features_of(target.level), ',')) features += (",+" + feature).str();
    features += ",+bmi,+bmi2,+lzcnt,+movbe,+popcnt";
  }
  function.addFnAttr("target-features", StringRef(features + ",+f16c,+fast-gather").ltrim(','));
  use_half_instructions(function);
}

Function* build_span(const Kernel& kernel, const Passes& passes) {
  const bool has_vectors = any_of(kernel.regions, [](const Region& region) { return region.lanes != nullptr; });
  SmallVector<Target, 2> targets = kernel.sanitized ? SmallVector<Target, 2>() : targets_of(*kernel.item);
  // Scalar code gains from AVX2's other instructions, but not from wider vectors.
  if (!has_vectors && targets.size() == 2) targets.erase(targets.begin());
  if (kernel.lockstep && kernel.sub_group_size == 8 && !targets.empty()) {
    targets = {{cpu_level::avx2, targets.back().assumed}};
  }

  Dispatcher dispatcher(*kernel.item);
  Builder& builder = dispatcher.builder();
  SmallVector<Value*> arguments = dispatcher.arguments();
  dispatcher.when(builder.CreateICmpUGE(arguments[2], arguments[3]), {}, {});
  const auto size = [&](unsigned axis) {
    return load_shape(builder, kernel, arguments[1], kernel.size_param() + axis);
  };
  Value *length = size(0), *height = size(1);
  Value* rows = builder.CreateMul(height, size(2));
  const auto is_above = [&](Value* value, unsigned bound) {
    return builder.CreateICmpUGT(value, ConstantInt::get(value->getType(), bound));
  };
  const bool has_lockstep = kernel.has_sub_group_vectors();
  const bool packs = has_lockstep || (has_vectors && kernel.packs_short_rows);
  Value* fits = has_vectors ? is_above(length, shortest_vector_row(kernel) - 1) : builder.getTrue();
  Value* is_packed = builder.getTrue();
  if (has_lockstep) {
    fits = builder.CreateIsNull(builder.CreateAnd(length, kernel.sub_group_size - 1));
  } else if (packs) {
    is_packed = builder.CreateAnd(builder.CreateNot(is_above(length, max_packed_row)), is_above(rows, 1));
    fits = builder.CreateAnd(fits, builder.CreateNot(is_packed));
  }
  SmallVector<CallInst*> tests;
  Value* has_plain_indices = indices_fit(dispatcher, kernel, tests);
  fits = builder.CreateAnd(fits, has_plain_indices);
  is_packed = builder.CreateAnd(is_packed, has_plain_indices);

  Value* running = builder.CreateLoad(builder.getPtrTy(), thread_variable(builder, "__sheaf_item"));
  for (const std::size_t field :
       {offsetof(detail::cpu_work_item, local_memory), offsetof(detail::cpu_work_item, group_scratch)}) {
    arguments.push_back(builder.CreateLoad(builder.getPtrTy(), offset_by(builder, running, field)));
  }
  arguments.push_back(get_frame(dispatcher, kernel, length, rows));
  for (const Target& target : targets) {
    // That packed version has each region in both forms.
    if (has_lockstep && &target == &targets.back()) continue;
    Value* chosen = builder.CreateAnd(fits, dispatcher.runs(target));
    if (&target != &targets.back()) chosen = builder.CreateAnd(chosen, is_above(length, max_narrow_row));
    dispatcher.when(chosen, build_loops(kernel, &target, passes), arguments);
  }
  if (packs) {
    const Target packed{targets.back().level, targets.back().assumed, true};
    dispatcher.when(builder.CreateAnd(is_packed, dispatcher.runs(packed)), build_loops(kernel, &packed, passes),
                    arguments);
  }
  // With AVX2 these hardly ever run.
  Function* scalar = build_loops(kernel, nullptr, passes);
  if (has_lockstep) compile_quickly(*scalar);
  for (const Region& region : kernel.regions) {
    if (region.on_fiber != nullptr && region.lanes != nullptr && !region.waits) compile_quickly(*region.on_fiber);
  }
  dispatcher.otherwise(scalar, arguments);
  inline_each(tests);
  passes.run(*dispatcher.span(), "early-cse,dce");
  return dispatcher.span();
}

// A span that the headers wrote gets its vectors from LLVM's loop vectoriser, which is still to run.
Function* multiply_span(Function& span, const Passes& passes) {
  const SmallVector<Target, 2> targets = targets_of(span);
  const bool is_single_task = span.getArg(2)->use_empty();
  if (targets.empty() || is_single_task) return nullptr;
  SmallVector<Function*, 2> versions;
  for (const Target& target : targets) {
    Function* version = versions.emplace_back(internal_copy(span));
    version->setName(span.getName() + "." + target.name());
    if (inline_calls(*version)) passes.run(*version, "sroa<modify-cfg>,early-cse,simplifycfg");
    purify_math_calls(*version);
    if (passes_wide_vectors(*version)) {
      passes.erase(*version);
      return nullptr;
    }
    compile_for(*version, target);
    offer_vector_math(*version, target);
  }
  if (targets[0].assumed) return versions[0];
  Dispatcher dispatcher(span);
  for (const auto [target, version] : zip(targets, versions)) {
    dispatcher.when(dispatcher.runs(target), version, dispatcher.arguments());
  }
  dispatcher.otherwise(&span, dispatcher.arguments());
  return dispatcher.span();
}

}  // namespace sheaf::compiler::cpu
