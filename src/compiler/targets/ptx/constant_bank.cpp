#include "compiler/targets/ptx/constant_bank.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/ptx.hpp"
#include "compiler/builtin_names.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

constexpr unsigned nvptx_constant_space = 4;
constexpr std::uint64_t bank_bytes = 64 * 1024;
constexpr llvm::Align least_bank_alignment = llvm::Align::Constant<16>();
// On the slot of a constant variable.
constexpr llvm::StringLiteral held_size_attribute = "sheaf-size";
constexpr llvm::StringLiteral held_alignment_attribute = "sheaf-alignment";

std::uint64_t bytes_of(const llvm::GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

void describe_constant_slots(DeviceModule& device) {
  for (const std::string& name : device.result.variables) {
    const llvm::GlobalVariable* key = device.job.host->getNamedGlobal(name);
    llvm::GlobalVariable* slot = device.module->getNamedGlobal(device.job.slot_of(name));
    if (!slot || !key->hasAttribute(constant_variable_attribute) || bytes_of(*key) == 0) continue;
    slot->addAttribute(held_size_attribute, std::to_string(bytes_of(*key)));
    slot->addAttribute(held_alignment_attribute, std::to_string(key->getAlign().valueOrOne().value()));
  }
}

// It only chooses the faster of two right ways, so it need not look at control flow.
bool may_differ_between_lanes(llvm::Value& address) {
  llvm::SmallSetVector<llvm::Value*, 16> sources;
  sources.insert(&address);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(sources[i])) {
      if (!argument->getParent()->hasFnAttribute(kernel_attribute)) return true;
    }
    auto* source = llvm::dyn_cast<llvm::Instruction>(sources[i]);
    if (!source) continue;
    if (llvm::isa<llvm::AllocaInst>(source) || source->isAtomic()) return true;
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(source)) {
      const llvm::StringRef name = call->getCalledOperand()->getName();
      if (!llvm::isa<llvm::IntrinsicInst>(call) || name.contains(".tid.") || name.contains(".lane")) return true;
    }
    sources.insert_range(source->operand_values());
  }
  return false;
}

// The table that a pointer is the start of, or the slot that it was loaded from. Otherwise null.
llvm::GlobalVariable* constant_at(llvm::Value& start, bool holds_variables) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&start)) {
    llvm::Value* slot = load->getPointerOperand()->stripPointerCasts();
    return holds_variables && is_constant_slot(*slot) ? llvm::cast<llvm::GlobalVariable>(slot) : nullptr;
  }
  auto* table = llvm::dyn_cast<llvm::GlobalVariable>(&start);
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer()) return nullptr;
  const auto* text = llvm::dyn_cast<llvm::ConstantDataArray>(table->getInitializer());
  return (text && text->isCString()) || table->getInitializer()->needsRelocation() ? nullptr : table;
}

// The one constant that all the ways to `address` start at, or null.
llvm::GlobalVariable* constant_behind(llvm::Value& address, bool holds_variables) {
  llvm::GlobalVariable* found = nullptr;
  llvm::SmallSetVector<llvm::Value*, 8> pointers;
  pointers.insert(&address);
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(pointers[i])) {
      pointers.insert(llvm::cast<llvm::User>(pointers[i])->getOperand(0));
    } else if (auto* phi = llvm::dyn_cast<llvm::PHINode>(pointers[i])) {
      pointers.insert_range(phi->operand_values());
    } else {
      llvm::GlobalVariable* constant = constant_at(*pointers[i], holds_variables);
      if (!constant || (found && constant != found)) return nullptr;
      found = constant;
    }
  }
  return found;
}

// Makes the twin in the bank of each address that `constant_behind` has traced to one constant.
class BankAddresses {
 public:
  explicit BankAddresses(llvm::GlobalVariable& start) : start_(start) {}

  llvm::Value* twin_of(llvm::Value* address) {
    if (llvm::Value* known = twins_.lookup(address)) return known;
    if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(address)) return twin_of(cast->getPointerOperand());
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(address)) return twin_of_phi(*phi);
    auto* step = llvm::dyn_cast<llvm::GEPOperator>(address);
    if (!step) return &start_;

    llvm::Value* base = twin_of(step->getPointerOperand());
    // A loop may have led back here.
    if (llvm::Value* known = twins_.lookup(address)) return known;
    llvm::IRBuilder<> builder(start_.getContext());
    if (auto* place = llvm::dyn_cast<llvm::Instruction>(step)) builder.SetInsertPoint(place);
    const llvm::SmallVector<llvm::Value*> indices(step->indices());
    llvm::Value* twin = builder.CreateGEP(step->getSourceElementType(), base, indices, "", step->getNoWrapFlags());
    twins_[address] = twin;
    return twin;
  }

 private:
  llvm::Value* twin_of_phi(llvm::PHINode& phi) {
    llvm::PHINode* twin = llvm::IRBuilder<>(&phi).CreatePHI(start_.getType(), phi.getNumIncomingValues());
    twins_[&phi] = twin;
    for (const auto [value, block] : llvm::zip_equal(phi.incoming_values(), phi.blocks())) {
      twin->addIncoming(twin_of(value), block);
    }
    return twin;
  }

  llvm::GlobalVariable& start_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> twins_;
};

