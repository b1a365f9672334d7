#!/bin/sh
# build_gmock_tests.sh OUTPUT COMPILER FLAG...
# Builds part of GoogleMock's own test suite, from Debian's package `googletest`: real C++ with deep inlining.
set -eu
output=$1
shift
root=/usr/src/googletest
"$@" -O2 -I$root/googletest -I$root/googletest/include -I$root/googlemock -I$root/googlemock/include \
  $root/googletest/src/gtest-all.cc $root/googlemock/src/gmock-all.cc $root/googlemock/src/gmock_main.cc \
  $root/googlemock/test/gmock-matchers-containers_test.cc -pthread -o "$output.partial"
mv "$output.partial" "$output"
