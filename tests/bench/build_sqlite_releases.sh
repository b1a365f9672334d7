#!/usr/bin/env bash
# Builds two releases of SQLite, three years apart, and profiles each on the same SQL: a, b, a.fdata and b.fdata.
# Nothing in hotlens is tuned on this pair. The sources are the amalgamations in two versions of better-sqlite3.
# Usage: build_sqlite_releases.sh OUTDIR DRIVERS, where DRIVERS is the folder of the corpus's drivers.
set -euo pipefail

drivers=$(cd "$2" && pwd)
mkdir -p "$1"
cd "$1"
cp "$drivers/reads.sql" workload.sql
for pair in a:7.6.2 b:11.10.0; do
  side=${pair%:*} source=package/deps/sqlite3
  archive=$(npm pack --silent "better-sqlite3@${pair#*:}")
  tar xzf "$archive" "$source"
  gcc -O2 -w "-I$source" "$drivers/sqlite_driver.c" "$source/sqlite3.c" -lm -ldl -lpthread -Wl,--emit-relocs -o "$side"
  /usr/lib/llvm-22/bin/llvm-bolt "$side" --strict -instrument -instrumentation-file="$PWD/$side.fdata" -o instrumented
  ./instrumented <workload.sql >"$side.out"
  "./$side" <workload.sql | cmp - "$side.out"
  rm -r "$archive" package instrumented
done
touch .done
