target_sources(sheaf_objects PRIVATE batches.cpp capabilities.cpp device.cpp driver.cpp features.cpp gpu.cpp
  issue.cpp lane.cpp marks.cpp module.cpp partitions.cpp virtual_memory.cpp)
