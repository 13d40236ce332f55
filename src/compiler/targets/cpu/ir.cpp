// The tools of ir.hpp.
#include "compiler/targets/cpu/ir.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/llvm_version.hpp"
#include "compiler/source_places.hpp"

namespace sheaf::compiler::cpu {

void Passes::run(Function& function, StringRef pipeline) const {
  FunctionPassManager passes;
  cantFail(PassBuilder().parsePassPipeline(passes, pipeline));
  forget(function);
  passes.run(function, analyses_);
  forget(function);
}

void Passes::normalize(Function& function) const {
  run(function, "lower-switch");
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  BasicBlock* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  for (BasicBlock& block : function) {
    if (&block == exit || !succ_empty(&block)) continue;
    ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(exit));
  }
  ReturnInst::Create(function.getContext(), exit);
  run(function, "fix-irreducible,loop-simplify,lcssa");
}

void Passes::erase(Function& function) const {
  forget(function);
  function.eraseFromParent();
}

Function* function_like(Function& model, FunctionType* type, const Twine& name) {
  Function* function = Function::Create(type, GlobalValue::InternalLinkage, name, model.getParent());
  for (const Attribute attribute : model.getAttributes().getFnAttrs()) {
    static constexpr Attribute::AttrKind kept[] = {
        Attribute::UWTable,        Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeThread,
        Attribute::SanitizeMemory, Attribute::OptimizeForSize, Attribute::StackProtectStrong};
    if (attribute.isStringAttribute() || is_contained(kept, attribute.getKindAsEnum())) function->addFnAttr(attribute);
  }
  return function;
}

void start_function(Builder& builder, Function& function, const Function& model) {
  builder.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
  const DISubprogram* original = model.getSubprogram();
  if (original == nullptr) return;
  DIBuilder debug(*function.getParent(), true, original->getUnit());
  DISubprogram* own = debug.createFunction(
      original->getFile(), function.getName(), function.getName(), original->getFile(), original->getLine(),
      debug.createSubroutineType(debug.getOrCreateTypeArray({})), original->getLine(), DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit | DISubprogram::SPFlagOptimized);
  debug.finalizeSubprogram(own);
  function.setSubprogram(own);
  builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), original->getLine(), 0, own));
}

BasicBlock* split_off_variables(Function& function) {
  BasicBlock* old = &function.getEntryBlock();
  BasicBlock* start = BasicBlock::Create(function.getContext(), "start", &function, old);
  BranchInst::Create(old, start);
  BranchInst* branch =
      BranchInst::Create(start, BasicBlock::Create(function.getContext(), "variables", &function, start));
  for (Instruction& instruction : make_early_inc_range(*old)) {
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(branch->getIterator());
  }
  return start;
}

Function* copy_from(Function& source, BasicBlock* start) {
  Function* copy =
      Function::Create(source.getFunctionType(), GlobalValue::InternalLinkage, source.getName(), source.getParent());
  copy->setAttributes(source.getAttributes());
  copy->setSubprogram(source.getSubprogram());
  ValueToValueMapTy copies;
  for (Argument& argument : source.args()) copies[&argument] = copy->getArg(argument.getArgNo());
  BasicBlock* entry = CloneBasicBlock(&source.getEntryBlock(), copies, "", copy);
  copies[&source.getEntryBlock()] = entry;
  entry->getTerminator()->setSuccessor(0, start);
  for (BasicBlock* block : depth_first(start)) copies[block] = CloneBasicBlock(block, copies, "", copy);

  const RemapFlags flags = RF_NoModuleLevelChanges | RF_IgnoreMissingLocals;
  const auto left_behind = [&](Value* value) { return isa_and_nonnull<Instruction>(value) && !copies.count(value); };
  for (Instruction& instruction : instructions(*copy)) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      phi->removeIncomingValueIf([&](unsigned i) { return !copies.count(phi->getIncomingBlock(i)); }, false);
    }
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (any_of(record.location_ops(), left_behind)) record.setKillLocation();
    }
    RemapInstruction(&instruction, copies, flags);
    RemapDbgRecordRange(source.getParent(), instruction.getDbgRecordRange(), copies, flags);
  }
  return copy;
}

AllocaInst* variable(Builder& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return new AllocaInst(type, 0, "", entry.begin());
}

BasicBlock* new_block(Builder& builder, const Twine& name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

namespace {

// Ends the block at the builder, which stays in it. Returns the block that holds what followed.
BasicBlock* break_block(Builder& builder) {
  BasicBlock* block = builder.GetInsertBlock();
  if (builder.GetInsertPoint() == block->end()) return new_block(builder);
  BasicBlock* rest = block->splitBasicBlock(builder.GetInsertPoint());
  block->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(block);
  return rest;
}

void resume_at(Builder& builder, BasicBlock* block) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(block, block->begin());
  builder.SetCurrentDebugLocation(location);
}

}  // namespace

