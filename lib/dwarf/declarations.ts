import * as dw from "./constants.ts";
import type { Damage } from "./damage.ts";
import { LineHeader } from "./line_header.ts";
import { Outline } from "./outline.ts";
import type { SourceFile, SourceFunction } from "./source_frame.ts";
import type { Entry, Unit } from "./unit.ts";

/** Real chains have three or four links. The limits stop the circles of a damaged file. */
const MAX_LINKS = 16;
const MAX_SCOPES = 64;
/** DW_LANG_C89, C, C99, C11 and C17. */
const C_LANGUAGES = [0x01, 0x02, 0x0c, 0x1d, 0x2c];

/**
 * Names the files and functions that entries refer to. What is known of a function is spread over its concrete entry,
 * its abstract origin and its declaration, which LTO and dwz put in different units, each with its own list of files.
 */
export class Declarations {
  /** The files that have been named so far, by path. */
  readonly files = new Map<string, SourceFile>();
  readonly #damage: Damage;
  readonly #headers = new Map<Unit, LineHeader | undefined>();
  readonly #outlines = new Map<Unit, Outline | undefined>();
  readonly #functions = new Map<Unit, Map<number, SourceFunction | undefined>>();

  constructor(damage: Damage) {
    this.#damage = damage;
  }

  lineHeader({ skeleton }: Unit): LineHeader | undefined {
    if (!this.#headers.has(skeleton)) {
      const offset = skeleton.root.number(dw.DW_AT_stmt_list);
      const header = offset === undefined ? undefined : this.#damage.survive(() => new LineHeader(skeleton, offset));
      this.#headers.set(skeleton, header);
    }
    return this.#headers.get(skeleton);
  }

  outline(unit: Unit): Outline | undefined {
    if (!this.#outlines.has(unit)) this.#outlines.set(unit, this.#damage.survive(() => new Outline(unit)));
    return this.#outlines.get(unit);
  }

  /** The path of a unit's file; empty when unknown. */
  path(unit: Unit, index: number | undefined): string {
    const file = index === undefined ? undefined : this.#damage.survive(() => this.lineHeader(unit)?.file(index));
    if (!file) return "";
    const known = this.files.get(file.path);
    if (!known || (file.md5 && !known.md5)) this.files.set(file.path, file);
    return (known ?? file).path;
  }

  /** The function of a subprogram or an inlined call; nothing if it has no name. */
  function(entry: Entry): SourceFunction | undefined {
    return this.#damage.survive(() => {
      const isCall = entry.abbreviation.tag === dw.DW_TAG_inlined_subroutine;
      const subprogram = isCall ? entry.reference(dw.DW_AT_abstract_origin) : entry;
      if (!subprogram) return undefined;
      const known = this.#functions.getOrInsertComputed(subprogram.unit, () => new Map());
      return known.getOrInsertComputed(subprogram.offset, () => this.#describe(subprogram));
    });
  }

  #describe(subprogram: Entry): SourceFunction | undefined {
    const chain = declarationChain(subprogram);
    const symbol = firstString(chain, dw.DW_AT_linkage_name) ?? firstString(chain, dw.DW_AT_MIPS_linkage_name);
    const shortName = firstString(chain, dw.DW_AT_name);
    if (symbol === undefined && shortName === undefined) return undefined;
    // GCC gives the place of a lambda to its type, and none to its function.
    const isPlaced = shortName !== "operator()" || chain.some((link) => link.form(dw.DW_AT_decl_line) !== undefined);
    const closure = isPlaced ? undefined : this.outline(chain.at(-1)!.unit)?.scopeOf(chain.at(-1)!);
    const [inFile, onLine] = [dw.DW_AT_decl_file, dw.DW_AT_decl_line]
      .map((attribute) => (closure ? [closure] : chain).find((link) => link.form(attribute) !== undefined));
    const file = inFile ? this.path(inFile.unit, inFile.number(dw.DW_AT_decl_file)) : "";
    const line = onLine?.number(dw.DW_AT_decl_line) ?? 0;
    return { symbol, name: shortName ?? symbol!, scope: symbol ? "" : this.#scopeOf(chain), file, line };
  }

  /** Takes a pass over the declaration's unit, which C, having no scopes, is spared. */
  #scopeOf(chain: Entry[]): string {
    if (C_LANGUAGES.includes(chain.at(-1)!.unit.root.number(dw.DW_AT_language) ?? 0)) return "";
    let names = "";
    for (let depth = 0; depth < MAX_SCOPES; depth++) {
      const declaration = chain.at(-1)!;
      const scope = this.outline(declaration.unit)?.scopeOf(declaration);
      if (!scope) break;
      chain = declarationChain(scope);
      const unnamed = scope.abbreviation.tag === dw.DW_TAG_namespace ? "(anonymous namespace)" : "(unnamed)";
      names = `${firstString(chain, dw.DW_AT_name) ?? unnamed}::${names}`;
    }
    return names;
  }
}

/** An entry, then the ones that it completes, ending in the declaration. */
function declarationChain(entry: Entry): Entry[] {
  const chain = [];
  for (let link: Entry | undefined = entry; link && chain.length < MAX_LINKS;) {
    chain.push(link);
    link = link.reference(dw.DW_AT_abstract_origin) ?? link.reference(dw.DW_AT_specification);
  }
  return chain;
}

function firstString(chain: Entry[], attribute: number): string | undefined {
  return chain.find((link) => link.form(attribute) !== undefined)?.string(attribute);
}
