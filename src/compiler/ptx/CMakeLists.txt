sheaf_plugin_sources(nvptx_atomics.cpp nvptx_math.cpp print_format.cpp ptx.cpp)
