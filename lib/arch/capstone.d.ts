/** Capstone's, for AArch64. It throws on bytes that are no instruction. */
export const decoder: {
  disasm(bytes: Uint8Array, address: bigint): { mnemonic: string; op_str: string }[];
};
