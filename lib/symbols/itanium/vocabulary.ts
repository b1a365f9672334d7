/** The fixed words of the Itanium C++ ABI's manglings, and how llvm-cxxfilt spells them. */

export const CONST = 1;
export const VOLATILE = 2;
export const RESTRICT = 4;
export const LVALUE_THIS = 8;
export const RVALUE_THIS = 16;

/** By the bits of `CONST`, `VOLATILE`, `RESTRICT`, `LVALUE_THIS` and `RVALUE_THIS`. */
export const QUALIFIER_TEXTS: readonly string[] = Array.from(
  { length: 32 },
  (_, bits) => [" const", " volatile", " restrict", " &", " &&"].filter((_, bit) => bits >> bit & 1).join(""),
);

export interface Builtin {
  code: string;
  text: string;
  /** What follows a literal of this type. Without one, the literal is shown as a cast. */
  suffix?: string;
}

export const BUILTINS: readonly Builtin[] = [
  { code: "v", text: "void" },
  { code: "w", text: "wchar_t" },
  { code: "b", text: "bool" },
  { code: "c", text: "char" },
  { code: "a", text: "signed char" },
  { code: "h", text: "unsigned char" },
  { code: "s", text: "short" },
  { code: "t", text: "unsigned short" },
  { code: "i", text: "int", suffix: "" },
  { code: "j", text: "unsigned int", suffix: "u" },
  { code: "l", text: "long", suffix: "l" },
  { code: "m", text: "unsigned long", suffix: "ul" },
  { code: "x", text: "long long", suffix: "ll" },
  { code: "y", text: "unsigned long long", suffix: "ull" },
  { code: "n", text: "__int128" },
  { code: "o", text: "unsigned __int128" },
  { code: "f", text: "float" },
  { code: "d", text: "double" },
  { code: "e", text: "long double" },
  { code: "g", text: "__float128" },
  { code: "z", text: "..." },
  { code: "Dd", text: "decimal64" },
  { code: "De", text: "decimal128" },
  { code: "Df", text: "decimal32" },
  { code: "Dh", text: "half" },
  { code: "Di", text: "char32_t" },
  { code: "Ds", text: "char16_t" },
  { code: "Du", text: "char8_t" },
  { code: "Da", text: "auto" },
  { code: "Dc", text: "decltype(auto)" },
  { code: "Dn", text: "std::nullptr_t" },
];

/** Indexes in `BUILTINS` by the last byte of the code, plus 256 after a `D`. */
export const BUILTIN_INDEX: Int8Array = new Int8Array(512).fill(-1);
BUILTINS.forEach(({ code }, index) =>
  BUILTIN_INDEX[code.charCodeAt(code.length - 1) + 256 * (code.length - 1)] = index
);

export interface StdAbbreviation {
  code: string;
  /** The name in `std`. */
  short: string;
  /** The template behind it and its arguments, which are shown for a constructor or destructor. */
  template: string;
  arguments: string;
}

const STREAM_ARGUMENTS = "<char, std::char_traits<char>>";

export const ABBREVIATIONS: readonly StdAbbreviation[] = [
  { code: "a", short: "allocator", template: "allocator", arguments: "" },
  { code: "b", short: "basic_string", template: "basic_string", arguments: "" },
  {
    code: "s",
    short: "string",
    template: "basic_string",
    arguments: "<char, std::char_traits<char>, std::allocator<char>>",
  },
  { code: "i", short: "istream", template: "basic_istream", arguments: STREAM_ARGUMENTS },
  { code: "o", short: "ostream", template: "basic_ostream", arguments: STREAM_ARGUMENTS },
  { code: "d", short: "iostream", template: "basic_iostream", arguments: STREAM_ARGUMENTS },
];

export const ABBREVIATION_CODES: string = ABBREVIATIONS.map(({ code }) => code).join("");

/** Constructs that are only words around one or two nodes, whose places are `%1` and `%2`. */
const PHRASE_TEXTS = {
  TV: "vtable for %1",
  TT: "VTT for %1",
  TI: "typeinfo for %1",
  TS: "typeinfo name for %1",
  TC: "construction vtable for %2-in-%1",
  TA: "template parameter object for %1",
  TW: "thread-local wrapper routine for %1",
  TH: "thread-local initialization routine for %1",
  Th: "non-virtual thunk to %1",
  Tv: "virtual thunk to %1",
  Tc: "covariant return thunk to %1",
  GV: "guard variable for %1",
  GR: "reference temporary for %1",
  GI: "initializer for module %1",
  block: "invocation function for block in %1",
  Ub: "'block-literal'",
  binding: "[%1]",
  friend: "friend %1",
  explicitThis: "this %1",
  enableIf: " [enable_if:%1]",
  requires: " requires %1",
  Do: " noexcept",
  DO: " noexcept(%1)",
  Dw: " throw(%1)",
  Ts: "struct %1",
  Tu: "union %1",
  Te: "enum %1",
  C: "%1 complex",
  G: "%1 imaginary",
  DF: "_Float%1",
  DB: "_BitInt(%1)",
  DU: "unsigned _BitInt(%1)",
  Dk: "%1 auto",
  DK: "%1 decltype(auto)",
  Dv: "%1 vector[%2]",
  decltype: "decltype(%1)",
  vendorQualified: "%1 %2",
  vendorTransform: "%1(%2)",
  global: "::%1",
  destructor: "~%1",
  functionParameter: "fp%1",
  stringLiteral: '"<%1>"',
  requirement: " %1%2;",
  braced: "{%1}%2",
  typeRequirement: " typename %1;",
  returnConstraint: " -> %1",
} as const;

export type PhraseName = keyof typeof PHRASE_TEXTS;
export const PHRASE_NAMES = Object.keys(PHRASE_TEXTS) as readonly PhraseName[];
export const PHRASES: readonly string[] = Object.values(PHRASE_TEXTS);

/** The kinds of template parameter that a lambda declares, and the stems of the names invented for them. */
export const DECLARATIONS = [
  { code: "y", stem: "$T" },
  { code: "k", stem: "$T" },
  { code: "n", stem: "$N" },
  { code: "t", stem: "$TT" },
] as const;
export const IS_PACK = 4;
