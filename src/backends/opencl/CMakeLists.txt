target_sources(sheaf_objects PRIVATE
  accelerator.cpp device.cpp discovery.cpp driver.cpp issue.cpp lane.cpp module.cpp program.cpp)
