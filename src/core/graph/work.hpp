#pragma once

#include <string>

#include "core/program/program.hpp"
#include "core/schedule/submission.hpp"

namespace sheaf::detail {

// What a node does: a command that is never submitted itself, and is copied for each run. It does not change, so
// graphs, their clones and running work share it.
class Work : public Object {
 public:
  static constexpr Rank rank = Rank::work;

  // Takes the submission's command. It will run on the same device and partition.
  explicit Work(Submission& submission);
  ~Work() override;

  const Command& command() const { return *command_; }
  Program* program() const { return program_.get(); }  // Null unless it is a launch.
  Device& device() const { return device_; }
  backend::Partition* partition() const { return partition_; }
  const Submission::Requirements& requirements() const { return requirements_; }

  // Work that meets the world outside its graph has the next two called around each run's submission.
  virtual bool has_hooks() const { return false; }
  virtual void before_run(Command& /*copy*/) const {}
  virtual void after_run(Point /*end*/, Profile* /*profile*/, ErrorSink& /*sink*/) const noexcept {}

  // For a picture of the graph.
  virtual std::string label(bool with_details) const;
  void describe(Description& description) const override;

 private:
  const Owned<Context, rank> context_;
  Device& device_;
  backend::Partition* const partition_;
  const Submission::Requirements requirements_;
  const CommandPtr command_;
  Owned<Program, rank> program_;
};

}  // namespace sheaf::detail
