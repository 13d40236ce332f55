sheaf_plugin_sources(call_locals.cpp exchanged_values.cpp group_statics.cpp requirements.cpp)
sheaf_clang_sources(tokens.cpp)
