find_path(SHEAF_LEVEL_ZERO_HEADERS level_zero/ze_api.h REQUIRED DOC "Level Zero's headers: Debian's libze-dev")
target_include_directories(sheaf_objects SYSTEM PUBLIC ${SHEAF_LEVEL_ZERO_HEADERS})
target_sources(sheaf_objects PRIVATE capabilities.cpp device.cpp driver.cpp events.cpp kernel.cpp stream.cpp)