Value* either(Builder& builder, Value* condition, function_ref<Value*()> then, function_ref<Value*()> otherwise,
              bool likely) {
  if (auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? then() : otherwise();
  BasicBlock* join = break_block(builder);
  BasicBlock* arms[] = {new_block(builder), new_block(builder)};
  builder.CreateCondBr(condition, arms[0], arms[1],
                       likely ? MDBuilder(builder.getContext()).createBranchWeights(32, 1) : nullptr);
  Value* results[2];
  for (const int arm : {0, 1}) {
    builder.SetInsertPoint(arms[arm]);
    results[arm] = arm == 0 ? then() : otherwise();
    arms[arm] = builder.CreateBr(join)->getParent();
  }
  resume_at(builder, join);
  if (results[0] == nullptr) return nullptr;
  PHINode* phi = builder.CreatePHI(results[0]->getType(), 2);
  for (const int arm : {0, 1}) phi->addIncoming(results[arm], arms[arm]);
  return phi;
}

void if_else(Builder& builder, Value* condition, function_ref<void()> then, function_ref<void()> otherwise) {
  either(
      builder, condition, [&]() -> Value* { return then(), nullptr; },
      [&]() -> Value* { return otherwise(), nullptr; });
}

void only_if(Builder& builder, Value* condition, function_ref<void()> then) {
  if_else(builder, condition, then, [] {});
}

void repeat(Builder& builder, Value* begin, Value* end, unsigned step, function_ref<void(Value*)> body,
            function_ref<Value*(Value*)> goes_on) {
  LLVMContext& context = builder.getContext();
  BasicBlock* after = break_block(builder);
  BasicBlock* head = new_block(builder);
  BasicBlock* before = builder.CreateBr(head)->getParent();
  builder.SetInsertPoint(head);
  PHINode* index = builder.CreatePHI(begin->getType(), 2);
  body(index);
  Value* next = builder.CreateNUWAdd(index, ConstantInt::get(begin->getType(), step));
  Value* again = builder.CreateICmpULT(next, end);
  if (goes_on) again = builder.CreateLogicalAnd(again, goes_on(next));
  BranchInst* latch = builder.CreateCondBr(again, head, after);
  index->addIncoming(begin, before);
  index->addIncoming(next, latch->getParent());

  Metadata* vectorized[] = {MDString::get(context, "llvm.loop.isvectorized"),
                            ConstantAsMetadata::get(builder.getInt32(1))};
  MDNode* hints =
      MDNode::getDistinct(context, {nullptr, MDNode::get(context, vectorized),
                                    MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  hints->replaceOperandWith(0, hints);
  latch->setMetadata(LLVMContext::MD_loop, hints);
  resume_at(builder, after);
}

bool follows(Instruction* from, function_ref<bool(Instruction&)> found, function_ref<bool(Instruction&)> stop) {
  SmallPtrSet<BasicBlock*, 16> seen;
  SmallVector<Instruction*> work;
  const auto go_past = [&](Instruction* instruction) {
    if (!instruction->isTerminator()) return work.push_back(instruction->getNextNode());
    for (BasicBlock* next : successors(instruction)) {
      if (seen.insert(next).second) work.push_back(&next->front());
    }
  };
  for (go_past(from); !work.empty();) {
    Instruction* instruction = work.pop_back_val();
    if (found(*instruction)) return true;
    if (!stop(*instruction)) go_past(instruction);
  }
  return false;
}

bool precedes(Instruction* to, function_ref<bool(Instruction&)> found, function_ref<bool(Instruction&)> stop) {
  SmallPtrSet<BasicBlock*, 16> seen;
  SmallVector<Instruction*> work;
  const auto go_before = [&](Instruction* instruction) {
    if (Instruction* previous = instruction->getPrevNode()) return work.push_back(previous);
    for (BasicBlock* block : predecessors(instruction->getParent())) {
      if (seen.insert(block).second) work.push_back(block->getTerminator());
    }
  };
  for (go_before(to); !work.empty();) {
    Instruction* instruction = work.pop_back_val();
    if (found(*instruction)) return true;
    if (!stop(*instruction)) go_before(instruction);
  }
  return false;
}

Value* address_of(Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return getLoadStorePointerOperand(&instruction);
}

Value* in_parts(Builder& builder, ArrayRef<Value*> vectors, unsigned length,
                function_ref<Value*(ArrayRef<Value*>)> operation) {
  const unsigned width = cast<FixedVectorType>(vectors[0]->getType())->getNumElements();
  if (width == length) return operation(vectors);
  SmallVector<Value*> results;
  for (unsigned start = 0; start < width; start += length) {
    results.push_back(operation(map_to_vector(vectors, [&](Value* vector) {
      return builder.CreateShuffleVector(vector, createSequentialMask(start, length, 0));
    })));
  }
  return results.size() == 1 ? results[0] : concatenateVectors(builder, results);
}

void inline_each(ArrayRef<CallInst*> calls) {
  for (CallInst* call : calls) {
    InlineFunctionInfo info;
    static_cast<void>(InlineFunction(*call, info));
  }
}

Function* internal_copy(Function& original) {
  ValueToValueMapTy values;
  Function* copy = CloneFunction(&original, values);
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  return copy;
}

CallInst* call_runtime(Builder& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

Value* thread_variable(Builder& builder, StringRef name) {
  GlobalVariable* variable = builder.GetInsertBlock()->getModule()->getOrInsertGlobal(name, builder.getPtrTy());
  variable->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(variable);
}

std::string source_line(const Instruction& instruction) {
  const DILocation* place = users_place_of(instruction);
  if (place == nullptr) return instruction.getModule()->getSourceFileName();
  return (place->getFilename() + ":" + Twine(place->getLine())).str();
}

}  // namespace sheaf::compiler::cpu
