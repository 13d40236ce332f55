sheaf_plugin_sources(call_locals.cpp group_statics.cpp requirements.cpp)
sheaf_clang_sources(tokens.cpp)
