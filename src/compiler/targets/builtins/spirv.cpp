// The device library for SPIR-V devices. LLVM's back end knows their built-ins by the names that OpenCL C gives them.
#include <sheaf/detail/group_fold.hpp>

#include "compiler/targets/builtins/c_library.hpp"
#include "compiler/targets/builtins/complex.hpp"
#include "compiler/targets/builtins/print_ring.hpp"
#include "compiler/targets/builtins/real.hpp"

namespace sheaf::kernel {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using Ballot = uint32_t __attribute__((ext_vector_type(4)));

// From the SPIR-V specification.
constexpr uint32_t workgroup_scope = 2;
constexpr uint32_t subgroup_scope = 3;
constexpr uint32_t acquire_release_all_memory = 0x8 | 0x100 | 0x200;

void control_barrier(uint32_t waiting, uint32_t ordering, uint32_t semantics)
    SHEAF_LLVM_NAME("_Z22__spirv_ControlBarrierjjj");
uint32_t shuffle(uint32_t scope, uint32_t value, uint32_t lane)
    SHEAF_LLVM_NAME("_Z30__spirv_GroupNonUniformShufflejjj");
Ballot ballot(uint32_t scope, bool vote) SHEAF_LLVM_NAME("_Z29__spirv_GroupNonUniformBallotjb");
[[gnu::const]] uint64_t mul_hi(uint64_t, uint64_t) SHEAF_LLVM_NAME("_Z6mul_himm");
[[gnu::const]] int64_t mul_hi(int64_t, int64_t) SHEAF_LLVM_NAME("_Z6mul_hill");

#define SHEAF_FOLDS(T, letter, Sum, Order)                                                            \
  T group_sum(uint32_t, uint32_t, T) SHEAF_LLVM_NAME("_Z17__spirv_Group" #Sum "Addjj" #letter);       \
  T group_minimum(uint32_t, uint32_t, T) SHEAF_LLVM_NAME("_Z17__spirv_Group" #Order "Minjj" #letter); \
  T group_maximum(uint32_t, uint32_t, T) SHEAF_LLVM_NAME("_Z17__spirv_Group" #Order "Maxjj" #letter);
SHEAF_FOLDS(std::int32_t, i, I, S)
SHEAF_FOLDS(uint32_t, j, I, U)
SHEAF_FOLDS(float, f, F, F)
SHEAF_FOLDS(int64_t, l, I, S)
SHEAF_FOLDS(uint64_t, m, I, U)
SHEAF_FOLDS(double, d, F, F)
#undef SHEAF_FOLDS

// The instructions take only constants, so it must be inlined.
template <class T, class Bits>
[[gnu::always_inline]] inline Bits fold(uint32_t scope, uint32_t kind, detail::fold_operation operation, Bits bits) {
  const auto value = __builtin_bit_cast(T, bits);
  return __builtin_bit_cast(Bits, operation == detail::fold_operation::sum       ? group_sum(scope, kind, value)
                                  : operation == detail::fold_operation::minimum ? group_minimum(scope, kind, value)
                                                                                 : group_maximum(scope, kind, value));
}

// The lowering replaces these once it has one kernel in hand.
[[gnu::const]] uint64_t group_id(unsigned axis) SHEAF_LLVM_NAME("sheaf.group_id");
[[gnu::const]] uint64_t group_count(unsigned axis) SHEAF_LLVM_NAME("sheaf.group_count");
[[gnu::const]] uint32_t local_id(unsigned axis) SHEAF_LLVM_NAME("sheaf.local_id");
[[gnu::const]] uint32_t local_size(unsigned axis) SHEAF_LLVM_NAME("sheaf.local_size");
[[gnu::const]] void* local_parameter() SHEAF_LLVM_NAME("sheaf.local_parameter");
[[noreturn]] void leave_kernel() SHEAF_LLVM_NAME("sheaf.leave_kernel");

// No work-item can stop another.
void stop_work_item() { leave_kernel(); }
void stop_kernel() { leave_kernel(); }

extern "C" {

detail::target SHEAF_REPLACE(__sheaf_target)() { return detail::target::spirv; }

uint64_t SHEAF_REPLACE(__sheaf_group_id)(unsigned axis) { return group_id(axis); }
uint64_t SHEAF_REPLACE(__sheaf_group_count)(unsigned axis) { return group_count(axis); }
uint32_t SHEAF_REPLACE(__sheaf_local_id)(unsigned axis) { return local_id(axis); }
uint32_t SHEAF_REPLACE(__sheaf_local_size)(unsigned axis) { return local_size(axis); }
void* SHEAF_REPLACE(__sheaf_local_memory)() { return local_parameter(); }

void SHEAF_REPLACE(__sheaf_group_barrier)() {
  control_barrier(workgroup_scope, workgroup_scope, acquire_release_all_memory);
}
void SHEAF_REPLACE(__sheaf_sub_group_barrier)(uint32_t) {
  control_barrier(subgroup_scope, subgroup_scope, acquire_release_all_memory);
}
uint32_t SHEAF_REPLACE(__sheaf_shuffle)(uint32_t, uint32_t value, uint32_t lane) {
  return shuffle(subgroup_scope, value, lane % __sheaf_sub_group_size());
}
uint32_t SHEAF_REPLACE(__sheaf_ballot)(uint32_t mask, bool vote) { return ballot(subgroup_scope, vote).x & mask; }
uint32_t SHEAF_REPLACE(__sheaf_active_lanes)() { return ballot(subgroup_scope, true).x; }

[[gnu::always_inline]] uint64_t SHEAF_REPLACE(__sheaf_group_fold)(detail::scope within, detail::fold_kind fold_kind,
                                                                  detail::fold_operation operation,
                                                                  detail::fold_type type, uint64_t bits) {
  const uint32_t scope = within == detail::scope::sub_group ? subgroup_scope : workgroup_scope;
  const auto kind = static_cast<uint32_t>(fold_kind);
  switch (type) {
    case detail::fold_type::int32: return fold<std::int32_t, uint32_t>(scope, kind, operation, bits);
    case detail::fold_type::uint32: return fold<uint32_t, uint32_t>(scope, kind, operation, bits);
    case detail::fold_type::float32: return fold<float, uint32_t>(scope, kind, operation, bits);
    case detail::fold_type::int64: return fold<int64_t>(scope, kind, operation, bits);
    case detail::fold_type::uint64: return fold<uint64_t>(scope, kind, operation, bits);
    default: return fold<double>(scope, kind, operation, bits);
  }
}

uint64_t SHEAF_REPLACE(__sheaf_mul_hi_u64)(uint64_t x, uint64_t y) { return mul_hi(x, y); }
int64_t SHEAF_REPLACE(__sheaf_mul_hi_i64)(int64_t x, int64_t y) { return mul_hi(x, y); }

#define SHEAF_NATIVE(name, length)                                                             \
  [[gnu::const]] float native_##name(float) SHEAF_LLVM_NAME("_Z" #length "native_" #name "f"); \
  float SHEAF_REPLACE(__sheaf_native_##name##f)(float x) { return native_##name(x); }
SHEAF_NATIVE(sin, 10)
SHEAF_NATIVE(cos, 10)
SHEAF_NATIVE(tan, 10)
SHEAF_NATIVE(exp, 10)
SHEAF_NATIVE(exp2, 11)
SHEAF_NATIVE(exp10, 12)
SHEAF_NATIVE(log, 10)
SHEAF_NATIVE(log2, 11)
SHEAF_NATIVE(log10, 12)
SHEAF_NATIVE(sqrt, 11)
SHEAF_NATIVE(rsqrt, 12)
SHEAF_NATIVE(recip, 12)
#undef SHEAF_NATIVE

}  // extern "C"

}  // namespace sheaf::kernel
