import { CellSyntaxError } from "../../../kernel/cell_syntax.ts";
import { compileCell } from "../../../kernel/compile_cell.ts";
import { parseConnection } from "../../../kernel/connection.ts";
import { subjectsAt, typingAt } from "../../../kernel/cursor.ts";
import { Wire } from "../../../kernel/wire.ts";
import { decodeText, encodeText } from "../../../lib/io/text.ts";
import type { FuzzTarget } from "../mutate.ts";

const PORTS = { shell_port: 1, control_port: 2, stdin_port: 3, iopub_port: 4, hb_port: 5 };
const CELL = `import a, { b as c } from "./x.ts" with { type: "json" };
export const { d = 1, ...e }: T = await f(\`\${g}\`); // note
class K { m() { throw import.meta.url; } }
for await (const i of j[0]["k"]) l?.m("n")`;

export const targets: FuzzTarget[] = [{
  name: "Jupyter connection file",
  seeds: () => [encodeText(JSON.stringify({ ip: "127.0.0.1", key: "k", signature_scheme: "hmac-sha256", ...PORTS }))],
  parse: (bytes) => parseConnection(decodeText(bytes), "kernel.json"),
}, {
  name: "Jupyter message",
  seeds: () => [encodeText('id\n<IDS|MSG>\n\n{"msg_type":"execute_request"}\n{}\n{}\n{"code":"1"}')],
  parse: (bytes) => new Wire({ key: "", hash: "sha256" }).decode(decodeText(bytes).split("\n").map(encodeText)),
}, {
  name: "notebook cell",
  seeds: () => [encodeText(CELL)],
  parse(bytes) {
    const code = decodeText(bytes);
    for (const cursor of [code.length >> 1, code.length]) {
      typingAt(code, cursor);
      subjectsAt(code, cursor);
    }
    try {
      compileCell(code, 0);
    } catch (error) {
      if (!(error instanceof CellSyntaxError)) throw error;
    }
  },
}];
