#!/usr/bin/env bash
# every_function_is_called.sh LIBRARY PROGRAM...: fails if the library exports a HIP function that no program calls.
#
# The dynamic linker binds a function when it is first called, so its log has the calls that really ran.
set -euo pipefail
library=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for program in "${@:2}"; do
  env -u LD_BIND_NOW LD_DEBUG=bindings LD_DEBUG_OUTPUT="$work/bindings" "$program" --gtest_brief=1
done

nm --dynamic --defined-only "$library" | sed -nE 's/.* T (hip\w+).*/\1/p' | sort >"$work/exported"
sed -nE 's/.* normal symbol .(hip\w+).*/\1/p' "$work"/bindings.* | sort -u >"$work/called"
[[ -s $work/exported ]] || { echo "$library exports no HIP function"; exit 1; }
if comm -23 "$work/exported" "$work/called" | grep .; then
  echo "No test calls the functions above."
  exit 1
fi
echo "All $(wc -l <"$work/exported") functions were called."
