target_sources(
  sheaf_objects
  PRIVATE causes.cpp channel.cpp checker.cpp closures.cpp heap.cpp live_objects.cpp stacks.cpp survey.cpp tracer.cpp)
