import assert from "node:assert/strict";
import { installedKernel } from "../support/jupyter.ts";
import { HOTLENS, inRepository, mustRun, scratch } from "../support/process.ts";

Deno.test("jupyter_client drives the kernel through every request", async () => {
  using jupyter = await installedKernel();
  const { stderr } = await jupyter.python(inRepository("tests/peers/kernel_client.py"));
  assert.match(stderr, /^Ran [1-9]\d* tests.*\n\nOK$/m);
});

// `deno task bench kernel` makes 200 starts.
Deno.test("ten starts in a row never stall, whatever lies in the notebook's folder", async () => {
  using jupyter = await installedKernel();
  jupyter.file("deno.json", "not JSON");
  jupyter.file("package.json", '{ "dependencies": { "fflate": "0.7.0" } }');
  const starts = await jupyter.start(10, "console.log(typeof Table)");
  assert.deepEqual(starts.map(({ printed }) => printed), Array(10).fill("function\n"));
});

Deno.test("Jupyter lists the kernel until it is uninstalled", async () => {
  using jupyter = await installedKernel();
  const list = "from jupyter_client.kernelspec import find_kernel_specs; print('hotlens' in find_kernel_specs())";
  assert.equal((await jupyter.python("-c", list)).stdout, "True\n");
  assert.match((await mustRun([...HOTLENS, "kernel", "uninstall"], jupyter.options)).stdout, /^Removed/);
  assert.match((await mustRun([...HOTLENS, "kernel", "uninstall"], jupyter.options)).stdout, /^There is no kernel/);
  assert.equal((await jupyter.python("-c", list)).stdout, "False\n");
});

Deno.test("a kernel installed by a Deno from npx outlives npm's cache", async () => {
  using cache = scratch();
  Deno.mkdirSync(cache.file("_npx"));
  Deno.copyFileSync(Deno.execPath(), cache.file("_npx/deno"));
  using jupyter = await installedKernel(HOTLENS.with(0, cache.file("_npx/deno")));
  Deno.removeSync(cache.file("_npx"), { recursive: true });
  assert.equal((await jupyter.start(1, "console.log(6 * 7)"))[0].printed, "42\n");
});
