// Turns a kernel's regions into a function that runs a range of work-groups, with a loop over the group's work-items
// around each region. For a kernel without groups it runs a range of work-items, row by row.
#include "compiler/targets/cpu/memory.hpp"
#include "compiler/targets/cpu/row_body.hpp"

namespace sheaf::compiler::cpu {
namespace {

// Whether every row reads the same several vectors from local memory, as in a product of tiles. They can then stay in
// registers, if the loop over the rows is the inner one.
bool rows_share_loads(Function& region) {
  const auto depending_on = [&](std::initializer_list<unsigned> parameters) {
    SetVector<Value*> found;
    for (const unsigned parameter : parameters) found.insert(region.getArg(parameter));
    for (unsigned i = 0; i < found.size(); ++i) found.insert_range(found[i]->users());
    return found;
  };
  const auto on_row = depending_on({param::local_id + 1, param::local_id + 2, param::block});
  const auto is_shared = [&](Value* value) {
    auto* load = dyn_cast<LoadInst>(value);
    return load != nullptr && !on_row.contains(load) && is_local(load->getPointerOperand());
  };
  return !region.getArg(param::local_id + 1)->use_empty() && count_if(depending_on({param::local_id}), is_shared) >= 8;
}

class LoopBuilder {
 public:
  LoopBuilder(const Kernel& kernel, const Target* target, const Passes& passes)
      : kernel_(kernel), target_(target), passes_(passes), builder_(kernel.item->getContext()) {}

  Function* run() {
    Type *pointer = builder_.getPtrTy(), *index = builder_.getInt64Ty();
    auto* type =
        FunctionType::get(builder_.getVoidTy(), {pointer, pointer, index, index, pointer, pointer, pointer}, false);
    Function& loops = *function_like(*kernel_.item, type,
                                     kernel_.item->getName() + "." + (target_ != nullptr ? target_->name() : "scalar"));
    loops.addFnAttr(Attribute::NoInline);
    loops.addFnAttr("reciprocal-estimates", "none");  // LLVM's give NaN for zero and infinity.
    loops.addParamAttrs(0,
                        AttrBuilder(loops.getContext(), kernel_.item->getAttributes().getParamAttrs(param::closure)));
    loops.removeParamAttr(0, Attribute::Captures);  // Regions on fibers get it through memory.
    for (const unsigned memory : {4, 5, 6}) loops.addParamAttr(memory, Attribute::NoAlias);
    start_function(builder_, loops, *kernel_.item);
    read_parameters(loops);
    if (kernel_.free) {
      run_rows(loops.getArg(2), loops.getArg(3));
    } else {
      run_groups(loops.getArg(2), loops.getArg(3));
    }
    builder_.CreateRetVoid();

    inline_each(calls_);
    for (Function* vector : vectors_) passes_.erase(*vector);
    // Type-based alias tags hold within a work-item and between barriers, and the loops have neither.
    for (Instruction& instruction : instructions(loops)) {
      if (!kernel_.free) instruction.setAAMetadata(AAMDNodes());
    }
    lower_marked_atomics(loops);
    if (!vectors_.empty()) fence_streaming_stores(loops);
    if (target_ != nullptr) compile_for(loops, *target_);
    verify_after("cpu-group-loops", loops);
    passes_.run(loops,
                "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce,sink,"
                "loop-mssa(licm)");
    if (target_ != nullptr) offer_vector_math(loops, *target_);
    if (!vectors_.empty()) mark_vector_code(loops, kernel_);
    return &loops;
  }

 private:
  bool is_packed() const { return target_ != nullptr && target_->packed; }

  RowBody body_of(const Region& region, bool packed, bool has_one_call = false) {
    const RowBody body(kernel_, region, target_, packed, has_one_call, passes_);
    vectors_.append(body.vector_forms());
    return body;
  }

  void for_each_piece(const RowBody& body, Value* length, RowBody::Visit visit,
                      function_ref<Value*(Value*)> goes_on = {}) {
    body.for_each_piece(builder_, length, arguments_[param::shared_out], visit, goes_on);
  }

