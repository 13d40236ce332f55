// Turns a function as the front end wrote it for the host into one that means the same on any GPU.
//
// Nothing there throws, so `invoke` becomes `call`. The checks of sanitizers and the counters of coverage go. Where
// the C++ library would throw or abort, as `std::array::at` does, the kernel fails an assertion.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/options.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

bool starts_with_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

bool is_instrumentation(llvm::StringRef callee) {
  return starts_with_any(callee, {"__ubsan_", "__asan_", "__tsan_", "__msan_", "__sanitizer_", "llvm.ubsantrap",
                                  "llvm.instrprof.", "llvm.prefetch", "llvm.var.annotation"});
}

// A check that ends the program leaves a block with no way out, so the branches to it must go too.
void remove_instrumentation(llvm::CallInst& call) {
  llvm::BasicBlock* handler = call.getParent();
  if (call.doesNotReturn()) {
    for (llvm::BasicBlock* checker : llvm::to_vector(llvm::predecessors(handler))) {
      auto* branch = llvm::dyn_cast<llvm::BranchInst>(checker->getTerminator());
      if (!branch || !branch->isConditional()) continue;
      branch->setCondition(llvm::ConstantInt::getBool(call.getContext(), branch->getSuccessor(0) != handler));
    }
  }
  replace(call, llvm::PoisonValue::get(call.getType()));
}

bool is_library_failure(llvm::StringRef callee) {
  return callee == "abort" || callee == "_ZSt9terminatev" || callee == "llvm.trap" ||
         (callee.starts_with("_ZSt") && callee.contains("__throw_"));
}

llvm::FunctionCallee assert_fail_in(llvm::Module& module) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type* text = types.getPtrTy();
  return module.getOrInsertFunction("__assert_fail", types.getVoidTy(), text, text, types.getInt32Ty(), text);
}

void fail_assertion(llvm::CallInst& call, llvm::StringRef callee) {
  llvm::IRBuilder<> builder(&call);
  const llvm::DILocation* place = call.getDebugLoc();
  const std::string what = llvm::demangle(callee);
  builder.CreateCall(
      assert_fail_in(*call.getModule()),
      {builder.CreateGlobalString(("no call of " + llvm::StringRef(what).split('(').first).str()),
       builder.CreateGlobalString(place ? place->getFilename() : "?"), builder.getInt32(place ? place->getLine() : 0),
       builder.CreateGlobalString(llvm::demangle(call.getFunction()->getName()))});
  call.eraseFromParent();
}

void strip_call(llvm::CallInst& call) {
  call.setTailCall(false);
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    // An empty one only holds the host's optimiser back.
    if (assembly->getAsmString().empty() && call.getType()->isVoidTy()) call.eraseFromParent();
    return;
  }
  const llvm::Function* function = call.getCalledFunction();
  if (!function) return call.setConvergent();

  const llvm::StringRef callee = function->getName();
  // The device library's own trap is the one that comes after an assertion has been recorded.
  const bool is_own_trap = callee == "llvm.trap" && call.getFunction()->getName().starts_with("_ZN5sheaf6kernel");
  llvm::IRBuilder<> builder(&call);
  if (is_instrumentation(callee)) {
    remove_instrumentation(call);
  } else if (starts_with_any(callee, {"llvm.threadlocal.address", "llvm.ptr.annotation"})) {
    replace(call, call.getArgOperand(0));
  } else if (is_library_failure(callee) && !is_own_trap) {
    fail_assertion(call, callee);
  } else if (callee.contains("__glibcxx_assert_fail") && call.arg_size() == 4) {
    builder.CreateCall(assert_fail_in(*call.getModule()),
                       {call.getArgOperand(3), call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2)});
    call.eraseFromParent();
  } else if (callee == "__printf_chk") {
    auto* type = llvm::FunctionType::get(call.getType(), {builder.getPtrTy()}, /*isVarArg=*/true);
    const llvm::SmallVector<llvm::Value*> arguments(llvm::drop_begin(call.args()));
    replace(call, builder.CreateCall(call.getModule()->getOrInsertFunction("printf", type), arguments));
  }
}

}  // namespace

void keep_portable_attributes(llvm::Function& function) {
  using llvm::Attribute;
  llvm::LLVMContext& context = function.getContext();
  // At -O0 every function is marked as never to be inlined.
  if (function.hasOptNone()) function.removeFnAttr(Attribute::NoInline);

  llvm::AttrBuilder kept(context);
  for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
    const bool is_portable =
        attribute.isStringAttribute()
            ? attribute.getKindAsString().starts_with("sheaf-")
            : llvm::is_contained({Attribute::NoInline, Attribute::AlwaysInline, Attribute::NoReturn, Attribute::Cold,
                                  Attribute::MustProgress, Attribute::Memory, Attribute::WillReturn},
                                 attribute.getKindAsEnum());
    if (is_portable) kept.addAttribute(attribute);
  }
  // Any function may hold a barrier until the optimiser has shown that it does not.
  if (!function.isDeclaration() || !function.doesNotAccessMemory()) kept.addAttribute(Attribute::Convergent);
  kept.addAttribute(Attribute::NoUnwind);
  function.setAttributes(function.getAttributes().removeFnAttributes(context).addFnAttributes(context, kept));
}

void strip_host_code(llvm::Function& function) {
  keep_portable_attributes(function);
  for (llvm::InvokeInst* invoke : instructions_in<llvm::InvokeInst>(function)) llvm::changeToCall(invoke);
  llvm::removeUnreachableBlocks(function);

  // In HIP mode clang has already said which operations may be fused.
  const bool contracts = options::contract && !function.hasFnAttribute(hip_device_attribute);
  for (llvm::Instruction* instruction : instructions_in(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
      strip_call(*call);
    } else if (contracts &&
               llvm::is_contained({llvm::Instruction::FAdd, llvm::Instruction::FSub, llvm::Instruction::FMul},
                                  instruction->getOpcode())) {
      instruction->setHasAllowContract(true);
    }
  }
}

}  // namespace sheaf::compiler
