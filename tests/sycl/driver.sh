#!/bin/bash
# usage: driver.sh BUILD CASE
# Builds SYCL programs as users do, and checks what the tools and the programs say.
set -euo pipefail

build=$1
here=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"

export CPATH=$here
compile=("$build/bin/sheaf++" --sheaf-targets=cpu)

# It prints the device's SIDE, and then the host's.
write_sides() {
  echo '#define SIDE 11' > 'only device.h'
  cat > side.hpp << 'END'
#include "little_sycl.hpp"
#ifdef __SYCL_DEVICE_ONLY__
#include "only device.h"
#else
#define SIDE 22
#endif
inline int side() { return SIDE; }
END
  cat > main.cpp << 'END'
int main() {
  int seen = 0;
  launch([out = &seen] {
    *out = side();
  });
  std::printf("%d %d\n", seen, side());
}
END
}

prints() { "$1" > log && expect log "$2"; }

BuildToolsSeeTheDevicePass() {
  write_sides
  export CCACHE_DIR=$work/cache
  ccache "${compile[@]}" -include side.hpp -MMD -c main.cpp
  expect main.d 'only\ device.h'
  echo '#define SIDE 333' > 'only device.h'
  ccache "${compile[@]}" -include side.hpp -MMD -c main.cpp
  "${compile[@]}" main.o
  prints ./a.out '333 22'
  "${compile[@]}" -include side.hpp -MM main.cpp > log
  expect log 'only\ device.h'
  "${compile[@]}" -include side.hpp -save-temps main.cpp -o in_steps
  prints ./in_steps '333 22'
}

APrecompiledHeaderAsksForIt() {
  write_sides
  "${compile[@]}" side.hpp -o side.pch
  "${compile[@]}" -include-pch side.pch -x c++ - < main.cpp
  prints ./a.out '11 22'
}

# uses_cache yes|no SOURCE_TEXT OPTION...
uses_cache() {
  local used=no
  printf '%b\n' "$2" > app.cpp
  "${compile[@]}" -v -O0 -c app.cpp "${@:3}" > log 2>&1 || true
  if grep -qF -- -include-pch log; then used=yes; fi
  [[ $used == "$1" ]] || { echo "the cached header's use was '$used' for: ${*:2}"; exit 1; }
}

TheCachedHeaderChangesNothing() {
  unset CPATH
  export SHEAF_CACHE_DIR=$work/cache
  # A tree of its own, in which a header can change.
  mkdir -p tree/bin own other
  cp "$build/bin/sheaf++" tree/bin
  cp -rL "$build/include" tree
  ln -s "$build/lib" tree/lib
  compile=(tree/bin/sheaf++ --sheaf-targets=cpu)
  local header=tree/include/sycl/sycl.hpp sycl='#include <sycl/sycl.hpp>'
  printf '#pragma once\n#include <stdio.h>\n#include <climits>\n#define VERSION 1\n' > $header
  local program="/* A\n */ #include <cstdio> // b\n$sycl\nint main() { printf(\"v%d\", VERSION); }"
  uses_cache no "$program"
  uses_cache yes "$program" -Wall -Werror -Iother -MD
  expect app.d sycl/sycl.hpp
  sed -i 's/VERSION 1/VERSION 22/' $header
  uses_cache yes "$program"
  "${compile[@]}" app.o
  prints ./a.out v22

  printf '#ifndef COMMON_H\n#define COMMON_H\n%s\n#endif\n' "$sycl" > common.h
  uses_cache yes '#include "common.h"'
  uses_cache no "#define NDEBUG\n$sycl"
  uses_cache no "#include <complex.h>\n$sycl"
  uses_cache no "// Goes on \\\\\n$sycl"
  uses_cache no "$sycl" -DNDEBUG
  uses_cache no "$sycl" -fno-exceptions
  touch own/climits
  uses_cache no "$sycl" -I own
  SHEAF_CACHE_MIB=0 uses_cache no "$sycl"
  find cache -type f -size +20k -exec truncate -s 10k {} +
  uses_cache yes "$program"
  "${compile[@]}" app.o
  prints ./a.out v22
}

DebuggersAndSanitizersSeeIntoIt() {
  cat > fault.cpp << 'END'
#include "little_sycl.hpp"
int global = 7;
int main() {
  launch([data = new int[4]] {
    int index = global - 4;
#ifdef __SYCL_DEVICE_ONLY__
    ++index;
#endif
    data[index] = 1;
  });
}
END
  "${compile[@]}" -g -fsanitize=address,undefined fault.cpp
  fails ./a.out
  expect log heap-buffer-overflow fault.cpp:9
  gdb -nx -batch -ex 'break fault.cpp:7' -ex run -ex 'print index' -ex 'print global' ./a.out > log 2>&1
  expect log '1 = 3' '2 = 7'
}

