target_sources(sheaf_objects PRIVATE batches.cpp capabilities.cpp chain.cpp device.cpp driver.cpp features.cpp gpu.cpp
  issue.cpp lane.cpp lane_chains.cpp marks.cpp module.cpp partitions.cpp virtual_memory.cpp)
