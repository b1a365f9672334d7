/** The three programs of the culprit benchmark: where Debian has their sources, how they build, and what they run. */
import { inRepository } from "../../support/process.ts";

export type ProgramName = "lua" | "ninja" | "json";

export interface Program {
  /** A shell command that leaves the sources in `original`. `$APT` knows Debian's source packages. */
  fetch: string;
  /** The files that are compiled one by one, so that their objects can be kept. */
  units(files: string[]): string[];
  compile: string[];
  link(objects: string[], output: string): string[];
  /** The files to write beside the sources. */
  inputs: Record<string, string>;
  args: string[];
}

const FLAGS = ["-O2", "-g", "-fno-omit-frame-pointer"];
const RUSTC = "rustc --edition 2018 -C opt-level=3 -g -C force-frame-pointers=yes --cap-lints allow";
const own = (name: string) => Deno.readTextFileSync(inRepository(`tests/bench/culprits/${name}`));

export const PROGRAMS: Record<ProgramName, Program> = {
  lua: {
    fetch: "$APT source --download-only lua5.4 && tar xf lua5.4_5.4.4.orig.tar.gz && mv lua-5.4.4/src original",
    units: (files) => files.filter((file) => file.endsWith(".c") && file !== "luac.c"),
    compile: ["gcc", ...FLAGS, "-DLUA_USE_POSIX"],
    link: (objects, output) => ["gcc", ...objects, "-lm", "-o", output],
    inputs: { "workload.lua": own("workload.lua") },
    args: ["workload.lua"],
  },
  ninja: {
    fetch: "$APT source --download-only ninja-build && tar xf ninja-build_1.11.1.orig.tar.gz && " +
      "mv ninja-1.11.1/src original",
    units: (files) => files.filter((file) => file.endsWith(".cc") && !/test|win32|bench|browse|\.in\./.test(file)),
    compile: ["g++", ...FLAGS, "-DNDEBUG", "-w"],
    link: (objects, output) => ["g++", ...objects, "-o", output],
    inputs: { "build.ninja": manifest() },
    args: ["-t", "commands", "all"],
  },
  json: {
    fetch: "apt-get -qq download librust-json-dev && dpkg-deb -x librust-json-dev_*.deb deb && " +
      "mv deb/usr/share/cargo/registry/json-0.12.4/src original",
    units: () => [],
    compile: [],
    link: (_, output) => [
      "sh",
      "-c",
      `${RUSTC} --crate-type rlib --crate-name json lib.rs && ${RUSTC} driver.rs --extern json=libjson.rlib -o "$0"`,
      output,
    ],
    inputs: { "driver.rs": own("driver.rs") },
    args: [],
  },
};

/** 100 libraries of 120 sources, each of which depends on some of 300 headers. */
function manifest(): string {
  const count = (length: number) => Array.from({ length }, (_, i) => i);
  const libraries = count(100).map((library) => {
    const objects = count(120).map((i) => `out/objects/library_${library}/source_file_${i}.o`);
    const compiles = objects.map((object, i) => {
      const headers = count(8).map((h) => `include/project/header_${(library + i * h) % 300}.h`);
      return `build ${object}: cxx $root/library_${library}/source_file_${i}.cc | ${headers.join(" ")} config.h\n` +
        `  defines = -DLIBRARY=${library} -DUNIT=${i} $common\n`;
    });
    return `${compiles.join("")}build out/library_${library}.a: ar ${objects.join(" ")}\n`;
  });
  return "root = ../sources\ncommon = -DNDEBUG -D_FILE_OFFSET_BITS=64\ncflags = -O2 -Wall -Wextra -Iinclude -fPIC\n" +
    "rule cxx\n  command = c++ -MMD -MF $out.d $defines $cflags -c $in -o $out\n  description = compiling $out\n" +
    "rule ar\n  command = rm -f $out && ar crs $out $in\n" +
    `${libraries.join("")}build all: phony ${count(100).map((i) => `out/library_${i}.a`).join(" ")}\n`;
}
