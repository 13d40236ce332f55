find_program(SHEAF_CLANG clang++-${SHEAF_LLVM_VERSION} REQUIRED)

# Each device library is compiled to bitcode that nothing has optimised for the host, and embedded in the plug-in.
# A shuffle's argument may have no value in lanes that nobody reads, so arguments are not marked as having one.
set(libraries)
foreach(name amdgcn ptx spirv)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${bitcode}
    COMMAND ${SHEAF_CLANG} -std=c++17 -O2 -Xclang -disable-llvm-passes -fno-exceptions -fno-math-errno
            -Xclang -no-enable-noundef-analysis -Xclang -ffloat16-excess-precision=none
            -Wall -Wextra -Wno-return-type-c-linkage
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -MD -MF ${bitcode}.d
            -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${bitcode}
    DEPENDS ${name}.cpp DEPFILE ${bitcode}.d VERBATIM)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${name}_library.c)
  file(CONFIGURE OUTPUT ${embedded} CONTENT [[
__asm__(".section .rodata; .balign 4; .globl sheaf_@name@_library, sheaf_@name@_library_end;"
        ".hidden sheaf_@name@_library, sheaf_@name@_library_end;"
        "sheaf_@name@_library: .incbin \"@bitcode@\"; sheaf_@name@_library_end: .previous");
]] @ONLY)
  set_source_files_properties(${embedded} PROPERTIES OBJECT_DEPENDS ${bitcode})
  list(APPEND libraries ${embedded})
endforeach()

add_library(sheaf_device_libraries OBJECT ${libraries})
target_link_libraries(sheaf_plugin PRIVATE sheaf_device_libraries)
