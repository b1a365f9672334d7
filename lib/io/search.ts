/** The last index of an ascending list whose key is at most `wanted`, or -1. */
export function lastAtMost(length: number, keyAt: (index: number) => number, wanted: number): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= wanted) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The same for a list of keys, several times as fast. */
export function lastIndexAtMost(keys: ArrayLike<number>, wanted: number, low = 0, high: number = keys.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keys[middle] <= wanted) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
