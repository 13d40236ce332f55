sheaf_plugin_sources(call_locals.cpp requirements.cpp)
# Only this needs clang, and the tests link the rest for `opt`.
target_sources(sheaf_plugin PRIVATE tokens.cpp)
