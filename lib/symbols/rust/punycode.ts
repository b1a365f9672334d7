import { decode } from "npm:punycode@2.3.1/punycode.es6.js";

/** Decodes Punycode as Rust writes it, with `_` for the delimiter. Gives `undefined` if it is not valid. */
export function decodePunycode(text: string): string | undefined {
  const [, plain = "", encoded] = /^(?:(.*)_)?([a-z\d]*)$/s.exec(text) ?? [];
  if (encoded === undefined) return undefined;
  try {
    const name = decode(plain === "" ? encoded : `${plain}-${encoded}`);
    return name.isWellFormed() ? name : undefined;
  } catch {
    return undefined;
  }
}
