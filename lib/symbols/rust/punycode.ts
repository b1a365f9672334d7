/** The parameters of RFC 3492. */
const BASE = 36;
const T_MIN = 1;
const T_MAX = 26;
const SKEW = 38;
const DAMP = 700;
const INITIAL_BIAS = 72;
const INITIAL_N = 128;
const DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";

/** Decodes Punycode as Rust writes it, with `_` for the delimiter. Gives `undefined` if it is not valid. */
export function decodePunycode(text: string): string | undefined {
  const delimiter = text.lastIndexOf("_");
  const output = Array.from(text.slice(0, Math.max(delimiter, 0)));
  let codePoint = INITIAL_N;
  let bias = INITIAL_BIAS;
  let position = 0;
  for (let at = delimiter + 1, isFirst = true; at < text.length; isFirst = false) {
    let delta = 0;
    for (let weight = 1, k = BASE;; k += BASE) {
      const digit = at < text.length ? DIGITS.indexOf(text[at++]) : -1;
      if (digit < 0) return undefined;
      delta += digit * weight;
      const threshold = Math.min(Math.max(k - bias, T_MIN), T_MAX);
      if (digit < threshold) break;
      weight *= BASE - threshold;
    }
    const places = output.length + 1;
    codePoint += Math.floor((position + delta) / places);
    if (!(codePoint <= 0x10ffff) || (codePoint >= 0xd800 && codePoint <= 0xdfff)) return undefined;
    position = (position + delta) % places;
    output.splice(position++, 0, String.fromCodePoint(codePoint));
    bias = adaptedBias(Math.floor(delta / (isFirst ? DAMP : 2)), places);
  }
  return output.join("");
}

function adaptedBias(delta: number, places: number): number {
  let bias = 0;
  for (delta += Math.floor(delta / places); delta > (BASE - T_MIN) * T_MAX / 2; bias += BASE) {
    delta = Math.floor(delta / (BASE - T_MIN));
  }
  return bias + Math.floor((BASE - T_MIN + 1) * delta / (delta + SKEW));
}
