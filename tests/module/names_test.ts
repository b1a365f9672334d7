import assert from "node:assert/strict";
import { diff, loadRun, type LoadRunOptions } from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { failure, KERNEL, LIBC } from "../perf/tiny.ts";
import { lines } from "../support/core.ts";
import { hotlens, scratch } from "../support/process.ts";

const hex = (address: bigint) => address.toString(16).padStart(16, "0");
const MODULE = 0xffff_ffff_c000_0000n;

/** A list from a boot that had the kernel at `KERNEL`. */
const KALLSYMS = [
  `${hex(0n)} A fixed_percpu_data`,
  `${hex(KERNEL)} T _text`,
  `${hex(KERNEL + 0x100n)} t __do_sys_getpid`,
  `${hex(KERNEL + 0x100n)} T __x64_sys_getpid`,
  `${hex(KERNEL + 0x200n)} T vfs_read`,
  `${hex(KERNEL + 0x300n)} t vfs_read.cold`,
  `${hex(KERNEL + 0x400n)} D some_data`,
  `${hex(MODULE)} t ext4_read\t[ext4]`,
].join("\n") + "\n";

/** Text, since it can state the kernel's mapping in full. The samples' symbols are left out. */
function inKernel(text: bigint, addresses: readonly bigint[]) {
  return lines(
    `swapper 0 0.000000: PERF_RECORD_MMAP -1/0: [0x${hex(text)}(0x1000) @ 0x${hex(text)}]: x [kernel.kallsyms]_text`,
    ...addresses.map((address) => `app 7 1.000000: 10 cycles:  ${hex(address)}`),
  );
}

async function samplesIn(recording: Uint8Array | string, options?: LoadRunOptions) {
  const run = await loadRun(recording, options);
  return Object.fromEntries(run.functions().map(({ module, name, samples }) => [`${module} ${name}`, samples]));
}

Deno.test("the kernel's functions come from kallsyms, of this boot or of another", async () => {
  using folder = scratch();
  folder.file("kallsyms", KALLSYMS);
  const samples = (text: bigint) =>
    inKernel(text, [...[0x1ffn, 0x200n, 0x310n, 0x400n].map((offset) => text + offset), MODULE + 8n]);
  const core = { "[kernel] __x64_sys_getpid": 1, "[kernel] vfs_read": 2 };
  assert.deepEqual(await samplesIn(samples(KERNEL), { symfs: folder.path }), {
    ...core,
    "[kernel] ext4_read": 1,
    "[kernel] [kernel]": 1,
  });
  // Where the modules lay in that other boot is not known.
  assert.deepEqual(await samplesIn(samples(KERNEL + 0x1200000n), { symfs: folder.path }), {
    ...core,
    "[kernel] [kernel]": 2,
  });
});

Deno.test("a list without addresses, or none that is known to be that kernel's, leaves it one row", async () => {
  using folder = scratch();
  folder.file("kallsyms", KALLSYMS.replace(/^\w{16}/gm, hex(0n)));
  for (const symfs of [[], [folder.path]]) {
    const run = await loadRun(inKernel(KERNEL, [KERNEL + 0x200n]), { symfs });
    assert.deepEqual(run.functions().map(({ name }) => name).toArray(), ["[kernel]"]);
    assert.match(run.warnings.join(), /symbols of the kernel .*--symfs/);
  }
});

Deno.test("JIT code is named from each process's map, where later lines win, and is paired by name", async () => {
  using folder = scratch();
  const record = (pid: number, base: number, inSort: number) => {
    const at = (offset: number) => (base + offset).toString(16);
    folder.file(
      `perf-${pid}.map`,
      `${at(0)} 300 JS:~old code.js:1\r\n${at(0x100)} 80 JS:*sort lib.js:9:3\r\n0x${at(0x400)} 0x10 stub\r\n${
        at(0x500)
      } 1`,
    );
    const recording = new RecordingBuilder().mmap("//anon", base, 0x1000, 0, { pid });
    for (const offset of [0x180, 0x40f, 0x500]) recording.sample({ pid, ip: base + offset });
    return folder.file(`${pid}.data`, recording.sample({ pid, ip: base + 0x17f }, inSort).bytes());
  };
  const old = record(4_200_001, LIBC, 2);
  assert.deepEqual(await samplesIn(old), {
    "[jit] JS:*sort lib.js:9:3": 2,
    "[jit] JS:~old code.js:1": 1,
    "[jit] stub": 1,
    "[jit] [jit]": 1,
  });
  const result = diff(await loadRun(old), await loadRun(record(4_200_002, LIBC + 0x8000, 7)));
  assert.deepEqual(result.functions().map(({ delta }) => delta).toArray(), [5000, 0, 0, 0]);
  assert.deepEqual([
    result.function("JS:*sort lib.js:9:3").status,
    result.blocks().sum("delta"),
    result.lines().sum("delta"),
  ], ["unknown", 5000, 5000]);
});

const sample = (command: string, task: string, name: string) =>
  `${command} ${task} 1.000000: 1000000 cpu-clock:      7f0000${task.slice(-2)}1000 ${name}+0x0 (/opt/none/${name}.so)`;
const TASKS = lines(
  sample("server", "10/10", "accept"),
  sample("a long worker n", "10/11", "serve"),
  sample("a long worker n", "10/12", "render"),
  sample("cron", "20/20", "tick"),
);

Deno.test("processes and threads are chosen by id or by name", async () => {
  const namesWith = async (options: LoadRunOptions) =>
    (await loadRun(TASKS, options)).functions().map(({ name }) => name).toArray().sort();
  assert.deepEqual(await namesWith({}), ["accept", "render", "serve", "tick"]);
  assert.deepEqual(await namesWith({ process: "server" }), ["accept", "render", "serve"]);
  assert.deepEqual(await namesWith({ process: 20 }), ["tick"]);
  assert.deepEqual(await namesWith({ thread: [12, "cron"] }), ["render", "tick"]);
  // The kernel keeps 15 bytes of a name.
  assert.deepEqual(await namesWith({ process: 10, thread: "a long worker name" }), ["render", "serve"]);
  await assert.rejects(
    namesWith({ thread: "wroker" }),
    failure(/no samples of thread wroker; .* 10 \(server\), 11 \(a long worker n\)/),
  );
});

Deno.test("report writes one run in every format, with times for people and nanoseconds for programs", async () => {
  using folder = scratch();
  const recording = folder.file("perf.txt", TASKS);
  const report = async (...flags: string[]) =>
    (await hotlens(["report", recording, "--tid", "11,12", "--comm", "cron", ...flags])).stdout;
  assert.match(await report(), /3 ms in 3 functions of 3 modules[^]*1 ms +33\.3% +1 +serve\.so +serve/);
  const json = JSON.parse(await report("--format", "json", "--by", "module", "--top", "1"));
  assert.deepEqual([Object.keys(json), json.unit, json.total, json.rows[0].cost], [
    ["unit", "total", "warnings", "rows"],
    "nanoseconds",
    3e6,
    1e6,
  ]);
  assert.match(await report("--format", "csv"), /^name,cost,.*module\r?\n/);
  assert.match(await report("--format", "markdown"), /\| +1 ms \|/);
  assert.match(await report("--format", "html"), /<table[^]*serve\.so/);
});
