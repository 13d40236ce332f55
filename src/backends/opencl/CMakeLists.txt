find_path(SHEAF_OPENCL_HEADERS CL/cl_ext.h REQUIRED DOC "Khronos's OpenCL headers: Debian's opencl-c-headers")
target_include_directories(sheaf_objects SYSTEM PUBLIC ${SHEAF_OPENCL_HEADERS})
target_sources(sheaf_objects PRIVATE capabilities.cpp device.cpp driver.cpp kernel.cpp stream.cpp)
