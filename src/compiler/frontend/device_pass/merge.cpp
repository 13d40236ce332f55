#include "compiler/frontend/device_pass/merge.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

#include "compiler/builtin_names.hpp"
#include "compiler/callers.hpp"
#include "compiler/frontend/attributes/group_statics.hpp"
#include "compiler/kernel_records.hpp"

namespace sheaf::compiler::device_pass {
namespace {

// On a `SYCL_EXTERNAL` function: the name of the body that the host's pass gave it.
constexpr llvm::StringLiteral host_body_attribute = "sheaf-host-body";

llvm::Expected<std::unique_ptr<llvm::Module>> take_bitcode(llvm::GlobalVariable& variable) {
  const llvm::StringRef bytes = llvm::cast<llvm::ConstantDataArray>(variable.getInitializer())->getRawDataValues();
  auto module = llvm::parseBitcodeFile({bytes.drop_back(), "the device pass"}, variable.getContext());
  variable.eraseFromParent();
  return module;
}

// Ends the builder's block with a call that passes on the arguments and the result of the function that it is in.
void forward_to(llvm::IRBuilder<>& builder, llvm::Function& callee) {
  const auto arguments = llvm::map_to_vector(builder.GetInsertBlock()->getParent()->args(),
                                             [](llvm::Argument& each) -> llvm::Value* { return &each; });
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
  if (call->getType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(call);
  }
}

// `function` keeps its body under another name. Its own name and its users go to a function that calls `device_body`.
void divert(llvm::Function& function, llvm::Function& device_body) {
  llvm::Function* entry =
      llvm::Function::Create(function.getFunctionType(), function.getLinkage(), "", function.getParent());
  entry->copyAttributesFrom(&function);
  entry->removeFnAttr(llvm::Attribute::Memory);
  entry->setComdat(function.getComdat());
  entry->takeName(&function);
  function.replaceAllUsesWith(entry);
  function.setName(entry->getName() + ".host");
  function.setComdat(nullptr);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  entry->addFnAttr(host_body_attribute, function.getName());
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(entry->getContext(), "", entry));
  forward_to(builder, device_body);
}

bool has_dynamic_initializer(const llvm::GlobalVariable& variable) {
  return llvm::any_of(callers_of(variable),
                      [](const llvm::Function* user) { return user->getSection() == ".text.startup"; });
}

class Merger {
 public:
  Merger(llvm::Module& host, std::unique_ptr<llvm::Module> device) : host_(host), device_(std::move(device)) {
    group_locals_.insert_range(annotated_variables(*device_, group_local_annotation));
  }

  void run() {
    for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(device_->aliases())) {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
    add_kernels();
    add_externals();
    for (std::size_t i = 0; i < reached_.size(); ++i) visit(*reached_[i]);
    keep_annotations(*device_,
                     [&](llvm::Value* value) { return reached_.contains(llvm::cast<llvm::Constant>(value)); });
    drop_what_the_host_has();
    for (llvm::GlobalObject& object : device_->global_objects()) separate(object);
    list_roots();
    // The linker has reported its own errors.
    if (!llvm::Linker::linkModules(host_, std::move(device_))) connect();
  }

 private:
  using Connection = std::function<void(llvm::Function&)>;

  void add_root(llvm::Function* function, Connection connection) {
    if (!function) return;
    reached_.insert(function);
    roots_.push_back(function);
    connections_.push_back(std::move(connection));
  }

  void add_kernels() {
    llvm::DenseMap<std::uint64_t, llvm::GlobalVariable*> twins;
    for (const auto& [record, number] : annotated_with_integer(*device_, pair_annotation)) {
      twins[number] = llvm::cast<llvm::GlobalVariable>(record);
    }
    for (const auto& [record, number] : annotated_with_integer(host_, pair_annotation)) {
      const KernelRecord own(*llvm::cast<llvm::GlobalVariable>(record));
      if (!twins.contains(number)) {
        host_.getContext().emitError("sheaf: the device pass has made no code for the kernel '" + own.name() + "'");
        continue;
      }
      const KernelRecord twin(*twins[number]);
      add_root(twin.item(), [own](llvm::Function& item) { own.set_item(&item); });
      add_root(twin.span(), [own](llvm::Function& span) { own.set_span(&span); });
    }
  }

  void add_externals() {
    for (llvm::GlobalValue* value : annotated_values(*device_, external_annotation)) {
      auto* function = llvm::dyn_cast<llvm::Function>(value);
      if (!function || function->isDeclarationForLinker() || function->isDiscardableIfUnused()) continue;
      llvm::Function* own = host_.getFunction(function->getName());
      if (!own || own->isDeclaration()) {
        reached_.insert(function);
        exported_.insert(function);
        continue;
      }
      add_root(function, [own](llvm::Function& body) {
        if (body.getFunctionType() == own->getFunctionType() && !body.isVarArg()) return divert(*own, body);
        own->getContext().emitError("sheaf: the SYCL_EXTERNAL function '" + llvm::demangle(own->getName()) +
                                    "' takes or returns a type that is different in the device pass");
      });
    }
  }

  // The host's variable that kernels are to use in place of `variable`, or null. A `device_global` is one.
  llvm::GlobalVariable* shared_with_host(const llvm::GlobalVariable& variable) const {
    if (variable.isConstant() || variable.hasPrivateLinkage() || group_locals_.contains(&variable)) return nullptr;
    llvm::GlobalVariable* own = host_.getNamedGlobal(variable.getName());
    return own && !own->isDeclaration() ? own : nullptr;
  }

