const MODELS = { zeros: [0], minusOnes: [-1] };

/** A list of one value. For short ones, copying is several times as fast as `fill`. */
export function filled(length: number, value: 0 | -1): number[] {
  const model = value === 0 ? MODELS.zeros : MODELS.minusOnes;
  while (model.length < length) model.push(value);
  return model.slice(0, length);
}
