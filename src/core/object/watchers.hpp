// What the runtime tells the checker and the tracer, which live above it in src/watch.
//
// Each is null unless it was asked for when the library was loaded, so a hook is `if (checker) checker->...` and costs
// one predictable branch. Any thread may call a hook. None throws, or runs a user's code.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

class Command;
class Context;
class MemoryPool;
class Object;
class Timeline;
struct Region;
struct Block;

// What `Object::describe` tells. Texts are literals.
class Description {
 public:
  // What users call the object, if that is not the name of its kind: "hipStream_t".
  virtual void is_called(const char* name) = 0;
  // Once for each counted reference that the object holds. Null is ignored.
  virtual void holds(const Object* other) = 0;
  // Bytes that may own a user's handles, as a std::function does. `role` is as in "async handler".
  virtual void holds_closure(const char* role, const void* bytes, std::size_t size) = 0;
  // The timeline stands still until the object goes.
  virtual void blocks(const Timeline& timeline) = 0;

 protected:
  ~Description() = default;
};

class Checker {
 public:
  struct Record;

  // The record is null if the object is not followed.
  virtual Record* created(Object& object) noexcept = 0;
  virtual void released(Record& record) noexcept = 0;

  virtual void allocated(const Object& allocation, const Region& info) noexcept = 0;
  // Before a free that the interface does not order after running work, as SYCL's is not.
  virtual void freeing_unordered(const void* address, Context& context) noexcept = 0;
  virtual void freed(const void* address) noexcept = 0;
  virtual void refused_free(const void* address) noexcept = 0;

  // Whether the checker keeps a block from the pool for now, so that its address is recognised as freed.
  virtual bool withholds(MemoryPool& pool, const Block& block) noexcept = 0;
  virtual void give_back(MemoryPool& pool) noexcept = 0;

  // `event` is the command's event, or null.
  virtual void submitting(Command& command, const Context& context, const Object* event) noexcept = 0;

  // A graph is about to run a command that it has recorded.
  virtual void replaying(const Command& recorded, const Context& context) noexcept = 0;

  // For a face whose handles carry a generation. `type` is a literal, as in "hipStream_t".
  virtual void handle_made(const char* type, std::uint64_t handle) noexcept = 0;
  virtual void handle_destroyed(const char* type, std::uint64_t handle) noexcept = 0;
  virtual void handle_refused(const char* type, std::uint64_t handle) noexcept = 0;

  virtual void closing_library() noexcept = 0;
  // The last thing that the library does. It may end the process.
  virtual void finish() noexcept = 0;

 protected:
  ~Checker() = default;
};

class Tracer {
 public:
  // The command has its ticket and has not started. Its timeline is locked.
  virtual void appended(Command& command) noexcept = 0;
  virtual void finish() noexcept = 0;

 protected:
  ~Tracer() = default;
};

// Written only while the process has one thread that uses the runtime: at loading, and in the child of a fork.
inline constinit Checker* checker = nullptr;
inline constinit Tracer* tracer = nullptr;

}  // namespace sheaf::detail
