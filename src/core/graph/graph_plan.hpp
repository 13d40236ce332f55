// A graph made ready to run: flat, in order, and with all that a device can take as a whole gathered into batches.
//
// A run's commands borrow from the plan and do not hold it, so a run costs no reference and no host thread. The plan
// knows where its last run ends instead, and outlives that.
#pragma once

#include <memory>
#include <vector>

#include "backends/api/features.hpp"
#include "core/graph/graph.hpp"
#include "core/object/host_threads.hpp"
#include "core/schedule/waits.hpp"

namespace sheaf::detail {

class Plan final : public Object, private Deferred, private HostJob {
 public:
  static constexpr Rank rank = Rank::node;

  // Throws `Fault::invalid` for a cycle.
  explicit Plan(const Graph& graph);
  void describe(Description& description) const override;

  const std::vector<Ref<Work>>& works() const { return works_; }
  std::size_t step_count() const { return steps_.size(); }

  // As `Sequence::enqueue`, and after `previous`, which it moves to the end of this run: even if it throws, when part
  // of the run may have been submitted. One thread at a time calls it.
  Point enqueue(Queue& queue, CommandPtr& command, Points& previous);

 private:
  // A work, with the indices of those that it comes after.
  struct Flat {
    const Work* work;
    std::vector<std::size_t> after;
  };

  // One command of each run.
  struct Step {
    const Work* work;  // A batch's first.
    std::vector<std::size_t> after;
    std::vector<backend::BatchItem> items{};  // Of a batch that is being gathered.
    std::unique_ptr<backend::Batch> batch{};
    std::vector<kernel_record*> kernels{};  // One of each program that it uses.
    std::size_t track = 0;
    bool is_awaited_elsewhere = false;
    Point point{};  // In the run that is being submitted.
  };

  // Steps that follow each other on one timeline.
  struct Track {
    Device* device;
    backend::Partition* partition;
    std::size_t last_step;
  };

  class Run;

  std::vector<std::size_t> flatten(const Graph& graph, const std::vector<std::size_t>& after, std::vector<Flat>& flat);
  void gather_steps(const std::vector<Flat>& flat);
  void note_program(const Work& work, Step& step);
  void lay_tracks();
  void check_works(const Queue& queue) const;
  static void load(const Step& step, Command& command);
  void submit_steps(Run& run, Queue& queue, Command& last);

  void destroy() noexcept override;
  Point take_point() noexcept override;
  void finish() noexcept override;
  void run_on_host() noexcept override;

  std::vector<Ref<Object>> kept_;
  std::vector<Ref<Work>> works_;
  std::vector<const Program*> programs_;  // Which the works hold.
  std::vector<Step> steps_;
  std::vector<Track> tracks_;
  Points ends_;  // Of the last run.
  std::size_t passed_ends_ = 0;
};

}  // namespace sheaf::detail
