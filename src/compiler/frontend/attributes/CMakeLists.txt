sheaf_plugin_sources(call_locals.cpp requirements.cpp)
sheaf_clang_sources(tokens.cpp)
