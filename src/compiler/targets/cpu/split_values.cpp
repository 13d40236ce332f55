// Turns a work-item's own vectors, and its copies of small structures, into operations on scalars, each of which can
// then become a vector across work-items.
#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {
namespace {

constexpr std::uint64_t max_pieces = 16;

void split_copy(MemIntrinsic& copy) {
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  auto* transfer = dyn_cast<MemTransferInst>(&copy);
  if (length == nullptr || copy.isVolatile() || (transfer == nullptr && !isa<MemSetInst>(copy))) return;
  const Align piece = commonAlignment(Align(4), length->getZExtValue());
  const std::uint64_t size = piece.value(), count = length->getZExtValue() / size;
  if (count > max_pieces) return;

  Builder builder(&copy);
  Type* type = builder.getIntNTy(size * 8);
  SmallVector<Value*> pieces;
  for (std::uint64_t i = 0; i < count; ++i) {
    pieces.push_back(transfer != nullptr
                         ? builder.CreateAlignedLoad(type, offset_by(builder, transfer->getRawSource(), i * size),
                                                     std::min(piece, transfer->getSourceAlign().valueOrOne()))
                         : repeat_byte(builder, cast<MemSetInst>(copy).getValue(), type));
  }
  for (const auto [i, value] : enumerate(pieces)) {
    builder.CreateAlignedStore(value, offset_by(builder, copy.getRawDest(), i * size),
                               std::min(piece, copy.getDestAlign().valueOrOne()));
  }
  copy.eraseFromParent();
}

// LLVM's scalariser leaves casts between a vector and a scalar, which is how small vectors are passed to functions.
void split_cast(BitCastInst& cast) {
  Value* source = cast.getOperand(0);
  const bool packs = source->getType()->isVectorTy();
  if (packs == cast.getType()->isVectorTy() || !cast.getDataLayout().isLittleEndian()) return;
  auto* vector = llvm::cast<FixedVectorType>(packs ? source->getType() : cast.getType());
  Builder builder(&cast);
  const unsigned bits = vector->getScalarSizeInBits();
  Type* whole = builder.getIntNTy(bits * vector->getNumElements());
  Value* result = Constant::getNullValue(packs ? whole : vector);
  for (std::uint64_t i = 0; i < vector->getNumElements(); ++i) {
    if (packs) {
      Value* part = builder.CreateBitCast(builder.CreateExtractElement(source, i), builder.getIntNTy(bits));
      result = builder.CreateOr(builder.CreateShl(builder.CreateZExt(part, whole), i * bits), result);
    } else {
      Value* part = builder.CreateLShr(builder.CreateBitCast(source, whole), i * bits);
      part = builder.CreateBitCast(builder.CreateTrunc(part, builder.getIntNTy(bits)), vector->getElementType());
      result = builder.CreateInsertElement(result, part, i);
    }
  }
  cast.replaceAllUsesWith(builder.CreateBitCast(result, cast.getType()));
  cast.eraseFromParent();
}

}  // namespace

void split_values(Function& function, const Passes& passes) {
  for (MemIntrinsic* copy : all<MemIntrinsic>(function)) split_copy(*copy);
  for (BitCastInst* cast : all<BitCastInst>(function)) split_cast(*cast);
  passes.run(function, "scalarizer<load-store>,sroa<preserve-cfg>,scalarizer<load-store>,early-cse");
}

}  // namespace sheaf::compiler::cpu
