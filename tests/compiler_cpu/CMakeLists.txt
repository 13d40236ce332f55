# Nothing here would see a sanitizer: the plug-in is never built with one, and writes no vector code for one.
if(NOT SHEAF_COMPILER OR SHEAF_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(SHEAF_FILECHECK NAMES FileCheck-22 REQUIRED)
set(SHEAF_FIRST_SEED 0 CACHE STRING "The seed of the first kernel that the differential test generates")
set(SHEAF_SEEDS 44 CACHE STRING "How many kernels the differential test generates")

set(compile $<TARGET_FILE:sheaf_driver> --sheaf-targets=cpu -std=c++20 -I${PROJECT_SOURCE_DIR}/tests
            -fverify-intermediate-code -Xclang -mllvm -Xclang -sheaf-verify)

function(compile_kernels object source)
  add_custom_command(OUTPUT ${object}
    COMMAND ${compile} ${ARGN} -Xclang -mllvm -Xclang -sheaf-keep-items
            -fPIC -MD -MF ${object}.d -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${object}
    DEPENDS ${source} sheaf_driver sheaf_plugin DEPFILE ${object}.d VERBATIM)
endfunction()

add_custom_command(OUTPUT generated.cpp generated.hip models.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_kernels.py . ${SHEAF_FIRST_SEED} ${SHEAF_SEEDS}
  DEPENDS generate_kernels.py kernel_tree.py random_code.py random_kernel.py VERBATIM)
set_source_files_properties(models.cpp PROPERTIES COMPILE_OPTIONS "-O0;-w;-ffp-contract=off")
set(generated models.cpp)
set(small_shards -Xclang -mllvm -Xclang -sheaf-shard-size=1)
foreach(language cpp hip)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/generated.${language})
  compile_kernels(optimised_${language}.o ${source} -DMODE=optimised -O2 -w -ffp-contract=off ${small_shards})
  compile_kernels(unoptimised_${language}.o ${source} -DMODE=unoptimised -O0 -g -w -ffp-contract=off)
  list(APPEND generated optimised_${language}.o unoptimised_${language}.o)
endforeach()
foreach(name corner_cases large_launches vector_forms vector_math)
  compile_kernels(${name}.o ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -O3 -g -Wall -Wextra -Werror)
endforeach()
compile_kernels(fast_math.o ${CMAKE_CURRENT_SOURCE_DIR}/fast_math.cpp -O2 -ffp-model=fast -Wall -Wextra -Werror)
sheaf_add_test(compiler_cpu INTERNAL
  SOURCES corner_cases_test.cpp differential_test.cpp large_launches_test.cpp model.cpp vector_forms_test.cpp
          vector_math_test.cpp corner_cases.o fast_math.o large_launches.o vector_forms.o vector_math.o ${generated})

# Has FileCheck match the lines of emitted_code.cpp that have `prefix` against what the compiler prints for it.
function(check_output name prefix)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/emitted_code.cpp)
  add_test(NAME compiler_cpu.${name}
    COMMAND bash -o pipefail -c [["${@:3}" "$1" 2>&1 | "$0" --check-prefix="$2" "$1"]]
            ${SHEAF_FILECHECK} ${source} ${prefix} ${compile} -S -emit-llvm -fno-caret-diagnostics ${ARGN})
endfunction()

check_output(EmitsVectorCode IR -O2 -o -)
check_output(EmitsOneVersionForAGivenProcessor MARCH -O2 -march=x86-64-v3 -o -)
foreach(processor haswell skylake-avx512 znver3 znver4)
  check_output(IgnoresTuningFor.${processor} TUNED -O3 -march=${processor} -ffast-math -o -)
endforeach()
check_output(MakesMachineCodeInShards SHARDS -O2 -Xclang -mllvm -Xclang -sheaf-shards=2 ${small_shards} -o -)
check_output(KeepsSourceLines DEBUG -O2 -g -o -)
check_output(LetsSanitizersSeeAccesses ASAN -O1 -fsanitize=address -o -)
check_output(RemarksOnEachKernel REMARK -O2 -Rpass=sheaf -o /dev/null)
check_output(LeavesCheckedArraysToFibers SANITIZED -O1 -fsanitize=address -Rpass=sheaf -o /dev/null)
check_output(LeavesUnoptimisedKernelsToFibers O0 -O0 -Rpass=sheaf -o /dev/null)

# Has `opt` run the passes on passes/NAME.ll, and FileCheck match that file's lines with `prefix`.
find_program(SHEAF_OPT NAMES opt-22 REQUIRED)
function(check_passes name prefix)
  list(TRANSFORM ARGN PREPEND sheaf-cpu-)
  list(JOIN ARGN , passes)
  add_test(NAME compiler_cpu.pass.${prefix}
    COMMAND bash -o pipefail -c [["${@:3}" "$1" 2>&1 | "$0" --check-prefix="$2" "$1"]]
            ${SHEAF_FILECHECK} ${CMAKE_CURRENT_SOURCE_DIR}/passes/${name}.ll ${prefix}
            ${SHEAF_OPT} -load-pass-plugin $<TARGET_FILE:sheaf_passes> -verify-each -S -passes=${passes})
endfunction()

foreach(pass prepare-kernels copy-kernels fiber-items)
  check_passes(kernel ${pass} ${pass})
endforeach()
check_passes(kernel write-spans prepare-kernels write-spans)
check_passes(kernel finish-kernels prepare-kernels finish-kernels)
foreach(pass lockstep fiber-steps)
  check_passes(lockstep ${pass} ${pass})
endforeach()
check_passes(waits waits waits)
check_passes(vectors finish-vectors finish-vectors)
check_passes(barriers flatten flatten)
check_passes(barriers cut-barriers flatten cut-barriers)
check_passes(barriers idle-items flatten cut-barriers idle-items)
foreach(pass split-values atomics private-arrays fiber-regions merge-accesses prepare-lanes vectorize group-loops versions)
  check_passes(region ${pass} ${pass})
endforeach()
check_passes(roots cubed-roots cubed-roots)
check_passes(indices bound-indices bound-indices)
foreach(pass closure-copies equal-choices assume-guards)
  check_passes(guards ${pass} ${pass})
endforeach()
