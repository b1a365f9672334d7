import { PAGES, readersFolder } from "../support/manual.ts";
import { llvm } from "../support/peers.ts";

for (const { path, blocks } of PAGES.filter(({ blocks }) => blocks.some(({ language }) => language === "sh peers"))) {
  Deno.test(`the commands of ${path} run, with those that need other tools`, async () => {
    using folder = readersFolder(llvm(""));
    for (const { language, code } of blocks) if (/^sh( peers)?$/.test(language)) await folder.shell(code);
  });
}
