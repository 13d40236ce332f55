#!/usr/bin/env bash
# moved_tree.sh BUILD_DIRECTORY CXX: installs Sheaf, moves the tree, and builds a program in each way that users can.
set -euo pipefail
build=$1 cxx=$2
consumer=$(dirname "$(realpath "$0")")/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first moved
tree=$work/moved

expect_squares() {
  local sum libraries
  sum=$("$1")
  libraries=$(ldd "$1")
  [[ $sum == 328350 ]] || { echo "$1 printed '$sum'"; exit 1; }
  [[ $libraries == *"libsheaf.so.1 => $tree/"* ]] || { echo "$1 does not use the moved tree: $libraries"; exit 1; }
}

cmake -S "$consumer" -B project -DCMAKE_PREFIX_PATH="$tree" -DCMAKE_CXX_COMPILER="$cxx"
cmake --build project
expect_squares project/squares

read -ra flags <<<"$(PKG_CONFIG_PATH=$tree/lib/pkgconfig pkg-config --cflags --libs sheaf)"
g++ -std=c++17 "$consumer/squares.cpp" "${flags[@]}" -o with_pkg_config
expect_squares ./with_pkg_config

if [[ -e $build/bin/sheaf++ ]]; then
  "$tree/bin/sheaf++" "$consumer/squares.cpp" -o with_driver
  expect_squares ./with_driver
fi

devices=$("$tree/bin/sheaf" devices)
[[ $devices == *cpu* ]]
