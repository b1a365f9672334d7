#!/bin/sh
# Rebuilds old.symbols, new.symbols and old.proftext. Needs Clang and LLVM 22.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for version in old new; do
  # Both are compiled as shapes.cpp, because a profile names a static function after its file.
  cp $version.cpp "$scratch/shapes.cpp"
  (cd "$scratch" && clang++-22 -c shapes.cpp -o $version.o && clang++-22 -fprofile-instr-generate shapes.cpp -o $version)
  llvm-nm-22 --defined-only "$scratch/$version.o" | awk '$2 ~ /^[TtWw]$/ { print $3 }' >$version.symbols
done
LLVM_PROFILE_FILE="$scratch/old.profraw" "$scratch/old" >/dev/null
llvm-profdata-22 merge --text "$scratch/old.profraw" -o old.proftext
