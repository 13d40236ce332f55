// How each value of a work-item function differs between work-items that compute it together.
#pragma once

#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/schedule.hpp"
#include "compiler/targets/cpu/work_item.hpp"

namespace sheaf::compiler::cpu {

struct Shape {
  enum Kind : std::uint8_t {
    unknown,  // Only while the analysis runs.
    uniform,  // Certainly the same in all.
    strided,  // Probably `stride` more in each lane than in the one before. The vector code tests that it is.
    varying,
  };
  // How the vector code learns whether a strided value is.
  enum Test : std::uint8_t {
    operands,  // It is if its operands are.
    ends,      // It is if its operands are, and its last lane is right: so nothing has wrapped round.
    lanes,     // Only by looking at every lane.
  };

  Kind kind = unknown;
  std::int64_t stride = 0;
  Test test = operands;
  bool is_certain = false;  // A strided value that needs no test, as neither do those that it is made of.

  bool is_uniform() const { return kind == uniform; }
  bool is_linear() const { return kind == uniform || kind == strided; }
  bool operator==(const Shape&) const = default;
};

class Shapes {
 public:
  // Between the `lanes` neighbours that make a vector.
  static Shapes in_vector(Function& function, const Kernel& kernel, unsigned lanes) {
    return along(function, kernel.lane_param(), lanes);
  }
  // The same, were it `parameter` that counts up from lane to lane.
  static Shapes along(Function& function, unsigned parameter, unsigned lanes) {
    return {function, parameter, lanes, true};
  }
  // Between all work-items of a group. With `race_free`, those that read one address between two barriers are taken
  // to find one value there.
  static Shapes in_group(Function& function, bool race_free) { return {function, param::local_id, 0, race_free}; }

  Shape of(const Value* value) const;
  const Schedule& schedule() const { return schedule_; }

 private:
  Shapes(Function& function, unsigned lane_param, unsigned lanes, bool race_free);

  Shape of_argument(unsigned index) const;
  Shape compute(Instruction& instruction) const;
  void find_certain(Function& function);
  Shape of_choice(Type* type, ArrayRef<Value*> choices, bool diverges) const;
  Shape of_load(LoadInst& load) const;
  bool is_overwritten(LoadInst& load) const;
  Shape of_call(CallInst& call) const;
  Shape of_address(GetElementPtrInst& address) const;
  Shape of_arithmetic(Instruction& instruction) const;
  Shape of_bit_field(Instruction& instruction, unsigned low, unsigned high, unsigned shift) const;

  unsigned lane_param_;
  unsigned lanes_;  // Zero across a group, where nothing is strided.
  SmallPtrSet<const Value*, 16> settled_;
  std::optional<Memory> memory_;
  mutable DenseMap<const LoadInst*, bool> overwritten_;
  Schedule schedule_;
  DenseMap<const Value*, Shape> shapes_;
};

}  // namespace sheaf::compiler::cpu
