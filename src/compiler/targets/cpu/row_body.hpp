// The forms of a region that one version has, and the loop that takes a row of work-items through them.
#pragma once

#include "compiler/targets/cpu/passes.hpp"

namespace sheaf::compiler::cpu {

class RowBody {
 public:
  // Runs `form` for the work-items from `offset` on. `mask` is null for a single one.
  using Visit = function_ref<void(Function* form, Value* offset, Value* mask)>;

  // With no target it takes a work-item at a time. With `has_one_call` each piece is visited once, whatever its guards
  // do.
  RowBody(const Kernel& kernel, const Region& region, const Target* target, bool packed, bool has_one_call,
          const Passes& passes);

  // The functions that it has made, which are to be erased once they have been inlined.
  SmallVector<Function*, 2> vector_forms() const;

  // `goes_on` is as for `repeat`.
  void for_each_piece(Builder& builder, Value* length, Value* shared_out, Visit visit,
                      function_ref<Value*(Value*)> goes_on = {}) const;

 private:
  enum class Masks : std::uint8_t { never, at_the_end, always };

  Function* form_;
  Function* unguarded_ = nullptr;  // For whole vectors, if there is a form for them.
  unsigned width_ = 1;
  Masks masks_ = Masks::never;
};

}  // namespace sheaf::compiler::cpu