  void read_parameters(Function& loops) {
    arguments_[param::closure] = loops.getArg(0);
    arguments_[param::local_memory] = loops.getArg(4);
    arguments_[param::group_scratch] = loops.getArg(5);
    arguments_[param::block] = frame_ = loops.getArg(6);
    arguments_[param::slot] = builder_.getInt32(0);
    for (const unsigned shared : {param::shared_in, param::shared_out}) {
      AllocaInst* values = variable(builder_, ArrayType::get(builder_.getInt8Ty(), kernel_.shared_bytes));
      values->setAlignment(Align(Frame::alignment));
      arguments_[shared] = values;
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      arguments_[param::group_count + axis] = load_shape(builder_, kernel_, loops.getArg(1), param::group_count + axis);
      arguments_[param::local_id + axis] = builder_.getInt32(0);
      arguments_[param::local_size + axis] =
          kernel_.free ? builder_.getInt32(1)
                       : load_shape(builder_, kernel_, loops.getArg(1), param::local_size + axis);
      position_[axis] = variable(builder_, builder_.getInt64Ty());
    }
    move_to(loops.getArg(2));
  }

  void move_to(Value* unit) {
    for (unsigned axis = 0; axis < 2; ++axis) {
      builder_.CreateStore(builder_.CreateURem(unit, arguments_[param::group_count + axis]), position_[axis]);
      unit = builder_.CreateUDiv(unit, arguments_[param::group_count + axis]);
    }
    builder_.CreateStore(unit, position_[2]);
  }

  // Sets the arguments from `first` on to a position, and moves the position on by `step` within `limits`.
  void take_position(ArrayRef<AllocaInst*> position, unsigned first, unsigned limits, Value* step) {
    for (const auto [axis, coordinate] : enumerate(position)) {
      Value* now = arguments_[first + axis] = builder_.CreateLoad(step->getType(), coordinate);
      Value* next = builder_.CreateAdd(now, step);
      Value* wraps = builder_.CreateICmpEQ(next, arguments_[limits + axis]);
      builder_.CreateStore(builder_.CreateSelect(wraps, Constant::getNullValue(step->getType()), next), coordinate);
      step = builder_.CreateZExt(wraps, step->getType());
    }
  }

  // How far the first id of a kernel without groups can count from here: packed, on through the rows of this plane.
  Value* end_of_run() {
    Value* length = arguments_[param::group_count];
    if (!is_packed()) return length;
    Value* row = builder_.CreateLoad(length->getType(), position_[1]);
    Value* plane = builder_.CreateMul(builder_.CreateSub(arguments_[param::group_count + 1], row), length);
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, plane, builder_.getInt64(detail::max_group_size));
  }

  void run_rows(Value* begin, Value* end) {
    BasicBlock *row = new_block(builder_, "row"), *done = new_block(builder_);
    BasicBlock* before = builder_.CreateBr(row)->getParent();
    builder_.SetInsertPoint(row);
    PHINode* unit = builder_.CreatePHI(begin->getType(), 2);
    Value* x = builder_.CreateLoad(begin->getType(), position_[0]);
    Value* length = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateSub(end_of_run(), x),
                                                   builder_.CreateSub(end, unit));
    take_position(position_, param::group_id, param::group_count, length);
    if (is_packed()) {
      move_to(builder_.CreateAdd(unit, length));
      arguments_[param::local_id + 1] =
          reciprocal(builder_, builder_.CreateTrunc(arguments_[param::group_count], builder_.getInt32Ty()));
    }
    const RowBody body = body_of(kernel_.regions[0], is_packed());
    for_each_piece(body, length, [&](Function* function, Value* offset, Value* mask) {
      arguments_[param::group_id] = builder_.CreateAdd(x, offset);
      call(function, mask);
    });
    Value* next = builder_.CreateAdd(unit, length);
    unit->addIncoming(begin, before);
    unit->addIncoming(next, builder_.CreateCondBr(builder_.CreateICmpULT(next, end), row, done)->getParent());
    builder_.SetInsertPoint(done);
  }

  // `mask` is null for a single work-item.
  Value* call(Function* callee, Value* mask) {
    SmallVector<Value*> arguments(std::begin(arguments_), std::end(arguments_));
    if (mask != nullptr) {
      // A vector starts at a multiple of its width.
      arguments[param::slot] =
          builder_.CreateAnd(arguments[param::slot], -cast<FixedVectorType>(mask->getType())->getNumElements());
      arguments.push_back(mask);
    }
    return calls_.emplace_back(builder_.CreateCall(callee, arguments));
  }

  Value* row_count() {
    return builder_.CreateMul(arguments_[param::local_size + 1], arguments_[param::local_size + 2]);
  }

  // Calls `visit(row)` with the local ids along the other axes set.
  void for_each_row(function_ref<void(Value*)> visit) {
    AllocaInst* position[] = {variable(builder_, builder_.getInt32Ty()), variable(builder_, builder_.getInt32Ty())};
    for (AllocaInst* coordinate : position) builder_.CreateStore(builder_.getInt32(0), coordinate);
    repeat(builder_, builder_.getInt32(0), row_count(), 1, [&](Value* row) {
      take_position(position, param::local_id + 1, param::local_size + 1, builder_.getInt32(1));
      visit(row);
    });
  }

