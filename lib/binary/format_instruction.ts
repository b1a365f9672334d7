import { Flow, type Instructions, Operand } from "../arch/instructions.ts";
import { demangle } from "../symbols/demangle.ts";
import type { Image } from "./image.ts";
import type { SymbolIndex } from "./symbol_index.ts";

/** A function's code, with the binary that has names for what it refers to. */
interface LinkedCode {
  readonly code: Instructions;
  readonly binary: { readonly image: Image; readonly symbols: SymbolIndex };
}

const MAX_STRING = 40;

/** An instruction's text. `label` names a target inside the function, from that instruction's index. */
export function formatInstruction(
  { code, binary }: LinkedCode,
  index: number,
  label?: (target: number) => string,
): string {
  const { image } = binary;
  const offset = code.fileOffset(index);
  const operand = code.operand(index);
  if (code.flow(index) === Flow.Invalid) return "(bad)";
  const inside = label ? code.jumpTarget(index) : -1;
  const name = inside >= 0
    ? label!(inside)
    : operand >= Operand.Address
    ? describeAddress(binary, code.value(index))
    : undefined;
  const bytes = image.bytes.subarray(offset, offset + code.size(index));
  const address = image.elf.base + BigInt(code.address(index));
  const text = image.architecture.format(bytes, address, operand === Operand.Target ? name : undefined);
  return operand === Operand.Address && name ? `${text}  # ${name}` : text;
}

function describeAddress({ image, symbols }: LinkedCode["binary"], address: number): string | undefined {
  const at = (symbol: string, offset: number) => {
    const [name, ...version] = symbol.split("@");
    return [demangle(name, { parameters: false }), ...version].join("@") + (offset ? `+0x${offset.toString(16)}` : "");
  };
  const fragment = symbols.fragmentAt(address);
  if (fragment) return at(symbols.names.name(fragment.nameId), address - fragment.address);
  const imported = image.relocations.symbolAt(address);
  const text = image.stringAt(address, MAX_STRING);
  if (imported ?? text) return imported ? at(imported, 0) : JSON.stringify(text);
  const object = image.objectAt(address);
  return object && at(object.symbol, object.offset);
}
