#include "compiler/targets/ptx/tensor_cores.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <sheaf/detail/matrix_blocks.hpp>

#include "compiler/builtin_names.hpp"
#include "compiler/lowering/importer.hpp"
#include "compiler/lowering/steps.hpp"

namespace sheaf::compiler {
namespace {

namespace nv = llvm::Intrinsic;
using Element = detail::matrix_element;

// Its operands are two words of A and then one of B for each step of the depth, and then the sums.
struct Product {
  Element left;
  Element right;
  bool sums_are_half;
  nv::ID instruction;
  nv::ID turing_step = nv::not_intrinsic;
};

constexpr Product products[] = {
    {Element::half, Element::half, false, nv::nvvm_mma_m16n8k16_row_col_f32_f32, nv::nvvm_mma_m16n8k8_row_col_f32_f32},
    {Element::half, Element::half, true, nv::nvvm_mma_m16n8k16_row_col_f16_f16, nv::nvvm_mma_m16n8k8_row_col_f16_f16},
    {Element::bfloat16, Element::bfloat16, false, nv::nvvm_mma_m16n8k16_row_col_bf16},
    {Element::tf32, Element::tf32, false, nv::nvvm_mma_m16n8k8_row_col_tf32},
    {Element::int8, Element::int8, false, nv::nvvm_mma_m16n8k16_row_col_s8},
    {Element::int8, Element::uint8, false, nv::nvvm_mma_m16n8k16_row_col_s8_u8},
    {Element::uint8, Element::int8, false, nv::nvvm_mma_m16n8k16_row_col_u8_s8},
    {Element::uint8, Element::uint8, false, nv::nvvm_mma_m16n8k16_row_col_u8},
};

// By the logarithm of the count, and by whether they transpose.
constexpr nv::ID block_loads[3][2] = {
    {nv::nvvm_ldmatrix_sync_aligned_m8n8_x1_b16, nv::nvvm_ldmatrix_sync_aligned_m8n8_x1_trans_b16},
    {nv::nvvm_ldmatrix_sync_aligned_m8n8_x2_b16, nv::nvvm_ldmatrix_sync_aligned_m8n8_x2_trans_b16},
    {nv::nvvm_ldmatrix_sync_aligned_m8n8_x4_b16, nv::nvvm_ldmatrix_sync_aligned_m8n8_x4_trans_b16},
};

const Product* product_for(const llvm::Function& function) {
  const auto* found =
      llvm::find_if(products, [&](const Product& each) { return each.instruction == function.getIntrinsicID(); });
  return found == std::end(products) ? nullptr : found;
}

unsigned constant_argument(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

llvm::SmallVector<llvm::Value*> members_of(llvm::IRBuilder<>& builder, llvm::Value* value) {
  if (!value->getType()->isStructTy()) return {value};
  llvm::SmallVector<llvm::Value*> members;
  for (unsigned i = 0; i < value->getType()->getStructNumElements(); ++i) {
    members.push_back(builder.CreateExtractValue(value, i));
  }
  return members;
}

void store_words(llvm::IRBuilder<>& builder, llvm::CallInst* result, llvm::Value* words) {
  result->setConvergent();
  for (const auto [index, member] : llvm::enumerate(members_of(builder, result))) {
    builder.CreateStore(builder.CreateBitCast(member, builder.getInt32Ty()),
                        builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), words, index));
  }
}

void lower_product(llvm::CallInst& call) {
  const Product& product = *llvm::find_if(products, [&](const Product& each) {
    return static_cast<unsigned>(each.left) == constant_argument(call, 0) &&
           static_cast<unsigned>(each.right) == constant_argument(call, 1) &&
           each.sums_are_half == (constant_argument(call, 2) != 0);
  });
  llvm::Function* instruction = nv::getOrInsertDeclaration(call.getModule(), product.instruction);
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<llvm::Value*> operands;
  const auto load_words = [&](llvm::Value* words, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      llvm::Value* address = builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), words, i);
      llvm::Value* word = builder.CreateLoad(builder.getInt32Ty(), address);
      operands.push_back(builder.CreateBitCast(word, instruction->getArg(operands.size())->getType()));
    }
  };
  const unsigned depth = detail::product_depth(product.left);
  load_words(call.getArgOperand(3), 2 * depth);
  load_words(call.getArgOperand(4), depth);
  load_words(call.getArgOperand(5), instruction->arg_size() - 3 * depth);
  store_words(builder, builder.CreateCall(instruction, operands), call.getArgOperand(5));
  call.eraseFromParent();
}

