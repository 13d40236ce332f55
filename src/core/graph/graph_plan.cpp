#include "core/graph/graph_plan.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "support/error.hpp"

namespace sheaf::detail {
namespace {

// Branches that run at once on one device or partition.
constexpr std::ptrdiff_t most_tracks = 4;

using Indices = std::vector<std::size_t>;

Indices as_set(Indices indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

auto target_of(const Work& work) { return std::pair(&work.device(), work.partition()); }

bool can_batch(const Work& work) {
  backend::Batches* batches = work.device().native().batches();
  return batches != nullptr && !work.has_hooks() && work.command().place == Command::Place::lane &&
         batches->can_batch(work.command().operation);
}

void require_open(const Program* program) {
  if (program != nullptr && program->is_closed())
    throw Error(Fault::invalid, "the graph has a kernel of a library that has been closed");
}

// Makes a marker do what `model` does. A lane may write to a launch's closure, so that is not shared.
void imitate(const Command& model, Command& command) {
  backend::Timing* timing = command.operation.timing;
  command.operation = model.operation;
  command.operation.timing = timing;
  command.place = model.place;
  command.kernel = model.kernel;
  command.call = model.call;
  if (model.kernel == nullptr) return;
  const std::size_t size = model.operation.closure_size;
  std::memcpy(command.allocate_closure(size, model.kernel->closure_alignment), model.operation.closure, size);
}

// Makes `last`, whose times an event will show, give those of the whole run.
void time_from(Command& first, Command& last) {
  struct Times {
    Ref<Profile> start;
    Profile& whole;
  };
  Times times{first.profile(), last.profile()};
  new (last.allocate_closure(sizeof(Times), alignof(Times))) Times(std::move(times));
  last.destroy = [](void* closure) { std::destroy_at(static_cast<Times*>(closure)); };
  last.place = Command::Place::host;
  last.operation.timing = nullptr;
  last.call = [](void* closure) {
    const Times& held = *static_cast<Times*>(closure);
    held.whole.timing.start = held.start->timing.end;
    held.whole.timing.end = now_ns();
  };
}

}  // namespace

// The timelines of one run: the queue's for one track, if any is on its device and partition, and leases for the rest.
class Plan::Run {
 public:
  Run(const Plan& plan, Queue& queue) : plan_(plan), queue_(queue), lanes_(plan.tracks_.size()) {
    const auto own = std::ranges::find(plan.tracks_, std::pair(&queue.device(), queue.options().lane.partition),
                                       [](const Track& track) { return std::pair(track.device, track.partition); });
    own_track_ = own - plan.tracks_.begin();
  }
  Run(const Run&) = delete;
  ~Run() {
    for (const Lane& lane : lanes_) {
      if (lane.leased != nullptr) lane.leased->release();
    }
  }

  bool is_on_queue() const { return lanes_.size() == 1 && own_track_ == 0; }

  Point submit(std::size_t track, Point start, CommandPtr& command) {
    Lane& lane = lanes_[track];
    command->depend_on(lane.end ? lane.end : start);
    if (track == own_track_) return lane.end = queue_.enqueue(command);
    if (lane.leased == nullptr) {
      const Track& place = plan_.tracks_[track];
      lane.leased =
          &Timeline::lease(*place.device, queue_.submitter(), {place.partition, queue_.options().lane.priority});
    }
    command->is_in_order = true;
    return lane.end = lane.leased->submit(command);
  }

  template <class Visitor>
  void for_each_end(Visitor visit) const {
    for (const Lane& lane : lanes_) {
      if (lane.end) visit(lane.end);
    }
  }

 private:
  struct Lane {
    Timeline* leased = nullptr;
    Point end;
  };

