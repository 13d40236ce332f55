// The names by which the passes know the built-ins and annotations of <sheaf/detail/builtins.hpp>.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSwitch.h>

#include <optional>

// X(name) stands for the function `__sheaf_name`.
#define SHEAF_BUILTINS(X) \
  X(target)               \
  X(group_id)             \
  X(group_count)          \
  X(local_id)             \
  X(local_size)           \
  X(sub_group_size)       \
  X(lane)                 \
  X(local_memory)         \
  X(group_scratch)        \
  X(group_barrier)        \
  X(sub_group_barrier)    \
  X(shuffle)              \
  X(ballot)               \
  X(active_lanes)         \
  X(atomic_scope)         \
  X(fence)                \
  X(global_address)       \
  X(each_work_item)       \
  X(is_private)

namespace sheaf::compiler {

enum class Builtin {
#define SHEAF_ENUMERATOR(name) name,
  SHEAF_BUILTINS(SHEAF_ENUMERATOR)
#undef SHEAF_ENUMERATOR
};

inline llvm::StringRef symbol_of(Builtin builtin) {
#define SHEAF_SYMBOL(name) "__sheaf_" #name,
  static constexpr const char* symbols[] = {SHEAF_BUILTINS(SHEAF_SYMBOL)};
#undef SHEAF_SYMBOL
  return symbols[static_cast<int>(builtin)];
}

inline std::optional<Builtin> builtin_named(llvm::StringRef symbol) {
  if (!symbol.consume_front("__sheaf_")) return std::nullopt;
#define SHEAF_CASE(name) .Case(#name, Builtin::name)
  return llvm::StringSwitch<std::optional<Builtin>>(symbol) SHEAF_BUILTINS(SHEAF_CASE).Default(std::nullopt);
#undef SHEAF_CASE
}

// Whether work-items wait for each other in a call of `builtin`.
inline bool is_collective(Builtin builtin) {
  return builtin == Builtin::group_barrier || builtin == Builtin::sub_group_barrier || builtin == Builtin::shuffle ||
         builtin == Builtin::ballot || builtin == Builtin::active_lanes;
}

inline constexpr llvm::StringLiteral kernel_annotation = "sheaf.kernel";
inline constexpr llvm::StringLiteral group_local_annotation = "sheaf.local";
inline constexpr llvm::StringLiteral external_annotation = "sheaf.external";
// On a call of inline assembly: it is PTX, not the host's.
inline constexpr llvm::StringLiteral ptx_assembly_attribute = "sheaf-ptx";
// That attribute's value where every card is known to take the text.
inline constexpr llvm::StringLiteral baseline_assembly = "baseline";
// On a function of a HIP file's device code.
inline constexpr llvm::StringLiteral hip_device_attribute = "sheaf-hip-device";
// On a call through a pointer: only device code can have made that pointer.
inline constexpr llvm::StringLiteral device_pointer_attribute = "sheaf-device-pointer";
// A function that does nothing. It is called where code uses a device variable that starts out with host addresses.
inline constexpr llvm::StringLiteral host_addresses_marker = "__sheaf_host_addresses";
// On the key of a device variable: no kernel writes to it, and no other file's code can name it.
inline constexpr llvm::StringLiteral constant_variable_attribute = "sheaf-constant";
// On an `item`: the offsets in its closure of the pointers that are `__restrict__`, with commas between them.
inline constexpr llvm::StringLiteral restrict_attribute = "sheaf-restrict";
// On an `item`: no launch has larger work-groups than this.
inline constexpr llvm::StringLiteral max_group_size_attribute = "sheaf-max-group-size";
// On an `item`: it is to use so few registers that this many work-groups fit a compute unit.
inline constexpr llvm::StringLiteral min_groups_attribute = "sheaf-min-groups";

}  // namespace sheaf::compiler
