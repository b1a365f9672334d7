/** Folds a 32-bit value into a 32-bit hash. The order of the values matters. */
export function mix(hash: number, value: number): number {
  hash = Math.imul(hash ^ value, 0x9e3779b1) + 0x7f4a7c15 | 0;
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

export function hashText(text: string): number {
  let hash = text.length;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}
