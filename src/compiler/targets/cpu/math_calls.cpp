// Turns calls of libm into calls with no side effect, and finds their vector forms in glibc's libmvec or among ours.
#include <dlfcn.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include <numbers>

#include "compiler/targets/cpu/accurate_math.hpp"
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

// The functions that have no effect but on `errno`, which kernels do not have.
constexpr StringLiteral pure_functions[] = {
    "acos",  "acosh", "asin",  "asinh", "atan",      "atan2",     "atanh",  "cbrt",   "cos",    "cosh",
    "erf",   "erfc",  "exp",   "exp10", "exp2",      "expm1",     "fdim",   "fmod",   "hypot",  "ilogb",
    "ldexp", "log",   "log10", "log1p", "log2",      "logb",      "lrint",  "lround", "pow",    "scalbn",
    "sin",   "sinh",  "sqrt",  "tan",   "nextafter", "remainder", "tgamma", "tanh",   "llrint", "llround",
    "j0",    "j1",    "jn",    "y0",    "y1",        "yn"};

// The name for `double` of a pure function, or nothing.
StringRef pure_stem(StringRef name) {
  if (is_contained(pure_functions, name)) return name;
  return name.consume_back("f") && is_contained(pure_functions, name) ? name : "";
}

StringRef stem_of(const Function& function) {
  return pure_stem(function.isIntrinsic() ? function.getName().split('.').second.split('.').first : function.getName());
}

bool is_sincos(StringRef name) { return name == "sincos" || name == "sincosf"; }

// Only the second has a vector form. x86-64 passes a complex `float` as one vector, and a `double` as two numbers.
CallInst* cabs_as_hypot(CallInst* call) {
  const Function* callee = call->getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || !is_contained({"cabs", "cabsf"}, callee->getName())) return call;
  Builder builder(call);
  SmallVector<Value*> parts(call->args());
  if (parts.size() == 1 && parts[0]->getType()->isVectorTy()) {
    parts = {builder.CreateExtractElement(parts[0], std::uint64_t{0}), builder.CreateExtractElement(parts[0], 1)};
  }
  Type* type = call->getType();
  if (parts.size() != 2 || parts[0]->getType() != type) return call;
  CallInst* hypot = builder.CreateCall(
      call->getModule()->getOrInsertFunction(type->isFloatTy() ? "hypotf" : "hypot", type, type, type), parts);
  call->replaceAllUsesWith(hypot);
  call->eraseFromParent();
  return hypot;
}

// A program is linked where it is compiled, and libm's linker script brings libmvec in. Older ones have less.
bool libmvec_has(const std::string& symbol) {
  static void* const library = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
  return library != nullptr && dlsym(library, symbol.c_str()) != nullptr;
}

