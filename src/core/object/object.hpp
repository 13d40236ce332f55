// Counted objects, and the rule that keeps them free of cycles: a counted link only ever points to a lower rank.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "core/object/fork_guard.hpp"
#include "core/object/ledger.hpp"
#include "core/object/watchers.hpp"
#include "support/sanitizers.hpp"

namespace sheaf::detail {

// Devices, which are never destroyed, lie below all of these. A link upward is an id.
enum class Rank {
  part,        // Error sinks, profiles.
  context,     // Contexts, storage, programs.
  timeline,    // Timelines and their commands, allocations, kernel bundles.
  queue,       // Queues, buffers, events, kernels.
  sub_buffer,  // Buffers that are part of another.
  work,        // What a graph's node does.
  node,        // Graphs' nodes, and the plans that are made of them.
  graph,       // Graphs, host accessors.
  capture,     // What records a graph, and what runs one.
  stream,      // HIP's streams.
};

class Object : public ForkGuard {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Kind kind() const { return kind_; }

  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }

  // For a registry that lists objects without owning them: fails if the object is being destroyed.
  bool try_retain() noexcept;

  // The last release may run a user's destructor, so it is never made under a lock.
  void release() noexcept {
    sanitizers::release(this);
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) last_released();
  }

  // Releases the reference unless it is the last, for a caller that must not destroy the object. Says whether it did.
  bool release_unless_last() noexcept;

  // Tells the checker what the object keeps alive. Any thread may call it while there is a reference to the object.
  // It takes no lock under which an object is made or released.
  virtual void describe(Description& /*description*/) const {}

  // The checker follows an object from when `make` has finished it until its last reference goes.
  void start_checking() noexcept { record_ = checker->created(*this); }
  Checker::Record* record() const { return record_; }
  std::uint32_t references() const { return references_.load(std::memory_order_relaxed); }

 protected:
  // The creator holds the first reference.
  explicit Object(Kind kind) noexcept : kind_(kind) { ledger::count_created(kind_); }
  virtual ~Object() { ledger::count_destroyed(kind_); }

  // An object that pending work still uses overrides this, and deletes itself when the work is done.
  virtual void destroy() noexcept { delete this; }

 private:
  void last_released() noexcept;

  const Kind kind_;
  // Dropping a reference releases what its holder did, and the last drop acquires it all.
  std::atomic<std::uint32_t> references_{1};
  Checker::Record* record_ = nullptr;
};

// A counted reference for variables and parameters. Members use `Owned`.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) noexcept : object_(&object) { object.retain(); }
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.detach()) {}
  template <class Derived, class = std::enable_if_t<std::is_base_of_v<T, Derived>>>
  Ref(Ref<Derived>&& other) noexcept : object_(other.detach()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  // Takes over a reference that the caller holds.
  static Ref adopt(T* object) noexcept {
    Ref adopted;
    adopted.object_ = object;
    return adopted;
  }

  // Hands the reference to the caller.
  T* detach() noexcept { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  T* object = new T(std::forward<Arguments>(arguments)...);
  if (checker) object->start_checking();
  return Ref<T>::adopt(object);
}

// A counted reference that is a member of something of rank `Owner`.
template <class T, Rank Owner>
class Owned : public Ref<T> {
 public:
  Owned(Ref<T> reference = {}) noexcept : Ref<T>(std::move(reference)) {
    static_assert(T::rank < Owner, "a counted reference must point to a lower rank; link upward by id");
  }
  Owned(T& object) noexcept : Owned(Ref<T>(object)) {}
};

// A number that no other object has had. Never 0.
std::uint64_t new_id() noexcept;

}  // namespace sheaf::detail
