#!/usr/bin/env bash
# exports.sh LIBRARY: checks the library's binary interface.
set -euo pipefail
library=$1

refuse() { # SYMBOLS REASON
  [[ -z $1 ]] && return
  printf '%s\nThe symbols above %s.\n' "$1" "$2"
  exit 1
}

dynamic_section=$(readelf --dynamic "$library")
[[ $dynamic_section == *"soname: [libsheaf.so.1]"* ]] || { echo "the soname is not libsheaf.so.1"; exit 1; }

symbols=$(nm --dynamic --defined-only --demangle "$library" | cut -d' ' -f3- | grep -vx SHEAF_1)
refuse "$(grep -v '@@SHEAF_1$' <<<"$symbols")" "lack the version SHEAF_1"
refuse "$(grep -vE '\b(sycl|sheaf)::|^(__)?(sheaf_|hip)|^__assert_fail@' <<<"$symbols")" "belong to no face"

# The standard types that have one layout under all of libstdc++'s flags. See <sheaf/detail/boundary.hpp>.
stable='std::(function|shared_ptr|error_code|_V2::error_category|ostream)\b'
refuse "$(sed -E "s/$stable/stable/g" <<<"$symbols" | grep -E 'std::|__gnu_|\[abi:')" "name a type that flags can change"
