// Fields are found by their offset, as clang is free to choose the type of an initialiser.
#include "compiler/kernel_records.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>

#include "compiler/builtin_names.hpp"

namespace sheaf::compiler {
namespace {

constexpr llvm::StringLiteral annotation_list = "llvm.global.annotations";

// An entry of the list is {annotated value, text, file, line, arguments}.
llvm::SmallVector<llvm::Constant*> annotation_entries(llvm::Module& module) {
  llvm::SmallVector<llvm::Constant*> entries;
  const llvm::GlobalVariable* list = module.getNamedGlobal(annotation_list);
  if (list && list->hasInitializer()) {
    for (llvm::Value* entry : list->getInitializer()->operands()) entries.push_back(llvm::cast<llvm::Constant>(entry));
  }
  return entries;
}

llvm::StringRef text_at(const llvm::Value* pointer) {
  llvm::StringRef text;
  return llvm::getConstantStringInfo(pointer, text) ? text : llvm::StringRef();
}

void set_annotation_entries(llvm::Module& module, llvm::ArrayRef<llvm::Constant*> entries) {
  llvm::GlobalVariable* list = module.getNamedGlobal(annotation_list);
  if (entries.empty()) return list->eraseFromParent();
  auto* type = llvm::ArrayType::get(entries[0]->getType(), entries.size());
  list->replaceInitializer(llvm::ConstantArray::get(type, entries));
}

bool is_well_formed(const llvm::GlobalVariable& record) {
  const llvm::DataLayout& layout = record.getDataLayout();
  return record.getValueType()->isStructTy() &&
         layout.getTypeAllocSize(record.getValueType()) == sizeof(detail::kernel_record) &&
         llvm::isa<llvm::ConstantStruct>(record.getInitializer());
}

}  // namespace

llvm::Constant* KernelRecord::field(std::size_t offset, llvm::Type* type) const {
  return llvm::ConstantFoldLoadFromConst(variable_->getInitializer(), type, llvm::APInt(64, offset),
                                         variable_->getDataLayout());
}

std::uint64_t KernelRecord::integer(std::size_t offset, unsigned width) const {
  llvm::Constant* value = field(offset, llvm::Type::getIntNTy(variable_->getContext(), width));
  return llvm::cast<llvm::ConstantInt>(value)->getZExtValue();
}

llvm::Function* KernelRecord::function(std::size_t offset) const {
  return llvm::dyn_cast<llvm::Function>(field(offset, variable_->getType())->stripPointerCastsAndAliases());
}

llvm::StringRef KernelRecord::name() const { return text_at(field(offsetof(Layout, name), variable_->getType())); }

void KernelRecord::set(std::size_t offset, llvm::Constant* value) const {
  auto* type = llvm::cast<llvm::StructType>(variable_->getValueType());
  llvm::SmallVector<llvm::Constant*, 16> fields;
  for (unsigned i = 0; i < type->getNumElements(); ++i) {
    fields.push_back(variable_->getInitializer()->getAggregateElement(i));
  }
  const unsigned index = variable_->getDataLayout().getStructLayout(type)->getElementContainingOffset(offset);
  fields[index] = value ? value : llvm::Constant::getNullValue(fields[index]->getType());
  variable_->setInitializer(llvm::ConstantStruct::get(type, fields));
}

void KernelRecord::add_bits(std::size_t offset, std::uint64_t bits, unsigned width) const {
  set(offset,
      llvm::ConstantInt::get(llvm::Type::getIntNTy(variable_->getContext(), width), integer(offset, width) | bits));
}

void KernelRecord::set_text(std::size_t offset, llvm::StringRef text) const {
  set(offset, text_constant(*variable_->getParent(), text));
}

llvm::SmallVector<KernelRecord> find_kernels(llvm::Module& module) {
  llvm::SmallVector<KernelRecord> kernels;
  for (llvm::GlobalVariable* variable : annotated_variables(module, kernel_annotation)) {
    if (variable->isDeclarationForLinker()) continue;
    if (is_well_formed(*variable)) {
      kernels.emplace_back(*variable);
    } else {
      module.getContext().emitError("sheaf: the kernel record '" + variable->getName() +
                                    "' is not a constant of the layout that this plug-in knows; use the headers and "
                                    "the plug-in of one Sheaf release, and a 64-bit target");
    }
  }
  return kernels;
}

llvm::SmallVector<llvm::GlobalValue*> annotated_values(llvm::Module& module, llvm::StringRef text) {
  llvm::SmallSetVector<llvm::GlobalValue*, 8> values;
  for (llvm::Constant* entry : annotation_entries(module)) {
    auto* value = llvm::dyn_cast<llvm::GlobalValue>(entry->getOperand(0)->stripPointerCasts());
    if (value && text_at(entry->getOperand(1)) == text) values.insert(value);
  }
  return {values.begin(), values.end()};
}

llvm::SmallVector<llvm::GlobalVariable*> annotated_variables(llvm::Module& module, llvm::StringRef text) {
  llvm::SmallVector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalValue* value : annotated_values(module, text)) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) variables.push_back(variable);
  }
  return variables;
}

llvm::SmallVector<std::pair<llvm::Value*, std::uint64_t>> annotated_with_integer(llvm::Module& module,
                                                                                 llvm::StringRef text) {
  llvm::SmallVector<std::pair<llvm::Value*, std::uint64_t>> values;
  for (llvm::Constant* entry : annotation_entries(module)) {
    if (text_at(entry->getOperand(1)) != text) continue;
    const llvm::Constant* arguments = llvm::cast<llvm::GlobalVariable>(entry->getOperand(4))->getInitializer();
    values.emplace_back(entry->getOperand(0), arguments->getAggregateElement(0U)->getUniqueInteger().getZExtValue());
  }
  return values;
}

void copy_annotations(llvm::GlobalValue& original, llvm::GlobalValue& copy) {
  llvm::Module& module = *original.getParent();
  llvm::SmallVector<llvm::Constant*> entries = annotation_entries(module);
  for (llvm::Constant* entry : annotation_entries(module)) {
    if (entry->getOperand(0) != &original) continue;
    llvm::SmallVector<llvm::Constant*> fields = {&copy};
    for (llvm::Value* field : llvm::drop_begin(entry->operands())) fields.push_back(llvm::cast<llvm::Constant>(field));
    entries.push_back(llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(entry->getType()), fields));
  }
  set_annotation_entries(module, entries);
}

void keep_annotations(llvm::Module& module, llvm::function_ref<bool(llvm::Value*)> is_kept) {
  llvm::SmallVector<llvm::Constant*> kept = annotation_entries(module);
  const std::size_t count = kept.size();
  llvm::erase_if(kept, [&](llvm::Constant* entry) { return !is_kept(entry->getOperand(0)); });
  if (kept.size() != count) set_annotation_entries(module, kept);
}

void drop_annotations(llvm::Module& module) {
  llvm::SmallVector<llvm::Constant*> kept = annotation_entries(module);
  const std::size_t count = kept.size();
  llvm::erase_if(kept, [](llvm::Constant* entry) { return text_at(entry->getOperand(1)).starts_with("sheaf."); });
  if (kept.size() != count) set_annotation_entries(module, kept);
}

llvm::GlobalVariable* text_constant(llvm::Module& module, llvm::StringRef text) {
  llvm::Constant* bytes = llvm::ConstantDataArray::getString(module.getContext(), text);
  auto* variable = new llvm::GlobalVariable(module, bytes->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::PrivateLinkage, bytes, "sheaf.text");
  variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  variable->setAlignment(llvm::Align(1));
  return variable;
}

}  // namespace sheaf::compiler
