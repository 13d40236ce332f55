sheaf_add_test(capi SOURCES capi_test.cpp ownership.c)
set_source_files_properties(ownership.c PROPERTIES COMPILE_OPTIONS "-std=c99;-pedantic")

# Clang's verifier passes if the analyzer reports exactly what the file's comments expect.
find_program(SHEAF_CLANG_C clang-22)
if(SHEAF_CLANG_C)
  add_test(NAME capi.AnalyzerFindsLeaksAndDoubleReleases
           COMMAND ${SHEAF_CLANG_C} --analyze -Xanalyzer -analyzer-checker=fuchsia.HandleChecker --analyzer-output text-minimal
                   -Xclang -verify -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/ownership.c)
endif()
