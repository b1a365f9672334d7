import type { Builtin } from "./vocabulary.ts";

/** The layouts of floating-point types by their number of hex digits: IEEE 754, and x87's with its explicit 1. */
const FLOAT_LAYOUTS: Readonly<Record<number, { exponentBits: number; leadingBits: number }>> = {
  8: { exponentBits: 8, leadingBits: 0 },
  16: { exponentBits: 11, leadingBits: 0 },
  20: { exponentBits: 15, leadingBits: 4 },
  32: { exponentBits: 15, leadingBits: 0 },
};
const FLOAT_SUFFIXES: Readonly<Record<string, string>> = { f: "f", d: "", e: "L" };

/** A literal as C++ writes it. `value` is as it was mangled, and `builtin` is its type if that is one. */
export function literalText(builtin: Builtin | undefined, value: string): { text: string; needsCast?: boolean } {
  if (builtin?.code === "b" && (value === "0" || value === "1")) return { text: value === "1" ? "true" : "false" };
  const floatSuffix = builtin && FLOAT_SUFFIXES[builtin.code];
  if (floatSuffix !== undefined && value.length in FLOAT_LAYOUTS) return { text: hexFloat(value) + floatSuffix };
  return { text: value.replace("n", "-") + (builtin?.suffix ?? ""), needsCast: builtin?.suffix === undefined };
}

/** The number whose bits are given in hex, as C's `%a` shows it. */
function hexFloat(hex: string): string {
  const { exponentBits, leadingBits } = FLOAT_LAYOUTS[hex.length];
  const bits = Array.from(hex, (digit) => parseInt(digit, 16).toString(2).padStart(4, "0")).join("");
  const sign = bits[0] === "1" ? "-" : "";
  const biased = parseInt(bits.slice(1, 1 + exponentBits), 2);
  const stored = bits.slice(1 + exponentBits);
  const bias = 2 ** (exponentBits - 1) - 1;
  if (biased === 2 * bias + 1) return sign + (stored.includes("1", leadingBits && 1) ? "nan" : "inf");
  if (biased === 0 && !stored.includes("1")) return `${sign}0x0p+0`;
  const significand = leadingBits > 0 ? stored : (biased === 0 ? "0000" : "0001") + stored;
  const [lead, ...rest] = significand.match(/.{1,4}/g)!.map((group) => parseInt(group.padEnd(4, "0"), 2).toString(16));
  const fraction = rest.join("").replace(/0+$/, "");
  const exponent = Math.max(biased, 1) - bias - Math.max(leadingBits - 1, 0);
  return `${sign}0x${lead}${fraction && "."}${fraction}p${exponent < 0 ? "" : "+"}${exponent}`;
}
