import assert from "node:assert/strict";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";

/** The two instances of `total` have one control flow, and in the legacy mangling one name but for its hash. */
const SOURCE = `
trait Shape { fn area(&self) -> u64; }
struct Square(u64);
struct Disc(u64);
impl Shape for Square { #[inline(never)] fn area(&self) -> u64 { self.0 * self.0 } }
impl Shape for Disc { #[inline(never)] fn area(&self) -> u64 { 3 * self.0 * self.0 } }
#[inline(never)]
fn total<T: Copy + Into<u64>>(items: &[T]) -> u64 { items.iter().map(|&item| item.into()).sum() }
fn main() {
    let mut sum = 0;
    for i in 0..std::env::args().nth(1).unwrap().parse().unwrap() {
        let shape: Box<dyn Shape> = if i % 4 == 0 { Box::new(Square(i)) } else { Box::new(Disc(i)) };
        sum += shape.area() + total(&vec![i as u8; i as usize % 5]);
        for j in 0..7 { sum += total(&vec![j as u32; (i + j) as usize % 5]); }
    }
    println!("{}", sum);
}
`;

for (const [mangling, flags] of [["legacy", []], ["v0", ["-Csymbol-mangling-version=v0"]]] as const) {
  Deno.test(`rustc compiles with a profile carried across -Cmetadata as with a fresh one, in ${mangling} names`, async () => {
    using folder = scratch();
    const cwd = folder.path;
    folder.file("app.rs", SOURCE);
    const tool = (...args: string[]) => mustRun([...HOTLENS, ...args], { cwd });
    const rustc = (...args: string[]) =>
      mustRun(["rustc", "-O", "-Ccodegen-units=1", ...flags, "app.rs", ...args], { cwd });
    const train = (program: string, rounds: string, output: string) =>
      mustRun([folder.file(program), rounds], { cwd, env: { LLVM_PROFILE_FILE: output } });
    const compiledWith = async (...inputs: string[]) => {
      await tool("profdata", "merge", ...inputs, "-o", "use.profdata");
      await rustc("-Cmetadata=new", `-Cprofile-use=${folder.file("use.profdata")}`, "--emit=llvm-ir");
      return Deno.readTextFileSync(folder.file("app.ll"));
    };
    for (const side of ["old", "new"]) await rustc(`-Cmetadata=${side}`, "-Cprofile-generate", "-o", side);
    await train("old", "1000", "old.profraw");
    await train("new", "3", "brief.profraw");
    await train("new", "1000", "fresh.profraw");
    await tool("cxxmap", "old.profraw", "brief.profraw", "-o", "renames");

    const sevenThousandCalls = /"function_entry_count", i64 7000\b/;
    assert.doesNotMatch(await compiledWith("old.profraw"), sevenThousandCalls);
    const carried = await compiledWith("old.profraw", "-r", "renames");
    assert.match(carried, sevenThousandCalls);
    assert.equal(carried, await compiledWith("fresh.profraw"));
  });
}
