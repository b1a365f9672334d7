/** What the x86-64 code before an indirect jump tells of its table. */
import { type CodeImage, type JumpTableUse, POINTER_TABLE, type TableLayout } from "./architecture.ts";
import { Mnemonic, Register } from "./iced.ts";
import { Flow, type Instructions, Operand } from "./instructions.ts";
import { decodeAt, formAt, type Operation, operationOf } from "./x86_64_forms.ts";

const MOVABS_LENGTH = 10;
/** Entries have eight bytes in the large code model. Half of one may pass for a short entry, but not the reverse. */
export const RELATIVE_TABLES = ([8, 4] as const).map((entrySize): TableLayout => ({
  entrySize,
  signed: true,
  scale: 1,
  base: "table",
}));

/** How far before a jump its table is indexed and its bounds are checked, in instructions. */
const SWITCH_WINDOW = 16;

export function jumpTable(image: CodeImage, code: Instructions, jump: number): JumpTableUse | undefined {
  const operation = (index: number) => operationOf(formAt(image.bytes, code.fileOffset(index)));
  const definition = (register: number, before: number): number => {
    for (let i = before - 1; i >= 0 && i >= before - SWITCH_WINDOW && code.flow(i) < Flow.Jump; i--) {
      const { destination, mnemonic } = operation(i);
      if (destination === register && mnemonic !== Mnemonic.Cmp && mnemonic !== Mnemonic.Test) return i;
    }
    return -1;
  };
  // In the large code model an address is the sum of the global offset table's and a `movabs`.
  const linkedTerm = (sum: number): number | undefined => {
    const term = [operation(sum).destination, operation(sum).source].map((register) => definition(register, sum))
      .find((i) => i >= 0 && code.size(i) === MOVABS_LENGTH && code.operand(i) === Operand.Address);
    return term === undefined ? undefined : code.value(term);
  };
  // A table's address is often loaded far above, outside a loop.
  const addressIn = (register: number, before: number): number | undefined => {
    const near = definition(register, before);
    if (near >= 0 && code.operand(near) === Operand.Address) return code.value(near);
    if (near >= 0) return operation(near).mnemonic === Mnemonic.Add ? linkedTerm(near) : undefined;
    for (let i = before - 1; i >= 0; i--) {
      if (code.operand(i) === Operand.Address && operation(i).destination === register) return code.value(i);
    }
  };
  const use = (layouts: TableLayout[], address: number | undefined) => ({
    layouts,
    address,
    entries: checkedBound(code, jump, operation),
  });
  const at = operation(jump).destination === Register.None ? jump : definition(operation(jump).destination, jump);
  if (at < 0) return undefined;
  const { mnemonic, destination, source, base } = operation(at);
  if (mnemonic === Mnemonic.Add) {
    return use(RELATIVE_TABLES, addressIn(source === Register.None ? base : source, at) ?? addressIn(destination, at));
  }
  const index = decodeAt(image.bytes, code.fileOffset(at)).memoryIndex;
  if (index === Register.None) return undefined;
  if (mnemonic === Mnemonic.Lea) return use(RELATIVE_TABLES, addressIn(base, at) ?? addressIn(index, at));
  return use([POINTER_TABLE], code.operand(at) === Operand.Address ? code.value(at) : addressIn(base, at));
}

/** The table's length by the `cmp $n; ja` before the jump. */
function checkedBound(code: Instructions, jump: number, operation: (index: number) => Operation): number | undefined {
  let branch = jump - 1;
  while (branch > 0 && branch > jump - SWITCH_WINDOW && code.flow(branch) < Flow.Call) branch--;
  if (branch <= 0 || operation(branch).mnemonic !== Mnemonic.Ja) return undefined;
  const isBound = operation(branch - 1).mnemonic === Mnemonic.Cmp && code.operand(branch - 1) === Operand.Immediate;
  return isBound && code.value(branch - 1) > 0 ? code.value(branch - 1) + 1 : undefined;
}