MistakesAreNamed() {
  cat > differ.cpp << 'END'
#include "little_sycl.hpp"
struct Pair {
#ifdef __SYCL_DEVICE_ONLY__
  int second, first;
#else
  int first, second;
#endif
};
struct Real {
#ifdef __SYCL_DEVICE_ONLY__
  float value;
#else
  int value;
#endif
};
void run(int* out, int extra, Pair pair, Real real) {
  launch([=] {
    *out = 1;
#ifdef __SYCL_DEVICE_ONLY__
#warning seen by the device
    *out += extra;
#endif
  });
  launch([=] { *out = pair.first; });
  launch([=] { *out = real.value; });
#ifndef __SYCL_DEVICE_ONLY__
  launch([=] { *out = 2; });
#endif
#warning seen by both
}
END
  fails "${compile[@]}" -fno-caret-diagnostics -fsyntax-only differ.cpp
  expect log "differ.cpp:17:10: error: a kernel's closure is different" "captures 'out'" \
    "differ.cpp:21:13: note: with __SYCL_DEVICE_ONLY__ it captures 'out', 'extra'" \
    "differ.cpp:6:7: error" "'first' is at byte 0" "differ.cpp:4:15: note" "differ.cpp:11:9: note" "'float'" \
    'differ.cpp:27:10: warning: the device pass does not launch this kernel' 'seen by the device'
  [[ $(grep -c 'seen by both' log) == 1 ]]

  write_sides
  echo '#define SIDE unknown' > 'only device.h'
  fails "${compile[@]}" -include side.hpp -c main.cpp
  expect log "undeclared identifier 'unknown'" 'the errors above are from the device pass'
  [[ ! -e main.o ]]
}

NoKernelIsLeftEmptyInSilence() {
  cat > empty.cpp << 'END'
#include "little_sycl.hpp"
int start();
void run(int* out) {
  launch([out]() [[sycl::reqd_sub_group_size(8)]] {
    static_cast<void>(out);
#ifdef __NVPTX__
    *out = 1;
#endif
  });
  launch([] {});
}
#ifdef TWICE
int lane() {
#ifndef __SYCL_DEVICE_ONLY__
  return 0;
#endif
}
#ifdef __SYCL_DEVICE_ONLY__
static int late = start();
int get_late() { return late; }
#else
int get_late() { return 0; }
#endif
void read(int* out) { launch([=] { *out = get_late(); }); }
#endif
END
  "${compile[@]}" -fsyntax-only empty.cpp 2> log
  expect log 'empty.cpp:4:51: warning: this kernel is empty, as its test of __NVPTX__' '1 warning generated'
  fails "${compile[@]}" -DTWICE -c empty.cpp
  expect log 'empty.cpp:4:51: warning: this kernel is empty' 'empty.cpp:17:1: warning: non-void function' \
    "the variable 'late', which only the device pass has"
}

OtherFilesAreParsedOnce() {
  cat > once.cpp << 'END'
#include <sycl/sycl.hpp>
#ifdef __SHEAF_DEVICE_PASS__
#error parsed twice
#endif
void run(sycl::queue& queue) { queue.single_task([] {}); }
END
  "${compile[@]}" -fsyntax-only once.cpp
  echo SYCL_LANGUAGE_VERSION __SYCL_UNNAMED_LAMBDA__ > macros.cpp
  { "${compile[@]}" -E -P macros.cpp && "${compile[@]}" -fno-sycl -E -P macros.cpp; } > log
  expect log '202012L 1' 'SYCL_LANGUAGE_VERSION __SYCL_UNNAMED_LAMBDA__'
}

OtherCompilersWarn() {
  printf '#include <sycl/features.hpp>\n#ifndef __SYCL_DEVICE_ONLY__\nint on_host;\n#endif\n' > "it's.cpp"
  clang++-22 -Werror -I "$build/include" -c "it's.cpp" 2> log
  expect log "it's.cpp:2" 'there is no device pass'
  "$here/../../cmake/warn_of_device_code.sh" g++ -I "$build/include" -MD -MF it.d -c "it's.cpp" 2> log
  expect log "it's.cpp:2: warning: this compiler has no device pass"
  nm "it's.o" > log
  expect log on_host
}

StandInsBuildAProjectForOneapi() {
  mkdir "it's \$here"
  cmake --install "$build" --prefix "it's \$here" > /dev/null
  (
    eval "$("it's \$here/bin/sheaf" env oneapi)"
    { icpx --version && sycl-ls && command -v icpx; } > log
    expect log Sheaf cpu "it's \$here/lib/sheaf/oneapi/bin/icpx"
  )
  eval "$("$build/bin/sheaf" env oneapi)"
  echo 'int main(void) { int class = 0; return class; }' > plain.c
  icx -ipo -qopt-report=2 -fp-model precise -fopenmp-targets=spir64 plain.c && ./a.out
  icx -xCORE-AVX512 -dM -E plain.c > log
  expect log __AVX512F__
  icpx -fsycl -x c++ -include sycl/features.hpp -dM -E /dev/null > log
  expect log '__LIBSYCL_MAJOR_VERSION 8'
  fails icpx -fsycl -qtbb plain.c
  expect log "'-qtbb'"
  fails "$build/bin/sheaf" env twoapi
  expect log "'twoapi'" oneapi

  write_sides
  cat > CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.25)
project(app CXX)
find_package(IntelSYCL REQUIRED)
find_library(RUNTIME sycl REQUIRED)
add_executable(app main.cpp)
add_sycl_to_target(TARGET app SOURCES main.cpp)
target_compile_options(app PRIVATE -include side.hpp -I${CMAKE_SOURCE_DIR})
target_link_libraries(app PRIVATE ${RUNTIME} -lsycl)
END
  cmake -B project -DCMAKE_CXX_COMPILER=icpx > /dev/null
  cmake --build project
  prints project/app '11 22'
}

"$2"
