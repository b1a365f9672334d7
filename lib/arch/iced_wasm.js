// @ts-self-types="./iced_wasm.d.ts"
// This is JavaScript because TypeScript cannot parse `import source`.
import source compiled from "npm:iced-x86@1.21.0/iced_x86_bg.wasm";

export { compiled };
