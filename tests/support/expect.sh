#!/bin/bash
# Checks for the tests that are scripts.

# expect FILE TEXT...: the file has each text.
expect() {
  local file=$1 text
  shift
  for text; do
    grep -qF -- "$text" "$file" || { echo "no '$text' in:"; cat "$file"; exit 1; }
  done
}

# fails COMMAND...: it does, and what it says goes to the file `log`.
fails() {
  if "$@" > log 2>&1; then echo "this should have failed: $*"; exit 1; fi
}
