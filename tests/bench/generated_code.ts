/** Programs of the shapes that generators write, at any size, each in an old and an edited form, with a profile. */
import { loadBinary } from "../../mod.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { mustRun } from "../support/process.ts";

/** `part(n)` gives the instructions of the nth part, with an edit in one of fifty. */
type Shape = (size: number, part: (n: number) => string) => string[];

const times = (size: number, line: (n: number) => string) => Array.from({ length: size }, (_, n) => line(n));
const fn = (name: string, ...body: string[][]) =>
  [[`.type ${name}, @function`, `${name}:`], ...body, ["ret", `.size ${name}, . - ${name}`]].flat();
const table = (name: string, labels: string[]) =>
  `jmp *${name}(,%rdi,8)\n.pushsection .rodata\n${name}: .quad ${labels.join("\n.quad ")}\n.popsection`;

export const SHAPES: Record<string, Shape> = {
  "cases of a switch": (size, part) =>
    fn("work", [table(".Lt", times(size, (n) => `.L${n}`))], times(size, (n) => `.L${n}: ${part(n)}; jmp .Lend`), [
      ".Lend:",
    ]),
  "states of a machine": (size, part) => {
    const random = seededRandom(1);
    const jumps = () => `cmp $9, %edi; jb .L${random(size)}; cmp $99, %edi; jb .L${random(size)}`;
    return fn("work", times(size, (n) => `.L${n}: ${part(n)}; ${jumps()}`));
  },
  "tests in a row": (size, part) => fn("work", times(size, (n) => `cmp $${n}, %edi; je 1f; ${part(n)}; 1:`)),
  "tests that all look alike": (size, part) =>
    fn("work", times(size, (n) => `test %edi, %edi; je 1f; ${part(n).replace(/\$\d+/g, "$$3")}; 1:`)),
  "small switches in a row": (size, part) =>
    fn(
      "work",
      times(size, (n) =>
        `${table(`.Lt${n}`, [`.La${n}`, `.Lb${n}`, `.Lc${n}`])}\n.La${n}: ${part(n)}; .Lb${n}: inc %eax; .Lc${n}:`),
    ),
  "edges of a threaded interpreter": (size, part) => {
    // Each handler can go on to every other, so there are some ten edges to each unit of size.
    const handlers = Math.round(Math.sqrt(10 * size));
    const labels = times(handlers, (n) => `.L${n}`);
    return fn("work", ["inc %eax"], times(handlers, (n) => `.L${n}: ${part(n)}; ${table(`.Lt${n}`, labels)}`));
  },
  "nested loops": (size, part) =>
    fn("work", times(size, (n) => `.L${n}: ${part(n)}`), times(size, (n) => `dec %edi; jnz .L${size - 1 - n}`)),
  "instructions of one block": (size, part) => fn("work", times(size, part)),
  "functions that one calls": (size, part) =>
    [fn("work", times(size, (n) => `call f${n}`)), ...times(size, (n) => fn(`f${n}`, [part(n)]).join("\n"))].flat(),
  "functions in a chain": (size, part) =>
    times(size, (n) => fn(n ? `f${n}` : "work", [part(n), n + 1 < size ? `call f${n + 1}` : ""]).join("\n")),
  "renamed functions": (size, part) => {
    const name = (n: number) => `f${n}_${part(0).length}`;
    return [fn("work", times(size, (n) => `call ${name(n)}`)), ...times(size, (n) => fn(name(n), [part(n)]).join("\n"))]
      .flat();
  },
  "numbered functions": (size, part) =>
    [
      fn("work", times(size, (n) => `call f.lto_priv.${n}`)),
      ...times(size, (n) => fn(`f.lto_priv.${n}`, [part(n)]).join("\n")),
    ].flat(),
};

/** Builds and counts a C function of twice `size` lines, half of which use a macro that the edit raises. */
export async function generateLongFunction(path: string, size: number, isEdited: boolean): Promise<void> {
  const source = [
    `#define STEP ${isEdited ? 900 : 20}`,
    "volatile int sink;",
    "int main(int argc, char **argv) {",
    ...times(size, (n) => `  sink = argc + STEP * ${n % 97 + 2};\n  sink = ${n};`),
    "  for (int i = 0; i < STEP * 1000; i++) sink++;",
    "}\n",
  ];
  Deno.writeTextFileSync(`${path}.c`, source.join("\n"));
  await mustRun(["gcc", "-g", `${path}.c`, "-o", path]);
  const flags = ["--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes", `--callgrind-out-file=${path}.out`];
  await mustRun(["valgrind", ...flags, path]);
}

/** Builds the program at `path`, and writes `path.fdata` with made-up counts on every edge and call. */
export async function generate(path: string, shape: Shape, size: number, isEdited: boolean): Promise<void> {
  const part = (n: number) =>
    `imul $${n + 1000}, %esi, %esi; xor $${n * 7 + 300}, %esi${isEdited && n % 50 === 0 ? "; rol $3, %esi" : ""}`;
  Deno.writeTextFileSync(`${path}.s`, [".globl work", ...shape(size, part), ""].join("\n"));
  await mustRun(["gcc", "-nostdlib", "-static", "-Wl,-e,work,--build-id=none", `${path}.s`, "-o", path]);
  const binary = await loadBinary(path);
  const records = ["0 [unknown] 0 1 work 0 0 1000"];
  const random = seededRandom(2);
  for (const own of binary.all) {
    const { graph, code } = own;
    const place = (owner: typeof own, address: number) => `1 ${owner.symbol} ${(address - owner.start).toString(16)}`;
    graph.targets.forEach((target, edge) => {
      const from = code.address(graph.last(graph.sources[edge]));
      records.push(`${place(own, from)} ${place(own, graph.address(target))} 0 ${400 + random(200)}`);
    });
    for (let i = 0; i < code.length; i++) {
      const callee = code.isCall(i) && own.calleeAt(i);
      if (callee) records.push(`${place(own, code.address(i))} ${place(callee, callee.start)} 0 1000`);
    }
  }
  Deno.writeTextFileSync(`${path}.fdata`, `${records.join("\n")}\n`);
}
