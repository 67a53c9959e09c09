#!/bin/sh
# Records NVIDIA's answers into the scripts of RuntimeDifferentialTest. Needs a GPU and Toolkit 13.
set -eu
here=$(dirname "$0")
toolkit=${CUDA_HOME:-/usr/local/cuda}
oracle=$(mktemp)
trap 'rm -f "$oracle"' EXIT
cc -I"$toolkit/include" "$here/oracle.c" -L"$toolkit/lib64" -Wl,-rpath,"$toolkit/lib64" \
  -lcudart -l:libcuda.so.1 -ldl -pthread -o "$oracle"
for script in "$here"/../../src/test/resources/runtime/*.txt; do
  answered=$("$oracle" <"$script")
  printf '%s\n' "$answered" >"$script"
done
