// Code that a device has loaded, and its kernels. The rules at the top of backend.hpp hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <sheaf/detail/kernel_abi.hpp>

namespace sheaf::detail::backend {

// As in "the kernel Reader".
inline std::string describe(const kernel_record& kernel) { return std::string("the kernel ") + kernel.name; }

// What a kernel takes of a compute unit. Zero is unknown.
struct Resources {
  int registers = 0;
  int private_bytes = 0;  // For each work-item.
};

// A kernel that is ready to launch on one device. It lives as long as its module.
class Function {
 public:
  Function(const kernel_record& kernel, std::uint32_t code_traits, std::uint32_t group_size, std::uint64_t local_bytes)
      : record(kernel), traits(code_traits), max_group_size(group_size), max_local_bytes(local_bytes) {}
  Function(const Function&) = delete;
  virtual ~Function() = default;

  virtual Resources resources() const { return {}; }
  // How many such work-groups one compute unit holds at once: none, if the function does not allow them.
  int groups_per_unit(std::size_t size, std::size_t local_bytes) const {
    const bool fits = size <= max_group_size && local_bytes <= max_local_bytes;
    return fits ? resident_groups(static_cast<int>(size), local_bytes) : 0;
  }
  // The same, for groups that it allows.
  virtual int resident_groups(int /*size*/, std::size_t /*local_bytes*/) const { return 1; }

  const kernel_record& record;
  const std::uint32_t traits;  // The launch rules of its `image_code`.
  const std::uint32_t max_group_size;
  const std::uint64_t max_local_bytes;  // What a launch may ask for, beside the kernel's fixed local memory.
};

// Where the variable behind an `image_variable::slot` is on the device.
struct VariableAddress {
  const char* slot;
  void* address;
};

struct ModuleSource {
  // The bytes to load, and then those to link to them, which stay valid while the module's kernels are launched. They
  // suit the device. There are none for a device that `runs_spans`.
  std::span<const image_code* const> codes;
  std::span<const VariableAddress> variables;  // Those of the first code's image come first, in their order.
  std::string subject;                         // For messages: what needs the code, as in "the kernel Reader".
};

// The core makes one call at a time, and destroys a module only when no work uses it. It may do so after
// `Device::close`, and after the code's bytes have gone.
class Module {
 public:
  virtual ~Module() = default;
  virtual std::unique_ptr<Function> function(const kernel_record& kernel, std::uint32_t traits) = 0;

  // For code that `holds_variables`, which is loaded with no addresses. The first is null for a variable that it does
  // not hold, and the second is called once.
  virtual void* held_variable(const char* /*slot*/) { return nullptr; }
  virtual void set_slots(std::span<const VariableAddress> /*variables*/) {}
};

}  // namespace sheaf::detail::backend
