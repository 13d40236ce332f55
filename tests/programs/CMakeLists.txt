# The demo and the yardstick check their own results. They are built here as a user builds them.
function(sheaf_add_program_test name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMPILER;ARGUMENTS")
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME programs.${name}.builds COMMAND ${arg_COMPILER} -O2 -Wall -Wextra -Werror -pthread
                                                ${PROJECT_SOURCE_DIR}/${source} -o ${program})
  add_test(NAME programs.${name}.runs COMMAND ${program} ${arg_ARGUMENTS})
  set_tests_properties(programs.${name}.builds PROPERTIES FIXTURES_SETUP ${name})
  set_tests_properties(programs.${name}.runs PROPERTIES FIXTURES_REQUIRED ${name} TIMEOUT 600)
endfunction()

if(SHEAF_COMPILER)
  sheaf_add_program_test(demo examples/mandelbrot.cpp COMPILER $<TARGET_FILE:sheaf_driver>)
  sheaf_add_program_test(yardstick bench/yardstick.cpp COMPILER $<TARGET_FILE:sheaf_driver> ARGUMENTS --quick)
endif()

find_program(SHEAF_GXX g++ REQUIRED)
sheaf_add_program_test(
  yardstick_without_plugin bench/yardstick.cpp
  COMPILER ${SHEAF_GXX} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -Wl,--no-as-needed $<TARGET_FILE:sheaf>
           -Wl,-rpath,$<TARGET_FILE_DIR:sheaf>
  ARGUMENTS --quick)
set_tests_properties(programs.yardstick_without_plugin.runs PROPERTIES ENVIRONMENT SHEAF_DEVICE=cpu)