  const Plan& plan_;
  Queue& queue_;
  boost::container::small_vector<Lane, most_tracks> lanes_;
  std::size_t own_track_;
};

Plan::Plan(const Graph& graph) : Object(Kind::internal) {
  std::vector<Flat> flat;
  flatten(graph, {}, flat);
  gather_steps(flat);
  lay_tracks();
}

void Plan::describe(Description& description) const {
  for (const Ref<Object>& object : kept_) description.holds(object.get());
  for (const Ref<Work>& work : works_) description.holds(work.get());
}

// Returns what comes last. Children and disabled nodes leave only the order that they impose.
Indices Plan::flatten(const Graph& graph, const Indices& after, std::vector<Flat>& flat) {
  const Graph::Entries entries = graph.entries();
  std::ranges::move(graph.kept(), std::back_inserter(kept_));
  std::vector<Indices> ends(entries.size());
  std::vector<bool> is_last(entries.size(), true);
  for (const std::size_t index : order_of(entries)) {
    const Graph::Entry& entry = entries[index];
    Indices before = entry.after.empty() ? after : Indices{};
    for (const std::size_t earlier : entry.after) {
      before.insert(before.end(), ends[earlier].begin(), ends[earlier].end());
      is_last[earlier] = false;
    }
    before = as_set(std::move(before));
    if (!entry.is_enabled) {
      ends[index] = std::move(before);
    } else if (entry.content.child) {
      ends[index] = flatten(*entry.content.child, before, flat);
    } else {
      require_open(entry.content.work->program());
      ends[index] = {flat.size()};
      flat.push_back({works_.emplace_back(entry.content.work).get(), std::move(before)});
    }
  }
  Indices last = entries.empty() ? after : Indices{};
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (is_last[index]) last.insert(last.end(), ends[index].begin(), ends[index].end());
  }
  return last;
}

// Work joins a batch only if that already waits for all the steps that the work needs. So a batch never waits for
// the host on behalf of only some of its work, and steps stay in an order that they can run in.
void Plan::gather_steps(const std::vector<Flat>& flat) {
  struct Place {
    std::size_t step;
    std::size_t item;
  };
  std::vector<Place> places;
  std::map<std::pair<std::pair<Device*, backend::Partition*>, Indices>, std::size_t> batches;  // By what they wait for.
  for (const auto& [work, after] : flat) {
    Indices needed;
    for (const std::size_t earlier : after) needed.push_back(places[earlier].step);
    needed = as_set(std::move(needed));
    const bool is_batched = can_batch(*work);
    std::size_t chosen = steps_.size();
    if (is_batched) {
      const Step* latest = needed.empty() ? nullptr : &steps_[needed.back()];
      const bool continues =
          latest != nullptr && !latest->items.empty() && target_of(*latest->work) == target_of(*work) &&
          std::includes(latest->after.begin(), latest->after.end(), needed.begin(), needed.end() - 1);
      chosen = continues ? needed.back() : batches.try_emplace({target_of(*work), needed}, chosen).first->second;
    }
    if (chosen == steps_.size()) steps_.push_back({.work = work, .after = std::move(needed)});
    Step& step = steps_[chosen];
    places.push_back({chosen, step.items.size()});
    note_program(*work, step);
    if (!is_batched) continue;
    backend::BatchItem& item = step.items.emplace_back(backend::BatchItem{&work->command().operation, {}});
    for (const std::size_t earlier : after) {
      if (places[earlier].step == chosen) item.after.push_back(places[earlier].item);
    }
  }
  for (Step& step : steps_) {
    if (step.items.size() > 1)
      step.batch = step.work->device().native().batches()->make_batch(step.items, step.work->partition());
    step.items = {};
  }
}

void Plan::note_program(const Work& work, Step& step) {
  if (work.program() == nullptr) return;
  const auto is_of_program = [&](kernel_record* kernel) { return &Program::of(*kernel) == work.program(); };
  if (std::ranges::none_of(step.kernels, is_of_program)) step.kernels.push_back(work.command().kernel);
  if (std::ranges::count(programs_, work.program()) == 0) programs_.push_back(work.program());
}

// A step continues the track of one that it waits for; or else starts a track; or else takes the one left longest.
void Plan::lay_tracks() {
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    Step& step = steps_[index];
    const auto suits = [&](const Track& track) {
      return std::pair(track.device, track.partition) == target_of(*step.work);
    };
    auto track = std::ranges::find_if(tracks_, [&](const Track& candidate) {
      return suits(candidate) && std::ranges::binary_search(step.after, candidate.last_step);
    });
    if (track == tracks_.end() && std::ranges::count_if(tracks_, suits) < most_tracks) {
      track = tracks_.insert(tracks_.end(), {&step.work->device(), step.work->partition(), index});
    } else if (track == tracks_.end()) {
      track = std::ranges::min_element(tracks_, {},
                                       [&](const Track& old) { return suits(old) ? old.last_step : SIZE_MAX; });
    }
    track->last_step = index;
    step.track = track - tracks_.begin();
    for (const std::size_t earlier : step.after)
      steps_[earlier].is_awaited_elsewhere |= steps_[earlier].track != step.track;
  }
}

