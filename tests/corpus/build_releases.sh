#!/usr/bin/env bash
# Builds two releases of a library, years apart, and profiles each on the same work: a, b, a.fdata and b.fdata.
# The sources are those that npm packages carry. A driver's standard input is OUTDIR/input.
# With a compiler and its flags, it builds b alone with those, and no profile.
# Usage: build_releases.sh OUTDIR sqlite|zstd|libxml2 [COMPILER FLAG...]
set -euo pipefail

drivers=$(cd "$(dirname "$0")/drivers" && pwd)
mkdir -p "$1"
cd "$1"
: >input
case $2 in
  sqlite) releases=(better-sqlite3@7.6.2 better-sqlite3@11.10.0) source=package/deps/sqlite3 ;;
  zstd) releases=(zstd-napi@0.0.5 zstd-napi@0.0.13) source=package/deps/zstd/lib ;;
  libxml2) releases=(libxmljs@0.14.3 libxmljs@0.19.10) source=package/vendor/libxml ;;
esac
compiler=("${@:3}")
sides=(b)
(($# > 2)) || sides=(a b) compiler=(gcc -O2)
for side in "${sides[@]}"; do
  archive=$(npm pack --silent "${releases[$([[ $side == a ]] && echo 0 || echo 1)]}")
  tar xzf "$archive" "$source"
  case $2 in
    sqlite) cp "$drivers/reads.sql" input && files=("$source/sqlite3.c") ;;
    zstd) files=(-DZSTD_DISABLE_ASM "-I$source/common" "$source"/{common,compress,decompress}/*.c) ;;
    libxml2) rm -f "$source"/*.gch && files=("-I$source/include" $(ls "$source"/*.c | grep -Ev '/(runsuite|xmllint|xmlcatalog|trio)')) ;;
  esac
  "${compiler[@]}" -w "-I$source" "$drivers/$2_driver.c" "${files[@]}" -lm -ldl -lpthread -Wl,--emit-relocs -o "$side"
  rm -r "$archive" package
  (($# == 2)) || break
  /usr/lib/llvm-22/bin/llvm-bolt "$side" --strict -instrument -instrumentation-file="$PWD/$side.fdata" -o instrumented
  ./instrumented <input >"$side.out"
  "./$side" <input | cmp - "$side.out"
  rm instrumented
done
touch .done
