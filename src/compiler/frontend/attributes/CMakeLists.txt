sheaf_plugin_sources(requirements.cpp tokens.cpp)
