/** iced's WebAssembly, not yet instantiated. */
export const compiled: WebAssembly.Module;