// Null if libmvec lacks it.
Function* libmvec_function(const CallInst& call, StringRef stem, unsigned lanes) {
  Type* type = call.getType();
  const bool is_avx512 = lanes * type->getScalarSizeInBits() == 512;
  const std::string symbol = ("_ZGV" + Twine(is_avx512 ? "e" : "d") + "N" + Twine(lanes) +
                              std::string(call.arg_size(), 'v') + "_" + stem + (type->isFloatTy() ? "f" : ""))
                                 .str();
  if (!libmvec_has(symbol)) return nullptr;
  Type* vector = FixedVectorType::get(type, lanes);
  auto* signature = FunctionType::get(vector, SmallVector<Type*>(call.arg_size(), vector), false);
  Module& module = *call.getCalledFunction()->getParent();
  auto* function = cast<Function>(module.getOrInsertFunction(symbol, signature).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

// For an exponential function: what its argument is multiplied by to give the exponent of 2. Otherwise zero.
double binary_exponent_factor(StringRef stem) {
  return StringSwitch<double>(stem)
      .Case("exp2", 1)
      .Case("exp", std::numbers::log2e)
      .Case("exp10", std::numbers::ln10 * std::numbers::log2e)
      .Default(0);
}

// In `double`, ours gain on libmvec's only where they share their work.
bool has_both_sine_and_cosine(const Value& angle) {
  const auto has = [&](StringRef stem) {
    return angle.hasUseList() && any_of(angle.users(), [&](const User* user) {
             const auto* call = dyn_cast<CallInst>(user);
             return call != nullptr && is_math_call(*call) && stem_of(*call->getCalledFunction()) == stem;
           });
  };
  return has("sin") && has("cos");
}

using Emitter = Value* (*)(Builder&, Value*);

// For the functions whose error in libmvec passes SYCL's limit, or comes within a tenth of an ulp of it. Its `tanh` is
// slow.
Emitter replacement_for(StringRef stem, bool is_float, bool must_be_accurate) {
  if (!must_be_accurate) return stem == "tanh" ? emit_tanh : nullptr;
  if (stem == "log1p") return emit_log1p;
  if (stem == "log" && is_float) return emit_log;
  if (stem == "expm1" && !is_float) return emit_expm1;
  return nullptr;
}

}  // namespace

bool is_math_function(StringRef name) {
  const bool is_complex = name.starts_with("c") && !pure_stem(name.drop_front()).empty();
  return !pure_stem(name).empty() || is_sincos(name) || is_complex || name == "carg" || name == "cargf";
}

bool is_math_call(const CallInst& call) {
  return call.getCalledFunction() != nullptr && !stem_of(*call.getCalledFunction()).empty();
}

// SYCL and HIP allow `rsqrt` 2 ulp, and the native functions more. The notes stay wherever these are inlined.
void mark_approximations(Module& module) {
  for (Function& function : module) {
    if (function.getName() != "__sheaf_rsqrtf" && !function.getName().starts_with("__sheaf_native_")) continue;
    for (Instruction& operation : instructions(function)) {
      if (operation.getOpcode() == Instruction::FDiv) {
        operation.setMetadata(LLVMContext::MD_fpmath, MDBuilder(module.getContext()).createFPMath(2));
      } else if (const auto* call = dyn_cast<CallInst>(&operation);
                 call != nullptr && is_math_call(*call) && function.getName() != "__sheaf_rsqrtf") {
        operation.setHasApproxFunc(true);
      }
    }
  }
}

bool purify_math_calls(Function& function) {
  bool changed = false;
  for (CallInst* call : all<CallInst>(function)) {
    call = cabs_as_hypot(call);
    const Function* callee = call->getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() ||
        (pure_stem(callee->getName()).empty() && !is_sincos(callee->getName())))
      continue;
    changed |= !call->doesNotAccessMemory();
    Builder builder(call);
    if (is_sincos(callee->getName())) {
      builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::sin, call->getOperand(0)), call->getOperand(1));
      builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::cos, call->getOperand(0)), call->getOperand(2));
      call->eraseFromParent();
    } else if (pure_stem(callee->getName()) == "sqrt") {
      call->replaceAllUsesWith(builder.CreateUnaryIntrinsic(Intrinsic::sqrt, call->getOperand(0), call));
      call->eraseFromParent();
    } else {
      call->setDoesNotAccessMemory();
      call->setDoesNotThrow();
      call->addFnAttr(Attribute::WillReturn);
    }
  }
  return changed;
}

