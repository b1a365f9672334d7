import { functionData, type SampleBody, type SampleLocation } from "../../profile/sample/sample_data.ts";
import type { SampleProfile } from "../../profile/sample/sample_profile.ts";
import { byFunction, memberRecords, type ProfileRecord, type ProfileRecords, traitRecords } from "./records.ts";

export function sampleRecords(profile: SampleProfile): ProfileRecords {
  const { tree } = profile;
  function* recordsOf(node: number): Generator<ProfileRecord> {
    const fn = functionData(tree, node);
    yield ["head samples", fn.head];
    yield* bodyRecords(fn, "");
  }
  return {
    properties: [...traitRecords(profile.traits), ...memberRecords("symbol", profile.symbolList())],
    functions: byFunction(tree.functions(), (node) => tree.contextText(node, "label"), recordsOf),
  };
}

/** `within` names the chain of inlined calls that leads to the body. */
function* bodyRecords(body: SampleBody, within: string): Generator<ProfileRecord> {
  const at = ({ line, discriminator }: SampleLocation) =>
    `${within}line ${line}${discriminator ? `.${discriminator}` : ""}`;
  yield [`${within}total samples`, body.total];
  if (body.checksum) yield [`${within}checksum`, body.checksum];
  if (body.attributes) yield [`${within}attributes`, `${body.attributes}`];
  for (const line of body.lines) {
    yield [at(line), line.count];
    for (const { name, count } of line.targets ?? []) yield [`${at(line)}, calls of ${name}`, count];
  }
  for (const vtable of body.vtables ?? []) yield [`${at(vtable)}, vtable ${vtable.name}`, vtable.count];
  for (const inlinee of body.inlinees ?? []) yield* bodyRecords(inlinee, `${at(inlinee)}, inlined ${inlinee.name}, `);
}
