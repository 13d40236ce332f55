// The checker inside the process: it turns the runtime's hooks into records, faults and snapshots.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>

#include <sheaf/live_objects.hpp>

#include "core/schedule/command.hpp"
#include "core/schedule/storage.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"
#include "watch/handles.hpp"
#include "watch/heap.hpp"
#include "watch/ownership.hpp"
#include "watch/records.hpp"
#include "watch/usage.hpp"

namespace sheaf::detail::watch {
namespace {

sem_t snapshot_requests;

class ProcessChecker final : public Checker, private ThreadBody {
 public:
  explicit ProcessChecker(const Checker* parents) : parents_(parents) { sem_init(&snapshot_requests, 0, 0); }

 private:
  Record* created(Object& object) noexcept override {
    Record* record = nullptr;
    unobtrusively([&] {
      if (channel_.start()) start_thread(*this, "sheaf-check");
      record =
          std::make_unique<Record>(object, object.kind() != Kind::internal ? stacks_.capture() : nullptr).release();
      if (object.kind() == Kind::storage) usage_.change(record->bytes = static_cast<Storage&>(object).size(), 0);
      // An allocation is listed once it has its memory.
      if (object.kind() != Kind::allocation) records_.add(*record);
    });
    return record;
  }

  void released(Record& record) noexcept override {
    unobtrusively([&] {
      if (record.object.kind() != Kind::allocation) unlist(record);
      delete &record;
    });
  }

  void unlist(Record& record) {
    records_.remove(record);
    if (record.bytes != 0) usage_.change(0, record.bytes);
  }

  void allocated(const Object& allocation, const Region& info) noexcept override {
    Record* record = allocation.record();
    if (record == nullptr) return;
    unobtrusively([&] {
      heap_.allocated(*record, info);
      record->name = Heap::name_of(info.kind);
      usage_.change(record->bytes = info.size, 0);
      records_.add(*record);
    });
  }

  void freed(const void* address) noexcept override {
    const Stack* stack = nullptr;
    unobtrusively([&] { stack = stacks_.capture(); });
    unobtrusively([&] {
      if (Record* record = heap_.freed(address, stack)) unlist(*record);
    });
  }

  void freeing_unordered(const void* address, Context& context) noexcept override {
    unobtrusively([&] { heap_.check_unordered_free(address, context); });
  }

  void refused_free(const void* address) noexcept override {
    unobtrusively([&] { heap_.check_refused_free(address); });
  }

  bool withholds(MemoryPool& pool, const Block& block) noexcept override {
    const sanitizers::Hidden hidden;
    return heap_.withholds(pool, block);
  }

  void give_back(MemoryPool& pool) noexcept override {
    unobtrusively([&] { heap_.give_back(pool); });
  }

  void submitting(Command& command, const Context& context, const Object* event) noexcept override {
    unobtrusively([&] {
      const Record* record = event != nullptr ? event->record() : nullptr;
      command.origin = record != nullptr && record->stack != nullptr ? record->stack : stacks_.capture();
      if (command.kernel == nullptr) heap_.check_transfer(command, context);
    });
  }

  void replaying(const Command& recorded, const Context& context) noexcept override {
    unobtrusively([&] { heap_.check_transfer(recorded, context); });
  }

  void handle_made(const char* type, std::uint64_t handle) noexcept override {
    unobtrusively([&] { handles_.made({handle, type}, stacks_.capture()); });
  }

  void handle_destroyed(const char* type, std::uint64_t handle) noexcept override {
    unobtrusively([&] { handles_.destroyed({handle, type}, stacks_.capture()); });
  }

  void handle_refused(const char* type, std::uint64_t handle) noexcept override {
    unobtrusively([&] { handles_.report_refusal({handle, type}, faults_); });
  }

  void closing_library() noexcept override {
    unobtrusively([&] { stacks_.forget_addresses(); });
  }

  void finish() noexcept override {
    std::fflush(nullptr);
    bool fails = false;
    unobtrusively([&] { fails = report(true); });
    if (fails) _exit(journal::failure_status);
  }

  void run_thread() noexcept override {
    pthread_detach(pthread_self());
    for (;;) {
      if (sem_wait(&snapshot_requests) == 0) unobtrusively([&] { report(false); });
    }
  }

  // Returns whether the process should fail.
  bool report(bool is_final) {
    journal::Snapshot snapshot;
    snapshot.is_final = is_final;
    const object_counts counts = live_objects(when::now);
    for (const object_count& count : counts) {
      snapshot.counts.push_back({std::string(count.kind), count.created, count.destroyed});
    }
    find_causes(survey(records_), snapshot);
    snapshot.fault_counts = faults_.counts();
    usage_.write_to(snapshot);

    channel_.start();
    const Channel::Verdict verdict = channel_.send(snapshot);
    if (verdict != Channel::Verdict::unheard) return verdict == Channel::Verdict::fail;
    warn("live objects: " + counts.to_string() + ". For a full report, run the program under `sheaf check`");
    return !snapshot.causes.empty() || faults_.has_error();
  }

  [[maybe_unused]] const Checker* const parents_;  // The one that a fork left behind stays reachable.
  Channel channel_;
  Stacks stacks_;
  Faults faults_{channel_, stacks_};
  Records records_;
  Heap heap_{faults_};
  Handles handles_;
  Usage usage_;
};

// A program that has a use of its own for the signal keeps it.
void listen_for_snapshot_signal() {
  struct sigaction action{};
  if (sigaction(SIGUSR2, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = [](int) { sem_post(&snapshot_requests); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR2, &action, nullptr);
}

__attribute__((constructor(101))) void start_checker_if_asked() {
  if (!switch_is_on("SHEAF_CHECK")) return;
  const auto start = [] { checker = new ProcessChecker(checker); };
  start();
  pthread_atfork(nullptr, nullptr, start);
  listen_for_snapshot_signal();
}

}  // namespace
}  // namespace sheaf::detail::watch
