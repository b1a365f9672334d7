#!/usr/bin/env bash
# Rebuilds v1, v2 and their exact profiles. Needs x86-64 Linux with g++, bolt-22 and libbolt-22-dev.
set -euo pipefail
cd "$(dirname "$0")"
BOLT=${BOLT:-/usr/lib/llvm-22/bin/llvm-bolt}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for version in v1 v2; do
  # The debug information names the sources relative to this folder. BOLT needs the relocations to instrument.
  g++ -std=c++17 -O2 -g -Wall -ffile-prefix-map="$PWD"=. -Wl,--emit-relocs "src-$version"/*.cpp -o "$version"
  # Without --strict, BOLT leaves out functions whose indirect jumps it cannot explain. It normally derives some
  # counts from the others, which goes wrong where an exception leaves a function: have it count every edge.
  "$BOLT" "$version" --strict -instrument --conservative-instrumentation \
    -instrumentation-file="$scratch/$version.fdata" -o "$scratch/$version"
  "$scratch/$version" | cmp - <("./$version")
  cp "$scratch/$version.fdata" .
done
