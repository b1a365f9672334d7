/** Numbers as C's printf writes them, for the layouts of llvm-profdata. */

/** `%.Nf`. C rounds an exact tie to the even digit, where `toFixed` rounds it up. */
export function fixed(value: number, digits: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value < 0 ? "-inf" : "inf";
  if (Math.abs(value) >= 1e21) return BigInt(value) + (0).toFixed(digits).slice(1);
  const [whole, fraction] = value.toFixed(100).split(".");
  const truncated = digits === 0 ? whole : `${whole}.${fraction.slice(0, digits)}`;
  return /^50*$/.test(fraction.slice(digits)) && /[02468]$/.test(truncated) ? truncated : value.toFixed(digits);
}

/** `%.Ng`: that many significant digits, without trailing zeros. */
export function general(value: number, precision = 6): string {
  if (!Number.isFinite(value)) return fixed(value, 0);
  const [mantissa, power] = value.toExponential(precision - 1).split("e");
  const exponent = Number(power);
  const trimmed = (text: string) => text.includes(".") ? text.replace(/\.?0*$/, "") : text;
  if (exponent >= -4 && exponent < precision) return trimmed(fixed(value, precision - 1 - exponent));
  return `${trimmed(mantissa)}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}