struct Resident {
  llvm::GlobalVariable* constant = nullptr;
  std::uint64_t bytes = 0;
  llvm::Align alignment;
  llvm::SmallVector<llvm::LoadInst*> loads;
};

Resident resident_for(llvm::GlobalVariable& constant) {
  if (!is_constant_slot(constant)) return {&constant, bytes_of(constant), constant.getAlign().valueOrOne(), {}};
  const auto number = [&](llvm::StringRef name) {
    return std::stoull(constant.getAttribute(name).getValueAsString().str());
  };
  return {&constant, number(held_size_attribute), llvm::Align(number(held_alignment_attribute)), {}};
}

llvm::SmallVector<Resident> find_residents(llvm::Module& module, bool holds_variables) {
  llvm::MapVector<llvm::GlobalVariable*, Resident> residents;
  for (llvm::Function& function : module) {
    for (llvm::LoadInst* load : instructions_in<llvm::LoadInst>(function)) {
      llvm::GlobalVariable* constant = constant_behind(*load->getPointerOperand(), holds_variables);
      if (!constant || !load->isSimple() || may_differ_between_lanes(*load->getPointerOperand())) continue;
      Resident& resident = residents[constant];
      if (!resident.constant) resident = resident_for(*constant);
      resident.alignment = std::max({resident.alignment, load->getAlign(), least_bank_alignment});
      resident.loads.push_back(load);
    }
  }
  return llvm::to_vector(llvm::make_second_range(residents));
}

void move_to_bank(const Resident& resident) {
  llvm::GlobalVariable& constant = *resident.constant;
  const bool is_variable = is_constant_slot(constant);
  llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(constant.getContext()), resident.bytes);
  llvm::Constant* value = is_variable ? llvm::Constant::getNullValue(bytes) : constant.getInitializer();
  auto* start = new llvm::GlobalVariable(
      *constant.getParent(), value->getType(), /*isConstant=*/true,
      is_variable ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage, value,
      constant.getName() + llvm::StringRef(detail::ptx::held_variable_suffix), nullptr,
      llvm::GlobalValue::NotThreadLocal, nvptx_constant_space, /*isExternallyInitialized=*/is_variable);
  start->setAlignment(resident.alignment);
  BankAddresses addresses(*start);
  for (llvm::LoadInst* load : resident.loads) load->setOperand(0, addresses.twin_of(load->getPointerOperand()));
}

}  // namespace

// Linked modules share a weak one.
void define_slots(DeviceModule& device) {
  describe_constant_slots(device);
  for (llvm::GlobalVariable& slot : llvm::make_early_inc_range(device.module->globals())) {
    if (!slot.isDeclaration() || !device.is_slot(slot)) continue;
    for (llvm::User* user : llvm::to_vector(slot.users())) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user); load && load->getType()->isPointerTy()) mark_global(*load);
    }
    auto* defined =
        new llvm::GlobalVariable(*device.module, slot.getValueType(), /*isConstant=*/true,
                                 llvm::GlobalValue::WeakAnyLinkage, llvm::Constant::getNullValue(slot.getValueType()),
                                 "", &slot, llvm::GlobalValue::NotThreadLocal, nvptx_constant_space,
                                 /*isExternallyInitialized=*/true);
    defined->takeName(&slot);
    defined->setAttributes(slot.getAttributes());
    slot.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(defined, slot.getType()));
    slot.eraseFromParent();
  }
}

bool is_constant_slot(const llvm::Value& value) {
  const auto* slot = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  return slot && slot->hasAttribute(held_size_attribute);
}

void fill_constant_bank(llvm::Module& module, bool holds_variables) {
  std::uint64_t used = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == nvptx_constant_space)
      used += llvm::alignTo(bytes_of(variable), least_bank_alignment);
  }
  llvm::SmallVector<Resident> residents = find_residents(module, holds_variables);
  const auto rank = [](const Resident& each) { return std::pair(each.bytes, each.constant->getName()); };
  llvm::sort(residents, [&](const Resident& one, const Resident& other) { return rank(one) < rank(other); });
  for (const Resident& resident : residents) {
    // The assembler chooses the order, so each may need all of its padding.
    const std::uint64_t padding = resident.alignment.value() - least_bank_alignment.value();
    used += llvm::alignTo(resident.bytes, least_bank_alignment) + padding;
    if (used > bank_bytes) break;
    move_to_bank(resident);
  }
}

}  // namespace sheaf::compiler
