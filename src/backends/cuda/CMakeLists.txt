target_sources(sheaf_objects PRIVATE device.cpp driver.cpp extras.cpp gpu.cpp issue.cpp lane.cpp marks.cpp module.cpp)
