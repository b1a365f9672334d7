import assert from "node:assert/strict";
import { run } from "../support/process.ts";
import { awaiting, isAlive, standIns, until } from "./stand_ins.ts";

const WRITES = 'echo same >"$o"';

Deno.test("when the builds agree, the caller sees the base's log, files and status, and nothing else", async () => {
  using bolt = await standIns(
    'echo "one $o"; echo two >&2; printf three; echo same >"$o"; chmod 751 "$o"; echo profile >"$w"',
    'echo other; echo same >"$o"; echo profile >"$w"',
  );
  bolt.write("work/out dir/my app", "stale");
  const { code, stdout, stderr } = await bolt.call("llvm-bolt", "in", "-o", "out dir/my app", "--w=my app");
  assert.deepEqual([code, stdout, stderr], [0, "one out dir/my app\ntwo\nthree", ""]);
  assert.equal(bolt.read("work/out dir/my app"), "same\n");
  assert.equal(Deno.statSync(bolt.path("work/out dir/my app")).mode! & 0o777, 0o751);
  assert.equal(bolt.read("work/my app"), "profile\n");
  assert.deepEqual(bolt.list("work"), ["llvm-bolt-wrapper.ini", "my app", "out dir", "timing.log"]);
  assert.deepEqual(bolt.list("tmp"), []);
});

Deno.test("arguments reach both builds untouched by any shell or flag parser", async () => {
  using bolt = await standIns("");
  const odd = ["--help", "$(touch x)", "a  b", "*", "it's", '"', "", ";", "--version"];
  assert.equal((await bolt.call("llvm-bolt", ...odd)).code, 0);
  assert.deepEqual(bolt.args(), [...odd, "-bolt-info=0"]);
  assert.deepEqual(bolt.args("cmp/llvm-bolt.real"), [...odd, "-bolt-info=0"]);
});

Deno.test("the shim's name chooses the mode, also through a link", async () => {
  using bolt = await standIns("");
  await bolt.call("perf2bolt", "in", "-o", "out");
  assert.deepEqual(bolt.args(), ["in", "-o", "TMP/out", "-aggregate-only", "-ignore-build-id", "-bolt-info=0"]);
  Deno.removeSync(bolt.path("shims/llvm-boltdiff"));
  Deno.symlinkSync("llvm-bolt", bolt.path("shims/llvm-boltdiff"));
  await bolt.call("llvm-boltdiff", "a", "b");
  assert.deepEqual(bolt.args(), ["a", "b", "-diff-only", "-o", "/dev/null", "-bolt-info=0"]);
});

Deno.test("a heatmap uses each build's own tool or else the subcommand, and all its files come back", async () => {
  const heatmap = 'echo 1 >"$o"; echo 2 >"$o.csv"; echo 3 >"$o-4096"';
  using bolt = await standIns("exit 7", heatmap);
  bolt.program("base/llvm-bolt-heatmap", heatmap);
  Deno.copyFileSync(bolt.path("shims/llvm-bolt-heatmap"), bolt.path("cmp/llvm-bolt-heatmap"));
  for (const call of [["llvm-bolt-heatmap"], ["llvm-bolt", "heatmap"]]) {
    assert.equal((await bolt.call(call[0], ...call.slice(1), "in", "-o", "map")).code, 0);
    assert.deepEqual(bolt.args("base/llvm-bolt-heatmap"), ["in", "-o", "TMP/map"]);
    assert.deepEqual(bolt.args("cmp/llvm-bolt.real"), ["heatmap", "in", "-o", "TMP/map"]);
  }
  assert.deepEqual(["map", "map.csv", "map-4096"].map((name) => bolt.read(`work/${name}`)), ["1\n", "2\n", "3\n"]);

  bolt.program("cmp/llvm-bolt-heatmap.real", `${heatmap}; echo 4 >"$o.csv"`);
  const { code, stderr } = await bolt.call("llvm-bolt-heatmap", "in", "-o", "map");
  assert.deepEqual([code, stderr], [1, "error: mismatch between the builds: map.csv differs\n"]);
});

Deno.test("different outputs exit 1 with compare's report, and both are kept", async () => {
  using bolt = await standIns('echo left >"$o"', 'echo right >"$o"');
  const { code, stdout } = await bolt.call("llvm-bolt", "-o=out");
  assert.equal(code, 1);
  assert.match(stdout, /^\s*-left\n\s*\+right$/m);
  const kept = /--- (.*)\n\s*\+\+\+ (.*)/.exec(stdout)!.slice(1);
  assert.deepEqual(kept.map((path) => Deno.readTextFileSync(path)), ["left\n", "right\n"]);
  assert.equal(bolt.read("work/out"), "left\n");
});

Deno.test("profiles with their records in another order agree", async () => {
  const lines = ["1 main 4 1 f 0 0 7", "1 f 2 1 f 9 1 3"];
  using bolt = await standIns(`echo '${lines.join("\n")}' >"$o"`, `echo '${lines.toReversed().join("\n")}' >"$o"`);
  assert.equal((await bolt.call("perf2bolt", "-o", "out")).code, 0);
  assert.equal(bolt.read("work/out"), `${lines.join("\n")}\n`);
});

