# These programs leak and misbehave on purpose, which a sanitizer would report first.
if(SHEAF_SANITIZE)
  return()
endif()

add_library(check_subject_library MODULE subject_library.cpp)
add_executable(check_subject subject.cpp)
target_compile_definitions(check_subject PRIVATE SUBJECT_LIBRARY="$<TARGET_FILE:check_subject_library>")
add_dependencies(check_subject check_subject_library sheaf_tool)
foreach(target check_subject check_subject_library)
  target_link_libraries(${target} PRIVATE Sheaf::sycl)
  target_compile_options(${target} PRIVATE -O1 -g1 -fno-optimize-sibling-calls -UNDEBUG)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite Findings Running Files Tracing)
  add_test(NAME check.${suite} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_test.py ${suite})
  set_tests_properties(check.${suite} PROPERTIES TIMEOUT 120 ENVIRONMENT
    "SHEAF_TOOL=$<TARGET_FILE:sheaf_tool>;SHEAF_SUBJECT=$<TARGET_FILE:check_subject>;SHEAF_DEVICE=cpu")
endforeach()
