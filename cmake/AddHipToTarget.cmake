# add_hip_to_target(TARGET target SOURCES file...)
#
# Compiles SOURCES as HIP, whatever their names, and links them and the runtime into `target`. They are compiled by
# sheaf++ with the target's own C++ options, so the project's compiler may be any.
#
# It expects the targets Sheaf::hip and Sheaf::driver.
include_guard(GLOBAL)

function(add_hip_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET" "SOURCES")
  if(NOT TARGET "${arg_TARGET}" OR NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: add_hip_to_target(TARGET target SOURCES file...)")
  endif()
  if(NOT TARGET Sheaf::driver)
    message(FATAL_ERROR "Sheaf cannot compile the HIP files of ${arg_TARGET}: it was built without sheaf++")
  endif()
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES Sheaf::hip)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sheaf::hip)
  set_property(TARGET ${arg_TARGET} PROPERTY LINKER_LANGUAGE CXX)

  _sheaf_options_of(options ${arg_TARGET})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    string(SHA1 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(directory "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${arg_TARGET}.hip/$<CONFIG>")
    set(object "${directory}/${hash}-${name}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${CMAKE_COMMAND} -E make_directory "${directory}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} $<TARGET_FILE:Sheaf::driver> ${options} -MD -MF "${object}.d"
              -x hip -c "${source}" -o "${object}"
      DEPENDS "${source}" Sheaf::driver DEPFILE "${object}.d"
      COMMENT "Building HIP object ${name}.o" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${arg_TARGET} PRIVATE "${object}")
  endforeach()
endfunction()

function(_sheaf_options_of result target)
  separate_arguments(options NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${configuration} upper)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS_${upper}}")
    foreach(flag IN LISTS flags)
      string(REPLACE "," "$<COMMA>" flag "${flag}")
      list(APPEND options "$<$<CONFIG:${configuration}>:${flag}>")
    endforeach()
  endforeach()

  # Appends PREFIX followed by each value of the target's PROPERTY.
  macro(_sheaf_append_each prefix values)
    list(APPEND options "$<$<BOOL:${values}>:${prefix}$<JOIN:${values},$<SEMICOLON>${prefix}>>")
  endmacro()
  _sheaf_append_each(-std=c++ "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  _sheaf_append_each(-D "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  # CMake leaves out the directories that the compiler searches anyway, as naming them again breaks #include_next.
  set(directories "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include/?$>")
  _sheaf_append_each(-I "${directories}")
  list(APPEND options -fPIC "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>")
  set(${result} "${options}" PARENT_SCOPE)
endfunction()
