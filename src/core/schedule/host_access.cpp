#include "core/schedule/host_access.hpp"

#include "core/schedule/timeline.hpp"

namespace sheaf::detail {
namespace {

// Submits a command that stands for the host's use, and returns its point. `after` receives what it must wait for.
Point submit_use(Storage& storage, const Use& use, ErrorSink& sink, Command::Place place, Points* after) {
  const Submitter submitter{storage.host().context, sink, QueueId::none};
  auto command = std::make_unique<Command>();
  command->place = place;
  const std::lock_guard lock(storage.mutex());
  storage.prepare(use, submitter, 1, *command);
  if (after != nullptr) *after = std::exchange(command->after, {});
  const Point point = Timeline::submit_alone(storage.host().device, submitter, command);
  storage.record(use, point);
  return point;
}

// This comes before the use is recorded, so that a copy that fails leaves the contents where they were.
void wait_for_contents(Storage& storage, const Use& use, ErrorSink& sink) {
  std::unique_lock lock(storage.mutex());
  const Point fetched = storage.fetch(use, {storage.host().context, sink, QueueId::none});
  lock.unlock();
  if (!fetched) return;
  wait_until_complete(fetched);
  if (const Errors errors = sink.take(); !errors.empty()) {
    storage.forget_fetch(fetched);
    std::rethrow_exception(errors.front());
  }
}

}  // namespace

HostAccess::HostAccess(Storage& storage, const Use& use) : data_(static_cast<std::byte*>(storage.address_in(nullptr))) {
  const Ref<ErrorSink> sink = make<ErrorSink>(nullptr);
  // A host task that would wait for itself finds out here, before the hold stands in for the earlier uses.
  if (Command::running_task() != nullptr) storage.wait_for_uses(use);
  wait_for_contents(storage, use, *sink);
  Points earlier;
  hold_ = submit_use(storage, use, *sink, Command::Place::hold, &earlier);
  try {
    for (const Point point : earlier) wait_until_complete(point);
    if (const Errors errors = sink->take(); !errors.empty()) std::rethrow_exception(errors.front());
  } catch (...) {
    hold_.timeline->end_hold();
    throw;
  }
}

HostAccess::~HostAccess() { hold_.timeline->end_hold(); }

Point fetch_to_host(Storage& storage) {
  storage.address_in(nullptr);
  return submit_use(storage, {0, storage.size()}, *make<ErrorSink>(nullptr), Command::Place::lane, nullptr);
}

}  // namespace sheaf::detail
