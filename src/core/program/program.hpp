// A program: the kernels of one translation unit or code object, and the modules that devices have loaded for them.
//
// A kernel is loaded when it is first launched, and found again through its record with no lock. Most modules are
// shared by all contexts. One that uses device globals is bound to one context's instances, and goes with them.
//
// A program is counted. Whatever can launch its kernels holds it: the binary that they are in, a graph's node. Running
// work does not; core/schedule/programs.hpp makes programs that outlive it.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "backends/api/backend.hpp"
#include "core/program/variables.hpp"

namespace sheaf::detail {

class Program : public Object {
 public:
  static constexpr Rank rank = Rank::context;

  // The kernel as this context's device has loaded it, or null if it has not. It takes no lock.
  static backend::Function* find(kernel_record& kernel, const Variables& variables) noexcept {
    const KernelState* state = state_of(kernel);
    const Binding* binding = state != nullptr ? state->first.load(std::memory_order_acquire) : nullptr;
    for (; binding != nullptr; binding = binding->next) {
      const std::uint64_t scope = binding->scope.load(std::memory_order_acquire);
      if (scope == variables.device().id() || scope == variables.id()) return binding->function.get();
    }
    return nullptr;
  }

  // The program of a kernel that has been loaded.
  static Program& of(kernel_record& kernel) noexcept { return state_of(kernel)->program; }

  // The kernel, which is one of this program's, ready to launch. It lasts as long as the program and the variables.
  backend::Function& load(kernel_record& kernel, Variables& variables);

  // Makes the instances of the variables whose memory is in one of the image's modules. `load` does so too.
  void place_variables(const module_image& image, Variables& variables);

  // Unloads what is bound to the variables. No work uses that.
  void unbind(const Variables& variables) noexcept;

  // The kernels' records and code are about to go, so nothing may launch them any more.
  void close() noexcept;
  bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }

 protected:
  Program() noexcept : Object(Kind::internal) {}

 private:
  // A scope is the id of a device, or of the variables that a module is bound to. A binding is never unlinked, as any
  // thread may be passing it; one whose scope has gone is used again.
  struct Binding {
    std::atomic<std::uint64_t> scope{0};  // Releases `function`.
    std::unique_ptr<backend::Function> function;
    Binding* next = nullptr;
  };

  struct KernelState {
    explicit KernelState(Program& owner) : program(owner) {}

    Program& program;
    std::atomic<Binding*> first{nullptr};  // Releases the binding.
  };

  static const KernelState* state_of(kernel_record& kernel) {
    return static_cast<const KernelState*>(std::atomic_ref(kernel.state).load(std::memory_order_acquire));
  }

  backend::Module& module_for(const kernel_record& kernel, std::span<const image_code* const> codes,
                              Variables& variables, std::uint64_t scope);
  void load_holder(const module_image& image, Variables& variables);
  Binding& spare_binding(KernelState& state);

  std::atomic<bool> is_closed_{false};  // Relaxed: closing a library while it is being used is the caller's race.
  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, const void*>, std::unique_ptr<backend::Module>> modules_;  // By scope and code.
  std::set<std::uint64_t> placed_;  // The scopes for which `load_holder` has got to its end.
  std::deque<Binding> bindings_;
  std::map<kernel_record*, KernelState> kernels_;
};

// Whether the kernel has code that the device can run.
bool has_code_for(const kernel_record& kernel, const backend::Capabilities& device);

}  // namespace sheaf::detail
