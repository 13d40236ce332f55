target_sources(sheaf_objects PRIVATE allocations.cpp batcher.cpp command.cpp context.cpp context_progress.cpp
  fine_timer.cpp host_access.cpp programs.cpp queue.cpp storage.cpp launch_sequence.cpp submission.cpp timeline.cpp timeline_blocking.cpp
  timeline_lease.cpp timelines.cpp waits.cpp)