Deno.test("one missing output is a mismatch, whatever an earlier call left in its place", async () => {
  for (const [base, cmp, writer] of [[WRITES, "", "base"], ["", WRITES, "cmp"]]) {
    using bolt = await standIns(base, cmp);
    bolt.write("work/out", "same\n");
    const { code, stderr } = await bolt.call("llvm-bolt", "-o", "out");
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`out is missing: only ${writer} wrote it`));
  }
});

Deno.test("different exit statuses are a mismatch that shows how each log ends", async () => {
  using bolt = await standIns(WRITES, `${WRITES}; echo Assertion failed; kill -KILL $$`);
  const { code, stdout } = await bolt.call("llvm-bolt", "-o", "out");
  assert.equal(code, 1);
  assert.match(stdout, /0 from base, 137 from cmp[^]*Assertion failed/);
});

Deno.test("builds that fail alike agree, whatever they wrote", async () => {
  using bolt = await standIns('echo left >"$o"; echo bad input; exit 3', 'echo right >"$o"; exit 3');
  const { code, stdout } = await bolt.call("llvm-bolt", "-o", "out");
  assert.deepEqual([code, stdout, bolt.read("work/out"), bolt.list("tmp")], [3, "bad input\n", "left\n", []]);
});

Deno.test("/dev/null and a path that cannot be written are passed as they are", async () => {
  using bolt = await standIns('echo left >"$o" || exit 5', 'echo right >"$o" || exit 5');
  assert.equal((await bolt.call("llvm-bolt", "-o", "/dev/null")).code, 0);
  assert.deepEqual(bolt.args(), ["-o", "/dev/null", "-bolt-info=0"]);
  assert.equal((await bolt.call("llvm-bolt", "-o", "no folder/out")).code, 5);
  assert.ok(!bolt.exists("work/no folder"));
});

Deno.test("a profile from -w is still compared beside -o /dev/null", async () => {
  using bolt = await standIns('echo left >"$w"', 'echo right >"$w"');
  assert.equal((await bolt.call("llvm-bolt", "-o", "/dev/null", "-w", "out.yaml")).code, 1);
});

Deno.test("skip_binary_cmp, keep_tmp, verbose, no_minimize and timing_file do as they say", async () => {
  const options = "skip_binary_cmp\nkeep_tmp = yes\nverbose\nno_minimize\ntiming_file = my times";
  using bolt = await standIns('echo left >"$o"', 'echo right >"$o"', options);
  const { code, stdout, stderr } = await bolt.call("llvm-bolt", "two words", "-o", "out");
  assert.deepEqual([code, stdout, bolt.read("work/out")], [0, "", "left\n"]);
  assert.match(stderr, /base\/llvm-bolt.real' 'two words' -o .*\n.*cmp\/llvm-bolt.real' 'two words' -o /);
  assert.deepEqual(bolt.args(), ["two words", "-o", "TMP/out"]);
  assert.ok(stderr.includes(`kept in ${bolt.path(`tmp/${bolt.list("tmp")[0]}`)}`));
  assert.deepEqual(bolt.list("work"), ["llvm-bolt-wrapper.ini", "my times", "out"]);
});

Deno.test("compare_output ignores versions, timings, the program's path and temporary paths, and nothing else", async () => {
  const log = (n: number, last: string) =>
    `echo "BOLT-INFO: BOLT version: ${n}"; echo "$0: wrote $o"; echo "BB .Ltmp${n} from f"; echo "  Total Execution Time: 0.${n} seconds"
     echo "   0.036${n} ( 28.${n}%)   0.0187 ( 22.2%)  pass-${n}"; ${last}`;
  using same = await standIns(log(1, "echo 7 functions"), log(2, "echo 7 functions"), "compare_output");
  const agreed = await same.call("llvm-bolt", "-o", "out");
  assert.equal(agreed.code, 0);
  assert.match(agreed.stdout, /version: 1\n.*: wrote out\n/);

  using longer = await standIns(log(1, ""), log(2, "echo 1 function skipped"), "compare_output");
  const { code, stdout } = await longer.call("llvm-bolt", "-o", "out");
  assert.equal(code, 1);
  assert.match(stdout, /the logs differ[^]*\+1 function skipped/);
});

Deno.test("the builds overlap in time: each waits for the other to start", async () => {
  using bolt = await standIns(`touch "$root/1"; ${awaiting("$root/2")}`, `touch "$root/2"; ${awaiting("$root/1")}`);
  assert.equal((await bolt.call("llvm-bolt")).code, 0);
});

Deno.test("with run_sequentially the second starts after the first has ended", async () => {
  using bolt = await standIns('sleep 0.2; touch "$root/done"', 'test -e "$root/done"', "run_sequentially");
  assert.equal((await bolt.call("llvm-bolt")).code, 0);
});

