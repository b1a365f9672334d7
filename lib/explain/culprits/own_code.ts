/** What is the user's own code, as opposed to that of the system, the compiler and installed packages. */
import type { Module } from "../../module/module.ts";

const LIBRARY_FILE = new RegExp([
  String.raw`(^|/)usr/(local/)?(include|lib(64)?|share)/`,
  String.raw`/include/c\+\+/|/lib(64)?/(gcc|gcc-cross|clang|rustlib)/`,
  String.raw`^/rustc/|^/rust/deps/|/\.?cargo/(registry|git)/`,
  String.raw`^/nix/store/|/\.conan2?/|/vcpkg_installed/`,
].join("|"));
const SYSTEM_MODULE = /^(\/usr)?\/lib(32|64|x32)?\/|^\/nix\/store\//;
const RUNTIME_MODULE = /^(ld-(linux|musl)[\w-]*|lib(c|m|gcc_s|stdc\+\+|c\+\+(abi)?|pthread|std-\w+))\.so/;
/** Of C++'s and Rust's standard libraries, mangled. */
const LIBRARY_SYMBOL = /^_Z(N[KR]*)?(S[tabsiod]|9__gnu_cxx|4core|5alloc|3std|9hashbrown)/;

export function isOwnFile(path: string): boolean {
  return path !== "" && !LIBRARY_FILE.test(path);
}

/** For code without debug information. */
export function isOwnSymbol(symbol: string): boolean {
  return !LIBRARY_SYMBOL.test(symbol);
}

/** Whether it is the user's, and its code is at hand. */
export function isOwnModule(module: Module, program: Module): boolean {
  return module.binary !== undefined && isUsersFile(module, program);
}

/** The program is the user's own wherever it is installed. */
export function isUsersFile(module: Module, program: Module): boolean {
  return module === program ||
    !(module.path.startsWith("[") || SYSTEM_MODULE.test(module.path) || RUNTIME_MODULE.test(module.name));
}