VectorMath vector_math_function(const CallInst& call, const Target& target) {
  Function* callee = call.getCalledFunction();
  Type* type = call.getType();
  if (callee == nullptr || !callee->isDeclaration() || !(type->isFloatTy() || type->isDoubleTy())) return nullptr;
  if (!all_equal(callee->getFunctionType()->subtypes())) return nullptr;
  const StringRef stem = stem_of(*callee);
  if (stem.empty()) return nullptr;
  const bool must_be_accurate = !call.hasApproxFunc(), has_avx512 = target.level == detail::cpu_level::avx512;
  if (const double factor = must_be_accurate || !type->isFloatTy() ? 0 : binary_exponent_factor(stem); factor != 0) {
    return [=](Builder& builder, ArrayRef<Value*> arguments) {
      return emit_quick_power(builder, arguments[0], factor, has_avx512);
    };
  }
  // It is no longer than a call, which has to save every vector register.
  if (stem == "exp") {
    return [=](Builder& builder, ArrayRef<Value*> arguments) { return emit_exp(builder, arguments[0], has_avx512); };
  }
  if (const Emitter emit = replacement_for(stem, type->isFloatTy(), must_be_accurate)) {
    return [emit](Builder& builder, ArrayRef<Value*> arguments) { return emit(builder, arguments[0]); };
  }
  // For AVX-512, glibc's float exp10 errs by 3 ulp and its log10 by more. Their forms for AVX2 are within the limit.
  const bool is_loose = (stem == "exp10" || stem == "log10") && type->isFloatTy() && has_avx512;
  const unsigned lanes = target.lanes_of(type) / (must_be_accurate && is_loose ? 2 : 1);
  Function* function = libmvec_function(call, stem, lanes);
  if (function == nullptr) return nullptr;
  const auto library = [=](Builder& builder, ArrayRef<Value*> arguments) {
    return in_parts(builder, arguments, lanes,
                    [&](ArrayRef<Value*> parts) { return builder.CreateCall(function, parts); });
  };
  if ((stem == "sin" || stem == "cos") && (type->isFloatTy() || has_both_sine_and_cosine(*call.getArgOperand(0)))) {
    return [=, quarters = stem == "cos" ? 1U : 0U](Builder& builder, ArrayRef<Value*> arguments) {
      return emit_sine(builder, arguments[0], quarters, [&] { return library(builder, arguments); });
    };
  }
  if (stem == "pow") {
    return [=](Builder& builder, ArrayRef<Value*> arguments) {
      return emit_pow(builder, arguments[0], arguments[1], !must_be_accurate, has_avx512,
                      [&] { return library(builder, arguments); });
    };
  }
  // `sycl::cbrt` refines a `double` itself, as the scalar function needs that too.
  if (!must_be_accurate || stem != "cbrt" || !type->isFloatTy()) return library;
  return [=](Builder& builder, ArrayRef<Value*> arguments) {
    return refine_cube_root(builder, arguments[0], library(builder, arguments));
  };
}

bool has_vector_math(const CallInst& call, const Target& target) {
  return is_math_call(call) && vector_math_function(call, target) != nullptr;
}

void offer_vector_math(Function& function, const Target& target) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (CallInst* call : all<CallInst>(function)) {
    const Loop* loop = loops.getLoopFor(call->getParent());
    if (loop == nullptr || !loop->isInnermost() || getBooleanLoopAttribute(loop, "llvm.loop.isvectorized") ||
        !has_vector_math(*call, target)) {
      continue;
    }
    const unsigned lanes = target.lanes_of(call->getType());
    const StringRef scalar = call->getCalledOperand()->getName();
    Type* vector = FixedVectorType::get(call->getType(), lanes);
    Function* form = function_like(
        function, FunctionType::get(vector, SmallVector<Type*>(call->arg_size(), vector), false), "sheaf." + scalar);
    form->setDoesNotAccessMemory();
    form->setDoesNotThrow();
    form->setWillReturn();
    Builder builder(BasicBlock::Create(function.getContext(), "", form));
    builder.CreateRet(
        vector_math_function(*call, target)(builder, SmallVector<Value*>(make_pointer_range(form->args()))));
    const std::string parameters(call->arg_size(), 'v');
    VFABI::setVectorVariantNames(
        call, ("_ZGV_LLVM_N" + Twine(lanes) + parameters + "_" + scalar + "(" + form->getName() + ")").str());
  }
}

}  // namespace sheaf::compiler::cpu
