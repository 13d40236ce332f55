target_sources(sheaf_objects PRIVATE call.cpp device.cpp event.cpp host_calls.cpp language.cpp launch.cpp memory.cpp properties.cpp
                                     registry.cpp stream.cpp transfers.cpp)