  // Whether each row starts a block of the frame. It cannot where vectors or sub-groups run across rows.
  bool pads_rows() const {
    return !is_packed() && (!kernel_.lockstep || (target_ != nullptr && kernel_.has_sub_group_vectors()));
  }

  // How many work-items apart rows lie in the frame.
  Value* row_pitch() {
    Value* length = arguments_[param::local_size];
    const unsigned items = kernel_.frame.block_items;
    return pads_rows() ? builder_.CreateAnd(builder_.CreateAdd(length, builder_.getInt32(items - 1)), -items) : length;
  }

  void place_item(Value* row, Value* x) {
    // The mask changes nothing, but tells LLVM that no sum with the id wraps round.
    arguments_[param::local_id] = builder_.CreateAnd(x, detail::max_group_size - 1);
    if (!kernel_.keeps_items()) return;  // All can use one block.
    Value* start = frame_;
    if (!pads_rows()) {
      x = builder_.CreateAdd(builder_.CreateMul(row, row_pitch()), x);
    } else {
      Value* pitch = builder_.CreateZExt(row_pitch(), builder_.getInt64Ty());
      pitch = builder_.CreateMul(pitch, builder_.getInt64(kernel_.frame.item_bytes()));
      start = builder_.CreatePtrAdd(start, builder_.CreateMul(builder_.CreateZExt(row, pitch->getType()), pitch));
    }
    std::tie(arguments_[param::block], arguments_[param::slot]) = place_in_frame(builder_, kernel_.frame, start, x);
  }

  void run_packed(const Region& region) {
    const RowBody body = body_of(region, true);
    for (const unsigned axis : {0, 1}) {
      arguments_[param::local_id + axis + 1] = reciprocal(builder_, arguments_[param::local_size + axis]);
    }
    for_each_piece(body, builder_.CreateMul(arguments_[param::local_size], row_count()),
                   [&](Function* function, Value* x, Value* mask) {
                     place_item(builder_.getInt32(0), x);
                     call(function, mask);
                   });
  }

