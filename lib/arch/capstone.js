// @ts-self-types="./capstone.d.ts"
// This is JavaScript because TypeScript cannot parse `import source`. Left to itself, Capstone would read its
// WebAssembly as a file, which needs a permission.
import load from "npm:@alexaltea/capstone-js@5.0.9";
import source compiled from "npm:@alexaltea/capstone-js@5.0.9/dist/capstone.wasm";

const capstone = await load({
  instantiateWasm: (imports, receive) => receive(new WebAssembly.Instance(compiled, imports)),
});

export const decoder = new capstone.Capstone(capstone.ARCH_ARM64, capstone.MODE_ARM);
