target_sources(sheaf_objects PRIVATE error_sink.cpp handles.cpp host_threads.cpp ledger.cpp object.cpp progress.cpp)
