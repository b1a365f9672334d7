/** From here on, Student's t is as good as normal. */
const MAX_FREEDOM = 1000;

const quantiles = new Map<string, number>();

/** The value that Student's t exceeds with probability `tail`. Degrees of freedom are rounded down. */
export function studentQuantile(tail: number, freedom: number): number {
  const whole = Math.max(1, Math.min(MAX_FREEDOM, Math.floor(freedom + 1e-9)));
  return quantiles.getOrInsertComputed(`${tail} ${whole}`, () => {
    let low = 0;
    let high = Math.PI / 2;
    for (let step = 0; step < 50; step++) {
      const angle = (low + high) / 2;
      if (centralMass(angle, whole) < 1 - 2 * tail) low = angle;
      else high = angle;
    }
    return Math.sqrt(whole) * Math.tan(low);
  });
}

/** The probability that |t| is below `sqrt(freedom) * tan(angle)`: Abramowitz and Stegun's 26.7.3 and 26.7.4. */
function centralMass(angle: number, freedom: number): number {
  const cosine = Math.cos(angle);
  const isOdd = freedom % 2 === 1;
  let term = isOdd ? cosine : 1;
  let sum = 0;
  for (let power = Number(isOdd); power <= freedom - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  return isOdd ? (angle + Math.sin(angle) * sum) * 2 / Math.PI : Math.sin(angle) * sum;
}
