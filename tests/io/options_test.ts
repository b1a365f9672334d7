/** Scripts and notebooks are not type-checked, so every function that takes options checks them itself. */
import assert from "node:assert/strict";
import * as api from "../../mod.ts";
import { demo, fixture, inRepository } from "../support/process.ts";

const recording = inRepository("examples/recordings/v1.perf.data");
const binary = await api.loadBinary(demo("v1"));
const run = await api.loadRun(binary, demo("v1.fdata"));
const sample = await api.loadProfile(fixture("sample/contexts.prof")) as api.SampleProfile;
const instr = await api.loadProfile(fixture("instr/everything.proftext")) as api.InstrProfile;

/** Each call, and options of its own with a value of the wrong kind. */
const CALLS: Record<string, [call: (options: never) => unknown, ...wrong: object[]]> = {
  loadBinary: [(options) => api.loadBinary(demo("v1"), options), { debugFile: true }],
  loadRun: [(options) => api.loadRun(binary, recording, options), { pid: "7" }, { weight: "time" }, { symfs: [1] }],
  loadProfile: [(options) => api.loadProfile(demo("v1.fdata"), options), { codecs: ["yaml"] }],
  loadSymbols: [(options) => api.loadSymbols(demo("v1"), options), { onProgress: false }],
  summarizeRecording: [(options) => api.summarizeRecording(recording, options), { onProgress: "no" }],
  convertRecording: [(options) => api.convertRecording(binary, recording, "/dev/null", options), { branches: 0 }],
  saveProfile: [(options) => api.saveProfile(sample, "/dev/null", options), { md5: "false" }, { sizeLimit: "1 MB" }],
  mergeProfiles: [(options) => api.mergeProfiles([sample], options), { codecs: {} }],
  diff: [(options) => api.diff(run, run, options), { normalize: "no" }],
  pairing: [(options) => api.diff(run, run).pairing(options), { blocks: 1 }],
  transferProfile: [(options) => api.transferProfile(run, binary, options), { onProgress: 1 }],
  proposeRules: [(options) => api.proposeRules([], [], options), { onProgress: [] }],
  compareFiles: [(options) => api.compareFiles(demo("v1"), demo("v1"), options), { ignoreSections: [/debug/] }],
  compareCommands: [(options) => api.compareCommands(["true"], ["true"], options), { ignoreLines: ["time"] }],
  demangle: [(options) => api.demangle("_Z1fv", options), { parameters: "none" }],
  nest: [(options) => sample.nest(options), { duplicate: "false" }],
  classify: [(options) => sample.classify("main", options), { suffixes: "some" }],
  foldColdContexts: [(options) => sample.foldColdContexts(options), { threshold: "1%" }],
  withTraits: [(options) => sample.withTraits(options), { partial: "no" }],
  summary: [(options) => instr.summary(options), { contextSensitive: "false" }],
  toMarkdown: [(options) => api.toMarkdown(run, options), { top: "5" }, { source: "false" }],
  Table: [(options) => new api.Table([], options), { columns: ["name"] }],
};

for (const [name, [call, ...wrong]] of Object.entries(CALLS)) {
  Deno.test(`${name} refuses an unknown option, a value of the wrong kind, and what is no object`, async () => {
    const refuses = (options: unknown, message: RegExp) =>
      assert.rejects(Promise.try(() => call(options as never)), { name: "HotlensError", message });
    await refuses({ zebra: 1 }, /no option "zebra"; .* takes /);
    await refuses(true, /options/);
    for (const options of wrong) await refuses(options, new RegExp(`the option ${Object.keys(options)[0]} takes`));
  });
}

Deno.test("a mistyped option is told what it may have meant", () => {
  assert.throws(() => api.diff(run, run, { normalise: true } as object), /did you mean normalize\?/);
});

Deno.test("a function of one argument can be given to map, which also passes an index", async () => {
  assert.deepEqual(["_Z1fv", "_Z1gv"].map(api.demangle as (symbol: string) => string), ["f()", "g()"]);
  const load: (path: string) => Promise<api.Profile> = api.loadProfile;
  assert.equal((await [demo("v1.fdata")].map(load)[0]).kind, "branch");
});
