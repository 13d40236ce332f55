target_sources(
  sheaf_objects
  PRIVATE accessor.cpp aspects.cpp bridge.cpp buffer.cpp context.cpp event.cpp exception.cpp graph.cpp recording.cpp handler.cpp info.cpp interop.cpp
          kernel_bundle.cpp launch_shape.cpp placeholders.cpp queue.cpp requirements.cpp selection.cpp usm.cpp)
target_sources(sheaf_objects PRIVATE extension_info.cpp image.cpp peers.cpp virtual_memory.cpp)