  // Whether the work-item or a later one of its row has to run. One that has not returned must say what follows.
  Value* is_needed(const Region& region) {
    Value* busy = call(region.is_busy, nullptr);
    if (!kernel_.has_state || region.next.empty()) return busy;
    Value* next = offset_by(builder_, arguments_[param::shared_out], shared::next);
    return builder_.CreateOr(busy, builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt64Ty(), next)));
  }

  // How many work-items of each row need a fiber.
  Value* busy_length(const Region& region) {
    Value* whole = builder_.getInt32(detail::max_group_size);
    if (region.is_busy == nullptr || kernel_.has_state || kernel_.row_axis != 0) return whole;
    AllocaInst* count = variable(builder_, builder_.getInt32Ty());
    const auto note = [&](Value* x) { builder_.CreateStore(builder_.CreateAdd(x, builder_.getInt32(1)), count); };
    repeat(builder_, builder_.getInt32(0), arguments_[param::local_size], 1, note, [&](Value* x) {
      arguments_[param::local_id] = x;
      return call(region.is_busy, nullptr);
    });
    arguments_[param::local_id] = builder_.getInt32(0);
    return builder_.CreateSelect(builder_.CreateICmpEQ(row_count(), builder_.getInt32(1)),
                                 builder_.CreateLoad(builder_.getInt32Ty(), count), whole);
  }

  void run_by_rows(const Region& region) {
    const bool goes_by_columns = target_ != nullptr && region.lanes != nullptr && region.is_busy == nullptr &&
                                 rows_share_loads(*region.function);
    const RowBody body = body_of(region, false, goes_by_columns);
    Value* length = arguments_[param::local_size];
    const auto run = [&](Function* function, Value* row, Value* x, Value* mask) {
      place_item(row, x);
      call(function, mask);
    };
    if (goes_by_columns) {
      return for_each_piece(body, length, [&](Function* function, Value* x, Value* mask) {
        for_each_row([&](Value* row) { run(function, row, x, mask); });
      });
    }
    for_each_row([&](Value* row) {
      const auto goes_on = [&](Value* x) -> Value* {
        if (region.is_busy == nullptr) return builder_.getTrue();
        place_item(row, x);
        return is_needed(region);
      };
      for_each_piece(
          body, length, [&](Function* function, Value* x, Value* mask) { run(function, row, x, mask); }, goes_on);
    });
  }

  // Runs a region for the whole group.
  void run_items(unsigned index) {
    const Region& region = kernel_.regions[index];
    for (unsigned axis = 0; axis < 3; ++axis) arguments_[param::local_id + axis] = builder_.getInt32(0);
    arguments_[param::block] = frame_;
    arguments_[param::slot] = builder_.getInt32(0);
    const bool has_vectors = target_ != nullptr && region.lanes != nullptr;
    const auto on_fibers = [&] {
      Value* length = busy_length(region);
      run_on_fibers(builder_, region, arguments_, row_pitch(), length);
    };
    if (!has_vectors && region.on_fiber != nullptr) return on_fibers();
    if (!has_vectors) return run_by_rows(region);
    Value* waits = region.waits ? builder_.CreateNot(call(region.never_waits, nullptr)) : builder_.getFalse();
    if_else(builder_, waits, on_fibers, [&] { run_vectors(region); });
  }

  void run_vectors(const Region& region) {
    if (!is_packed()) return run_by_rows(region);
    if (!kernel_.has_sub_group_vectors()) return run_packed(region);
    // Rows of whole vectors are faster, and no vector of theirs straddles two blocks of the frame.
    Value* rest = builder_.CreateAnd(arguments_[param::local_size], target_->lanes(kernel_, region) - 1);
    if_else(builder_, builder_.CreateIsNull(rest), [&] { run_by_rows(region); }, [&] { run_packed(region); });
  }

  // Lets the work-items on past a barrier, and returns `shared::next` as they left it.
  Value* pass_barrier() {
    Value *in = arguments_[param::shared_in], *out = arguments_[param::shared_out];
    Value* next = builder_.CreateLoad(builder_.getInt64Ty(), offset_by(builder_, out, shared::next));
    builder_.CreateStore(builder_.getInt64(0), offset_by(builder_, out, shared::next));
    builder_.CreateMemCpy(in, Align(8), out, Align(8), kernel_.shared_bytes);
    return next;
  }

  void run_in_step() {
    BasicBlock* done = new_block(builder_, "group.done");
    SmallVector<BasicBlock*> starts;
    for (unsigned region = 0; region < kernel_.regions.size(); ++region)
      starts.push_back(new_block(builder_, "region"));
    builder_.CreateBr(starts[0]);
    for (const auto [index, region] : enumerate(kernel_.regions)) {
      builder_.SetInsertPoint(starts[index]);
      run_items(index);
      SwitchInst* choice = builder_.CreateSwitch(pass_barrier(), done);
      for (const unsigned next : region.next) choice->addCase(builder_.getInt64(next), starts[next]);
    }
    builder_.SetInsertPoint(done);
  }

  // In each round every work-item goes on to its next barrier, whichever that is.
  void run_out_of_step() {
    Value* parity = offset_by(builder_, arguments_[param::shared_out], shared::parity);
    run_items(0);
    BasicBlock *round = new_block(builder_, "round"), *regions = new_block(builder_), *done = new_block(builder_);
    builder_.CreateBr(round);
    builder_.SetInsertPoint(round);
    builder_.CreateStore(builder_.CreateXor(builder_.CreateLoad(builder_.getInt32Ty(), parity), 1), parity);
    Value* wanted = pass_barrier();
    builder_.CreateCondBr(builder_.CreateIsNull(wanted), done, regions);
    builder_.SetInsertPoint(regions);
    for (unsigned region = 1; region < kernel_.regions.size(); ++region) {
      only_if(builder_, builder_.CreateIsNotNull(builder_.CreateAnd(wanted, std::uint64_t{1} << region % 64)),
              [&] { run_items(region); });
    }
    builder_.CreateBr(round);
    builder_.SetInsertPoint(done);
  }

  void run_groups(Value* begin, Value* end) {
    repeat(builder_, begin, end, 1, [&](Value*) {
      take_position(position_, param::group_id, param::group_count, builder_.getInt64(1));
      for (const unsigned shared : {param::shared_in, param::shared_out}) {
        builder_.CreateMemSet(arguments_[shared], builder_.getInt8(0), kernel_.shared_bytes, Align(8));
      }
      kernel_.in_step ? run_in_step() : run_out_of_step();
    });
  }

  const Kernel& kernel_;
  const Target* target_;
  const Passes& passes_;
  Builder builder_;
  SmallVector<Function*> vectors_;
  SmallVector<CallInst*> calls_;
  Value* arguments_[param::count] = {};
  Value* frame_ = nullptr;
  AllocaInst* position_[3] = {};  // Of the next group, or the next row.
};

}  // namespace

Function* build_loops(const Kernel& kernel, const Target* target, const Passes& passes) {
  return LoopBuilder(kernel, target, passes).run();
}

}  // namespace sheaf::compiler::cpu