Deno.test("100 MB of log, half of it on stderr and in one line, neither blocks nor loses a byte", async () => {
  using bolt = await standIns("yes 'BOLT-INFO: a line' | head -c 50000000; head -c 50000000 /dev/zero >&2");
  const { stdout } = await run(
    ["sh", "-c", '{ "$0" -o out; echo $? >status; } | wc -c', bolt.path("shims/llvm-bolt")],
    bolt.place,
  );
  assert.deepEqual([stdout.trim(), bolt.read("work/status")], ["100000000", "0\n"]);
});

const HANGS = 'echo partial >"$o"; sleep 600 & echo $$ $! >"$0.new"; mv "$0.new" "$0.pids"; wait';

async function assertNothingLeft(bolt: Awaited<ReturnType<typeof standIns>>, builds: string[]) {
  const pids = builds.flatMap((build) => bolt.read(`${build}/llvm-bolt.real.pids`).trim().split(" "));
  assert.equal(pids.length, 2 * builds.length);
  await until(() => !pids.some(isAlive));
  assert.deepEqual(bolt.list("tmp"), []);
  assert.ok(!bolt.exists("work/out"));
}

Deno.test("a time-out ends the build and its children, and leaves no file", async () => {
  using bolt = await standIns(WRITES, HANGS, "timeout = 1");
  const { code, stderr } = await bolt.call("llvm-bolt", "-o", "out");
  assert.equal(code, 1);
  assert.match(stderr, /cmp timed out; raise timeout in/);
  await assertNothingLeft(bolt, ["cmp"]);
});

for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143]] as const) {
  Deno.test(`${signal} ends both builds and their children, and leaves no file`, async () => {
    using bolt = await standIns(HANGS);
    const wrapper = new Deno.Command(bolt.path("shims/llvm-bolt"), { args: ["-o", "out"], ...bolt.place }).spawn();
    await until(() => bolt.exists("base/llvm-bolt.real.pids") && bolt.exists("cmp/llvm-bolt.real.pids"));
    wrapper.kill(signal);
    assert.equal((await wrapper.status).code, status);
    await assertNothingLeft(bolt, ["base", "cmp"]);
  });
}

Deno.test("Ctrl-C also works while the log waits for a reader", async () => {
  using bolt = await standIns(`${WRITES}; head -c 5000000 /dev/zero`);
  const options: Deno.CommandOptions = { args: ["-o", "out"], stdout: "piped", ...bolt.place };
  const wrapper = new Deno.Command(bolt.path("shims/llvm-bolt"), options).spawn();
  await until(() => bolt.exists("work/out"));
  wrapper.kill("SIGINT");
  assert.equal((await wrapper.status).code, 130);
  await wrapper.stdout.cancel();
  assert.deepEqual(bolt.list("tmp"), []);
});

Deno.test("parallel calls each append one line of five fields", async () => {
  using bolt = await standIns("", "sleep 0.1; big=$(head -c 8000000 /dev/zero | tr '\\0' x)");
  await Promise.all(["a", "b c", "d;e", "f"].map((name) => bolt.call("llvm-bolt", "-o", name)));
  const rows = bolt.read("work/timing.log").trimEnd().split("\n").map((line) => line.split(";")).sort();
  assert.deepEqual(rows.map((row) => [row[0], row.length]), [["a", 5], ["b c", 5], ["d%3Be", 5], ["f", 5]]);
  for (const [, baseSeconds, baseKilobytes, cmpSeconds, cmpKilobytes] of rows.map((row) => row.map(Number))) {
    assert.ok(baseSeconds >= 0 && cmpSeconds >= 0.1);
    assert.ok(baseKilobytes < 7800 && cmpKilobytes > 7800, `${baseKilobytes} and ${cmpKilobytes} KB`);
  }
});

Deno.test("the configuration is taken from the working folder, then from beside the shim", async () => {
  using bolt = await standIns("echo from work");
  const other = bolt.program("other", "echo from shims");
  bolt.write("shims/llvm-bolt-wrapper.ini", `[config]\nbase_bolt = ${other}\ncmp_bolt = ../other`);
  assert.equal((await bolt.call("llvm-bolt")).stdout, "from work\n");
  Deno.removeSync(bolt.path("work/llvm-bolt-wrapper.ini"));
  assert.equal((await bolt.call("llvm-bolt")).stdout, "from shims\n");
  Deno.removeSync(bolt.path("shims/llvm-bolt-wrapper.ini"));
  const { code, stderr } = await bolt.call("llvm-bolt");
  assert.equal(code, 1);
  assert.match(stderr, /llvm-bolt-wrapper.ini is not in .*work or .*shims/);
});

Deno.test("a build that is missing, not executable or the wrapper itself is an error, never an agreement", async () => {
  using bolt = await standIns("");
  const cases = [
    [bolt.path("nothing"), /does not exist/],
    [bolt.write("plain", ""), /not executable/],
    [bolt.path("shims/llvm-bolt"), /the wrapper itself/],
  ] as const;
  for (const [program, message] of cases) {
    bolt.write("work/llvm-bolt-wrapper.ini", `[config]\nbase_bolt = ${program}\ncmp_bolt = ${program}`);
    const { code, stderr } = await bolt.call("llvm-bolt");
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});
