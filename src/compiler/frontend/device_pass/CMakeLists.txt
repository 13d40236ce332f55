sheaf_plugin_sources(merge.cpp)
set_source_files_properties(merge.cpp TARGET_DIRECTORY sheaf_plugin PROPERTIES UNITY_GROUP attributes)
sheaf_clang_sources(action.cpp closures.cpp kernels.cpp pairing.cpp preprocessing.cpp second_run.cpp)
