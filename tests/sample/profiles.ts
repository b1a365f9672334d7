import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { SAMPLE_CODECS } from "../../lib/profile/sample/codecs.ts";
import { loadProfile, SampleProfile, type WriteOptions } from "../../mod.ts";

export async function load(content: string | Uint8Array) {
  const profile = await loadProfile(typeof content === "string" ? encodeText(content) : content);
  assert.ok(profile instanceof SampleProfile);
  return profile;
}

export function written(profile: SampleProfile, format: string, options: WriteOptions = {}) {
  const warnings: string[] = [];
  const codec = SAMPLE_CODECS.find(({ name }) => name === format)!;
  return {
    bytes: codec.write!(profile, { file: "out", warn: (message) => warnings.push(message) }, options),
    warnings,
  };
}

export const textOf = (profile: unknown) => new TextDecoder().decode(written(profile as SampleProfile, "text").bytes);