void lower_block_load(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* line = builder.CreateAddrSpaceCast(call.getArgOperand(2), builder.getPtrTy(group_space));
  const nv::ID load = block_loads[llvm::Log2_32(constant_argument(call, 0))][constant_argument(call, 1)];
  store_words(builder, builder.CreateIntrinsic(load, {line->getType()}, {line}), call.getArgOperand(3));
  call.eraseFromParent();
}

// LLVM has no intrinsic for it.
void lower_transposition(llvm::CallInst& call) {
  auto* assembly = llvm::InlineAsm::get(call.getFunctionType(), "movmatrix.sync.aligned.m8n8.trans.b16 $0, $1;", "=r,r",
                                        /*hasSideEffects=*/false);
  llvm::CallInst* move = llvm::IRBuilder<>(&call).CreateCall(assembly, {call.getArgOperand(0)});
  move->addFnAttr(llvm::Attribute::get(call.getContext(), ptx_assembly_attribute, baseline_assembly));
  move->addFnAttr(llvm::Attribute::WillReturn);
  move->setConvergent();
  move->setDoesNotAccessMemory();
  move->setDoesNotThrow();
  replace(call, move);
}

class PortableImporter : public Importer {
 public:
  using Importer::Importer;

 private:
  void copied(llvm::Function& function) override { strip_host_code(function); }
};

void add_plain_step(llvm::IRBuilder<>& builder, const Product& product, llvm::Function& plain, llvm::Value* a,
                    llvm::Value* b, llvm::MutableArrayRef<llvm::Value*> sums) {
  llvm::Type* pair_type = llvm::FixedVectorType::get(sums[0]->getType(), 2);
  llvm::Value* pair = llvm::PoisonValue::get(pair_type);
  for (const auto [index, sum] : llvm::enumerate(sums)) pair = builder.CreateInsertElement(pair, sum, index);
  pair = builder.CreateCall(&plain, {builder.getInt32(static_cast<unsigned>(product.left)),
                                     builder.getInt32(static_cast<unsigned>(product.right)), a, b,
                                     builder.CreateBitCast(pair, builder.getInt64Ty())});
  pair = builder.CreateBitCast(pair, pair_type);
  for (auto [index, sum] : llvm::enumerate(sums)) sum = builder.CreateExtractElement(pair, index);
}

void expand_product(llvm::CallInst& call, const Product& product, llvm::function_ref<llvm::Function&()> plain) {
  llvm::IRBuilder<> builder(&call);
  const unsigned depth = detail::product_depth(product.left);
  llvm::SmallVector<llvm::Value*> sums(llvm::drop_begin(call.args(), 3 * std::size_t{depth}));
  for (unsigned step = 0; step < depth; ++step) {
    llvm::Value* upper = call.getArgOperand(2 * step);
    llvm::Value* lower = call.getArgOperand(2 * step + 1);
    llvm::Value* b = call.getArgOperand(2 * depth + step);
    if (product.turing_step != nv::not_intrinsic) {
      sums.insert(sums.begin(), {upper, lower, b});
      llvm::CallInst* result = builder.CreateIntrinsic(product.turing_step, sums);
      result->setConvergent();
      sums = members_of(builder, result);
    } else {
      add_plain_step(builder, product, plain(), upper, b, llvm::MutableArrayRef(sums).take_front(2));
      add_plain_step(builder, product, plain(), lower, b, llvm::MutableArrayRef(sums).take_back(2));
    }
  }
  llvm::Value* result = llvm::PoisonValue::get(call.getType());
  for (const auto [index, sum] : llvm::enumerate(sums)) result = builder.CreateInsertValue(result, sum, index);
  replace(call, result);
}

}  // namespace

void use_tensor_cores(llvm::Module& module) {
  for (llvm::CallInst* call : calls_of(module.getFunction("sheaf_ptx_matrix_product"))) lower_product(*call);
  for (llvm::CallInst* call : calls_of(module.getFunction("sheaf_ptx_load_blocks"))) lower_block_load(*call);
  for (llvm::CallInst* call : calls_of(module.getFunction("sheaf_ptx_transpose_block"))) lower_transposition(*call);
}

bool is_matrix_product(const llvm::Function& function) { return product_for(function) != nullptr; }

void expand_matrix_products(llvm::Module& module, DeviceModule& device) {
  llvm::Function* imported = nullptr;
  const auto plain = [&]() -> llvm::Function& {
    if (!imported) imported = &PortableImporter(module).import(*device.library->getFunction("sheaf_ptx_block_product"));
    return *imported;
  };
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    const Product* product = product_for(*function);
    if (!product) continue;
    for (llvm::CallInst* call : calls_of(function)) expand_product(*call, *product, plain);
  }
  if (imported) flatten(module, device.optimizer);
}

}  // namespace sheaf::compiler
