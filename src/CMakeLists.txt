find_package(Threads REQUIRED)

# The runtime's code. The library is made of it, and tests of its insides link it directly.
add_library(sheaf_objects OBJECT)
target_include_directories(sheaf_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sheaf_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(sheaf_objects PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
set_target_properties(sheaf_objects PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(sheaf SHARED)
target_link_libraries(sheaf PRIVATE sheaf_objects)
target_include_directories(sheaf PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(sheaf PUBLIC cxx_std_17)
# Its threads and exit hook need the code to stay mapped, so the library never unloads.
target_link_options(sheaf PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
target_link_options(sheaf PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The soname counts changes of the binary interface, and not releases. The version node has the same number.
set_target_properties(sheaf PROPERTIES SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(Sheaf::sycl ALIAS sheaf)

# The same library, by the name that HIP programs ask for.
add_library(sheaf_hip INTERFACE)
target_link_libraries(sheaf_hip INTERFACE sheaf)
set_target_properties(sheaf_hip PROPERTIES EXPORT_NAME hip)
add_library(Sheaf::hip ALIAS sheaf_hip)

add_subdirectory(support)
add_subdirectory(backends)
add_subdirectory(core)
add_subdirectory(faces/hip)
add_subdirectory(faces/sycl)
add_subdirectory(faces/c)
add_subdirectory(watch)
add_subdirectory(tools)
if(SHEAF_COMPILER)
  add_subdirectory(compiler)
endif()

# The standard headers take longer to parse than our code does, so each directory is one translation unit, as is
# the whole core. Names in unnamed namespaces must therefore differ within one.
set_target_properties(sheaf_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources sheaf_objects SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH directory)
  string(REGEX REPLACE "/core/[a-z]+$" "/core" directory ${directory})
  cmake_path(GET directory FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
