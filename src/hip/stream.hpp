// A stream: an in-order queue of the core, and HIP's rules about the legacy default stream.
#pragma once

#include <atomic>

#include "core/submission.hpp"
#include "hip/actions.hpp"
#include "hip/device.hpp"

namespace sheaf::detail::hip {

class Stream final : public Object {
 public:
  static constexpr Rank rank = Rank::stream;
  static constexpr handles::Type handle_type = stream_handle;

  enum class Role { users, legacy, per_thread };

  struct Options {
    Role role = Role::users;
    unsigned flags = hipStreamDefault;
    int priority = 0;
  };

  // Refuses unknown flags, and brings the priority into the device's range.
  static Ref<Stream> create(HipDevice& device, Options options);
  // Also understands the null handle, `hipStreamLegacy` and `hipStreamPerThread`.
  static Ref<Stream> named(hipStream_t handle);

  Stream(HipDevice& device, const Options& options, Ref<Queue> queue);
  ~Stream() override;
  void describe(Description& description) const override;

  HipDevice& device() const { return device_; }
  Queue& queue() const { return *queue_; }
  const Options& options() const { return options_; }
  Role role() const { return options_.role; }
  // Whether it and the legacy stream wait for each other.
  bool is_blocking() const { return role() != Role::legacy && (options_.flags & hipStreamNonBlocking) == 0; }
  Point end() const { return timeline_.end(); }

  template <class Action>
  Point submit(const Action& action) {
    Submission submission(*queue_);
    build(submission, action);
    return run(submission);
  }

  // Submits a command as it is.
  Point run(Submission& submission);

  // These two throw an error that the stream's work has met.
  void synchronize();
  bool is_idle();

  // Ends the user's part in it.
  void close();

  Handle<Stream> handle{*this};

 private:
  // The work of other streams that the stream's next command comes after.
  Points implicit_dependencies();

  HipDevice& device_;
  const Options options_;
  const Owned<Queue, rank> queue_;
  const Timeline& timeline_;
  // A ticket of the legacy stream that a command of this one has waited for. Relaxed: an old value costs a wait.
  std::atomic<Ticket> joined_{0};
};

SHEAF_HIP_HANDLE(Stream, hipStream_t, hipErrorInvalidHandle);

}  // namespace sheaf::detail::hip
