target_sources(sheaf_objects PRIVATE error_sink.cpp exit_state.cpp fork_guard.cpp handles.cpp host_threads.cpp
  ledger.cpp object.cpp progress.cpp)