void Plan::load(const Step& step, Command& command) {
  if (step.batch) {
    command.operation.batch = step.batch.get();
    command.batched_kernels = step.kernels;
  } else {
    imitate(step.work->command(), command);
  }
}

void Plan::check_works(const Queue& queue) const {
  std::ranges::for_each(programs_, require_open);
  if (checker == nullptr) return;
  for (const Ref<Work>& work : works_) checker->replaying(work->command(), queue.context());
}

Point Plan::enqueue(Queue& queue, CommandPtr& command, Points& previous) {
  check_works(queue);
  Run run(*this, queue);
  for (const Point point : previous) command->depend_on(point);
  // With this room, noting where the run ends cannot fail.
  previous.reserve(previous.size() + tracks_.size() + 1);
  ends_.reserve(previous.capacity());
  try {
    if (steps_.size() == 1 && run.is_on_queue() && !steps_.front().work->has_hooks()) {
      load(steps_.front(), *command);
    } else if (!steps_.empty()) {
      submit_steps(run, queue, *command);
    }
    previous.assign(1, queue.enqueue(command));
  } catch (...) {
    run.for_each_end([&](Point end) { previous.push_back(end); });
    ends_ = previous;
    throw;
  }
  ends_ = previous;
  return previous.front();
}

// `last` gives its dependencies to the steps, and then depends on them.
void Plan::submit_steps(Run& run, Queue& queue, Command& last) {
  auto first = std::make_unique<Command>();
  first->after = last.after;
  first->observers = run.is_on_queue() ? 0 : 1;
  if (last.operation.timing != nullptr) time_from(*first, last);
  const Point start = queue.enqueue(first);
  for (Step& step : steps_) {
    auto command = std::make_unique<Command>();
    load(step, *command);
    command->origin = last.origin;
    command->observers = step.is_awaited_elsewhere ? 1 : 0;
    for (const std::size_t earlier : step.after) command->depend_on(steps_[earlier].point);
    const bool has_hooks = step.work->has_hooks();
    if (has_hooks) step.work->before_run(*command);
    const Ref<Profile> profile = command->operation.timing != nullptr ? command->profile() : Ref<Profile>();
    step.point = run.submit(step.track, start, command);
    if (has_hooks) step.work->after_run(step.point, profile.get(), queue.sink());
  }
  run.for_each_end([&](Point end) { last.depend_on(end); });
}

void Plan::destroy() noexcept {
  if (std::ranges::all_of(ends_, query)) return delete this;
  defer();
}

Point Plan::take_point() noexcept { return passed_ends_ < ends_.size() ? ends_[passed_ends_++] : Point{}; }

// What the plan keeps may have a user's destructor.
void Plan::finish() noexcept { host_threads().post(*this); }

void Plan::run_on_host() noexcept {
  sanitizers::Ordering ordering{{}, {this, this}};
  if (sanitizers::watch_order()) {
    ordering.after.push_back(static_cast<Object*>(this));
    for (const Point end : ends_) ordering.after.push_back(end.timeline);
  }
  const sanitizers::Shown shown(sanitizers::watch_order() ? &ordering : nullptr);
  delete this;
}

}  // namespace sheaf::detail
