import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { encodeText } from "../../lib/io/text.ts";
import { demangle } from "../../lib/symbols/demangle.ts";
import { TextBuffer } from "../../lib/symbols/itanium/text_buffer.ts";
import { Transcriber } from "../../lib/symbols/itanium/transcriber.ts";
import { nameParts } from "../../lib/symbols/name_parts.ts";
import { fc } from "../support/fast_check.ts";
import { fixture, HOTLENS, hotlens } from "../support/process.ts";

const lines = (name: string) => Deno.readTextFileSync(fixture(`symbols/${name}`)).trimEnd().split("\n");
const MANGLINGS = lines("manglings.txt");
const DEMANGLED = lines("demangled.txt");
const PUSH_BACK = "_ZNSt6vectorIiSaIiEE9push_backERKi";
const RUST_DROP =
  "_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE";

Deno.test("every production of the grammars is demangled as by llvm-cxxfilt, whatever was demangled before it", () => {
  const indexes = [...MANGLINGS.keys()];
  fc.assert(
    fc.property(fc.shuffledSubarray(indexes, { minLength: indexes.length }), (order) => {
      for (const i of order) assert.equal(demangle(MANGLINGS[i]), DEMANGLED[i]);
    }),
    { numRuns: 5 },
  );
});

Deno.test("names that llvm-cxxfilt 22 gives up on are demangled as by GNU c++filt", () => {
  assert.equal(demangle("_ZZ1fvENK3$_0clIiEEDaT_"), "auto f()::$_0::operator()<int>(int) const");
  assert.equal(demangle("_ZNK1AcvSt6vectorIiSaIiEEEv"), "A::operator std::vector<int, std::allocator<int>>() const");
  assert.equal(demangle("_Z1fIiEvDTsrSt1AIT_E1xE"), "void f<int>(decltype(std::A<int>::x))");
});

Deno.test("parameters and template arguments can be left out", () => {
  assert.equal(demangle(PUSH_BACK, { parameters: false }), "std::vector<int, std::allocator<int>>::push_back");
  assert.equal(demangle(PUSH_BACK, { templateArguments: false }), "std::vector::push_back(int const&)");
  assert.equal(demangle("_Z1fIiEPFT_vEv.cold", { parameters: false }), "f<int> (.cold)");
  assert.equal(demangle("_ZZ1fiENKUliE_clEi", { parameters: false }), "f::'lambda'::operator()");
  assert.equal(demangle("_RINvC1a1fhE", { templateArguments: false }), "a::f");
});

Deno.test("a legacy Rust name loses its hash and its escapes", () => {
  assert.equal(demangle(RUST_DROP), "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop");
  assert.equal(demangle(RUST_DROP, { templateArguments: false }), "<alloc::vec::Vec as core::ops::drop::Drop>::drop");
  assert.equal(demangle("_ZN1a1f17h0123456789abcdefE.llvm.7"), "a::f (.llvm.7)");
});

Deno.test("lengths count bytes, and bytes that are not UTF-8 survive", () => {
  assert.equal(demangle("_Z5caféi"), "café(int)");
  assert.equal(demangle("_Z4caf\udce9i"), "caf\udce9(int)");
});

Deno.test("a name that does not parse is returned as it is", () => {
  for (
    const name of [
      "",
      "i",
      "main",
      "_Z",
      "_Z9short",
      "_Z1fS_",
      "_Z1fT_",
      "_Z1fv\0",
      "_ZN1a1f",
      "_Reset",
      "_RB_",
      "_Z1fvé",
    ]
  ) {
    assert.equal(demangle(name), name);
  }
});

Deno.test("names that nest or grow without bound stay mangled, and later names are not affected", () => {
  const substitution = (index: number) => index === 0 ? "S_" : `S${(index - 1).toString(36).toUpperCase()}_`;
  const series = (count: number, item: (i: number) => string) =>
    Array.from({ length: count }, (_, i) => item(i)).join("");
  const hostile = [
    `_Z1f${"P".repeat(100_000)}i`,
    `_Z1fI${"J".repeat(100_000)}`,
    `_Z1fDT${"ng".repeat(100_000)}`,
    `_Z${"Z".repeat(100_000)}`,
    `_Z1f${"U1a".repeat(100_000)}i`,
    `_ZN${"1a".repeat(100_000)}E`,
    `_Z1f1a${series(5000, (i) => `P${substitution(i)}`)}`,
    `_Z1f1a${series(80, (i) => `F${substitution(i)}${substitution(i)}E`)}`,
    `_Z1fIJ${"i".repeat(5000)}EEvDp${"P".repeat(400)}F${series(1, () => "T_")}${"1aIT_E".repeat(400)}E`,
    `_Z${"N1AcvPFT_Z".repeat(40)}1fv${"E1xEIiEEv".repeat(40)}`,
    `_R${"I".repeat(100_000)}`,
    "_RINvC1a1fFGzzzzzzzzzz_EuE",
  ];
  for (const name of hostile) assert.ok(demangle(name) === name, name.slice(0, 40));
  assert.equal(demangle(`_Z1f${"i".repeat(5000)}`), `f(${Array(5000).fill("int").join(", ")})`);
});

