sheaf_plugin_sources(hip.cpp functions.cpp red_zones.cpp registrations.cpp tables.cpp variables.cpp)
