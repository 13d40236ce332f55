sheaf_plugin_sources(aligned_rows.cpp emission.cpp nvptx_atomics.cpp nvptx_math.cpp parts.cpp print_format.cpp ptx.cpp
                     single_use_scratch.cpp warp_reductions.cpp)