  void visit(llvm::Constant& constant) {
    const auto reach_operands = [&](llvm::User& user) {
      for (llvm::Value* operand : user.operands()) {
        if (auto* used = llvm::dyn_cast_or_null<llvm::Constant>(operand)) reached_.insert(used);
      }
    };
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&constant);
    if (!variable || !shared_with_host(*variable)) reach_operands(constant);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&constant)) {
      for (llvm::Instruction& instruction : llvm::instructions(*function)) reach_operands(instruction);
    }
  }

  void drop_what_the_host_has() {
    device_->setModuleInlineAsm("");
    for (const char* name : {"llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"}) {
      if (llvm::GlobalVariable* list = device_->getNamedGlobal(name)) list->eraseFromParent();
    }
    if (llvm::NamedMDNode* node = device_->getNamedMetadata("llvm.ident")) node->eraseFromParent();
    // A debugger would find the variables here too, and without addresses.
    for (llvm::DICompileUnit* unit : device_->debug_compile_units()) unit->replaceGlobalVariables(nullptr);
  }

  void share(llvm::GlobalVariable& variable, llvm::GlobalVariable& own) {
    const llvm::DataLayout& layout = host_.getDataLayout();
    if (!variable.isDeclaration() &&
        layout.getTypeAllocSize(variable.getValueType()) != layout.getTypeAllocSize(own.getValueType())) {
      host_.getContext().emitError("sheaf: kernels use the variable '" + llvm::demangle(own.getName()) +
                                   "', which has another size in the device pass");
    }
    variable.setInitializer(nullptr);
    variable.setComdat(nullptr);
    variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    variable.setName(own.getName() + ".shared");
    stand_ins_.emplace_back(variable.getName().str(), &own);
  }

  // The linker takes an internal value only if something that it has taken refers to it.
  void separate(llvm::GlobalObject& object) {
    const bool is_reached = reached_.contains(&object);
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
    if (llvm::GlobalVariable* own = variable && is_reached ? shared_with_host(*variable) : nullptr) {
      return share(*variable, *own);
    }
    if (object.isDeclarationForLinker() || object.hasAppendingLinkage() || exported_.contains(&object)) return;
    if (is_reached && object.getName().starts_with("__sheaf_")) return;
    if (is_reached && variable && !variable->isConstant() && !group_locals_.contains(variable)) {
      if (has_dynamic_initializer(*variable)) {
        host_.getContext().emitError("sheaf: kernels use the variable '" + llvm::demangle(variable->getName()) +
                                     "', which only the device pass has, so its initialiser must be a constant");
      }
      // Other files may have this variable too.
      if (variable->hasExternalLinkage()) variable->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
      return;
    }
    if (auto* function = llvm::dyn_cast<llvm::Function>(&object)) function->addFnAttr(function_attribute);
    object.setComdat(nullptr);
    if (object.hasPrivateLinkage()) return;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setName(object.getName() + name_suffix);
  }

  void list_roots() {
    auto* type = llvm::ArrayType::get(llvm::PointerType::get(host_.getContext(), 0), roots_.size());
    device_->getOrInsertGlobal(root_list, type)->setInitializer(llvm::ConstantArray::get(type, roots_));
  }

  void connect() {
    for (const auto& [name, own] : stand_ins_) {
      llvm::GlobalValue* stand_in = host_.getNamedValue(name);
      stand_in->replaceAllUsesWith(own);
      stand_in->eraseFromParent();
    }
    llvm::GlobalVariable* list = host_.getNamedGlobal(root_list);
    for (const auto [index, connection] : llvm::enumerate(connections_)) {
      connection(*llvm::cast<llvm::Function>(list->getInitializer()->getAggregateElement(index)));
    }
    list->eraseFromParent();
  }

  static constexpr llvm::StringLiteral root_list = "sheaf.device_roots";

  llvm::Module& host_;
  std::unique_ptr<llvm::Module> device_;
  llvm::SmallPtrSet<const llvm::GlobalVariable*, 8> group_locals_;
  llvm::SmallPtrSet<const llvm::GlobalObject*, 8> exported_;  // Functions that only the device pass defines.
  llvm::SetVector<llvm::Constant*> reached_;
  std::vector<llvm::Constant*> roots_;
  std::vector<Connection> connections_;  // What to do with each root, once it is in the host's module.
  std::vector<std::pair<std::string, llvm::GlobalVariable*>> stand_ins_;
};

}  // namespace

void merge(llvm::Module& host) {
  llvm::GlobalVariable* bitcode = host.getNamedGlobal(bitcode_variable);
  if (!bitcode) return;
  llvm::Expected<std::unique_ptr<llvm::Module>> device = take_bitcode(*bitcode);
  if (!device) {
    return host.getContext().emitError("sheaf: cannot read the device pass: " + llvm::toString(device.takeError()));
  }
  place_group_statics(**device);
  Merger(host, std::move(*device)).run();
}

void restore_host_bodies(llvm::Module& host) {
  for (llvm::Function& entry : host) {
    if (!entry.hasFnAttribute(host_body_attribute)) continue;
    llvm::Function& host_body = *host.getFunction(entry.getFnAttribute(host_body_attribute).getValueAsString());
    entry.removeFnAttr(host_body_attribute);

    llvm::BasicBlock* in_kernel = &entry.front();
    llvm::BasicBlock* outside = llvm::BasicBlock::Create(host.getContext(), "", &entry);
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(host.getContext(), "", &entry, in_kernel));
    llvm::GlobalVariable* item = host.getOrInsertGlobal("__sheaf_item", builder.getPtrTy());
    item->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
    llvm::Value* running = builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(item));
    builder.CreateCondBr(builder.CreateIsNull(running), outside, in_kernel);
    builder.SetInsertPoint(outside);
    forward_to(builder, host_body);
  }
}

}  // namespace sheaf::compiler::device_pass
