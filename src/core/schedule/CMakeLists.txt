target_sources(sheaf_objects PRIVATE command.cpp context.cpp device.cpp host_access.cpp queue.cpp storage.cpp
  submission.cpp timeline.cpp timeline_lease.cpp waits.cpp)
