#!/bin/sh
# warn_of_device_code.sh COMPILER ARGUMENT...: compiles, and warns if the files that were read ask for a device pass.
"$@" || exit

while [ $# -gt 1 ] && [ "$1" != -MF ]; do shift; done
[ -f "$2" ] || exit 0
# A depfile escapes spaces as xargs does.
sed -e '1s/^[^:]*://' -e 's/\\$//' -e "s/[\"']/\\\\&/g" "$2" |
  xargs grep -HnsE '^[[:space:]]*#[[:space:]]*(el)?if.*\b__SYCL_DEVICE_ONLY__' -- |
  sed -nE '1s/^(.*:[0-9]+):[[:space:]]*#.*/\1: warning: this compiler has no device pass, so kernels take the branch without __SYCL_DEVICE_ONLY__; use sheaf++/p' >&2