Deno.test("a name is taken apart into its scope, name, arguments and parameters", () => {
  const none = { templateArguments: [], parameters: null, role: "", suffix: "" };
  const cxx = { ...none, language: "c++" };
  assert.deepEqual(nameParts(PUSH_BACK), {
    ...cxx,
    scope: ["std", "vector"],
    name: "push_back",
    parameters: ["int const&"],
  });
  assert.deepEqual(nameParts("_ZN1a1fIJicEEEvDpPT_.cold"), {
    ...{ ...cxx, scope: ["a"], name: "f", suffix: ".cold" },
    ...{ templateArguments: ["int", "char"], parameters: ["int*", "char*"] },
  });
  assert.deepEqual(nameParts("_ZZN1a1fEiENKUlvE_clEv").scope, ["a", "f", "'lambda'"]);
  assert.deepEqual(nameParts("_ZNSsD1Ev"), {
    ...cxx,
    scope: ["std", "basic_string"],
    name: "~basic_string",
    parameters: [],
  });
  assert.deepEqual(nameParts("_ZTVN1a1BE"), { ...cxx, scope: ["a"], name: "B", role: "vtable for" });
  assert.deepEqual(nameParts("_RINvC1a1fhtE"), {
    ...none,
    language: "rust",
    scope: ["a"],
    name: "f",
    templateArguments: ["u8", "u16"],
  });
  assert.deepEqual(nameParts("parse.part.0"), { ...none, language: "c", scope: [], name: "parse", suffix: ".part.0" });
});

Deno.test("the command demangles each symbol in a text, plain or gzipped, and keeps the rest", async () => {
  const stdin = `${MANGLINGS.join("\n")}\n0000 T _Z1fv@plt, ‘_Z5caféi’\r\n\n._Z1gv i _ZN1a1f17h0123456789abcdefE`;
  const expected = `${DEMANGLED.join("\n")}\n0000 T f()@plt, ‘café(int)’\r\n\n.g() i a::f::h0123456789abcdef`;
  assert.equal((await hotlens(["demangle"], { stdin })).stdout, expected);
  assert.equal((await hotlens(["demangle"], { stdin: gzipSync(stdin) })).stdout, expected);
});

Deno.test("the command takes symbols as arguments, and llvm-cxxfilt's flags", async () => {
  assert.equal(
    (await hotlens(["demangle", "-p", "-t", "_ZZ1fiEN1A1gEi.cold", "PKc"])).stdout,
    "f(int)::A::g\nchar const*\n",
  );
  const { stdout } = await hotlens(["demangle", "--quote", "-_"], { stdin: '__Z1fv "__Z1fv" _Z1fv\n' });
  assert.equal(stdout, '"f()" "f()" _Z1fv\n');
});

Deno.test("the command answers a line before its input has ended", async () => {
  const child = new Deno.Command(HOTLENS[0], {
    args: [...HOTLENS.slice(1), "demangle"],
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const input = child.stdin.getWriter();
  const output = child.stdout.getReader();
  await input.write(new TextEncoder().encode("_Z1fv\n"));
  assert.equal(new TextDecoder().decode((await output.read()).value), "f()\n");
  await input.close();
  await output.cancel();
  assert.ok((await child.status).success);
});

Deno.test("the usual names need no tree to be demangled as by llvm-cxxfilt", () => {
  const expected = {
    _Z1fIJA4_ciEEvDpRKT_: "void f<char [4], int>(char const (&) [4], int const&)",
    _ZNK1a1BIiE1fIPS1_EET_RKS3_: "a::B<int>* a::B<int>::f<a::B<int>*>(a::B<int>* const&) const",
    _ZN1a1BIJEiED2Ev: "a::B<int>::~B()",
    _Z1fIJRiRA3_KcEEvDpOT_: "void f<int&, char const (&) [3]>(int&, char const (&) [3])",
    _Z1fIJEEviDpRKT_: "void f<>(int)",
    _ZZ1fIiEvT_ENKUlPcE0_clES1_: "void f<int>(int)::'lambda0'(char*)::operator()(char*) const",
    _Z1fPFviES0_: "f(void (*)(int), void (*)(int))",
    _Z1fILin3ELb1ELN1a1EE2ELm4EEvv: "void f<-3, true, (a::E)2, 4ul>()",
    _ZThn8_N12_GLOBAL__N_11A1fB5cxx11Ev: "non-virtual thunk to (anonymous namespace)::A::f[abi:cxx11]()",
    _ZTVSt6vectorIiSaIiEE: "vtable for std::vector<int, std::allocator<int>>",
  };
  const output = new TextBuffer();
  const transcriber = new Transcriber(output);
  for (const [symbol, text] of Object.entries(expected)) {
    const start = output.length;
    assert.ok(transcriber.write(encodeText(symbol)), symbol);
    assert.equal(output.decode(start), text);
  }
});
