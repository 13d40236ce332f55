sheaf_plugin_sources(hip.cpp functions.cpp registrations.cpp tables.cpp variables.cpp)
