/**
 * Turns a cell into a script for V8's REPL mode, line for line, so that stack traces point into the cell:
 * - Top-level declarations become `var`, which may be declared again and makes each a property of `globalThis`.
 * - Static imports become dynamic ones, and `export` is dropped.
 * - Each `await` passes through the runtime, so that an interrupted cell does not resume.
 * - The value of a last expression is shown.
 * - The runtime is told of the cell's end, and of what it threw.
 */
import {
  type AnyNode,
  CellSyntaxError,
  childNodes,
  type ImportDeclaration,
  parseCell,
  type Pattern,
  type VariableDeclaration,
} from "./cell_syntax.ts";
import { isReserved } from "./reserved_names.ts";
import { CELL_URL, RUNTIME } from "./runtime_api.ts";

/** Throws `CellSyntaxError`. */
export function compileCell(source: string, id: number): string {
  const { javascript, program } = parseCell(source);
  const rewriter = new Rewriter(javascript, id, program);
  const body = rewriter.rewrite(program);
  // The first `await` lets the inspector's call return: until it does, a loop cannot be terminated.
  const prologue = `"use strict"; await void 0; await ${RUNTIME}.begin(${id}, ${JSON.stringify(rewriter.declared)});`;
  return `${prologue}try {${body}\n${endOfTry(id)} ${RUNTIME}.end(${id});\n//# sourceURL=${CELL_URL}${id}`;
}

function endOfTry(id: number): string {
  return `} catch (thrown) { await ${RUNTIME}.fail(${id}, thrown); }`;
}

class Rewriter {
  /** The global variables that the cell sets. */
  readonly declared: string[] = [];
  readonly #text: string;
  readonly #id: number;
  readonly #program: AnyNode;

  constructor(text: string, id: number, program: AnyNode) {
    this.#text = text;
    this.#id = id;
    this.#program = program;
  }

  rewrite(node: AnyNode): string {
    switch (node.type) {
      case "Program": {
        const last = node.body.findLast(({ type }) => type !== "EmptyStatement");
        return this.#splice(node, (child) => this.#topLevel(child, child === last), 0);
      }
      case "AwaitExpression":
        return this.#splice(node, (argument) => ` ${this.#guard(this.rewrite(argument), node)}`);
      case "ThrowStatement":
        return this.#splice(node, (argument) => ` ${RUNTIME}.throwing((${this.rewrite(argument)}), ${this.#at(node)})`);
      case "ForOfStatement":
        return this.#splice(node, (child) => {
          const code = this.rewrite(child);
          return node.await && child === node.body ? `{await ${this.#guard("0", node)};${code}}` : code;
        });
      case "ImportExpression":
        return this.#splice(node, (child) => {
          const code = this.rewrite(child);
          return child === node.source ? `${RUNTIME}.locate(${code})` : code;
        });
      case "MetaProperty":
        return node.meta.name === "import" ? `${RUNTIME}.meta` : this.#source(node);
      default:
        return this.#splice(node, (child) => this.rewrite(child));
    }
  }

  #topLevel(node: AnyNode, isLast = false): string {
    switch (node.type) {
      case "VariableDeclaration":
        return this.#variables(node);
      case "ClassDeclaration":
        if (!node.id) return `;(${this.rewrite(node)});`;
        this.#declare([node.id.name], node);
        return `var ${node.id.name} = ${this.rewrite(node)};`;
      case "FunctionDeclaration":
        if (!node.id) return `;(${this.rewrite(node)});`;
        this.#declare([node.id.name], node);
        // Within a block it would not be global.
        return `${endOfTry(this.#id)} ${this.rewrite(node)} try {`;
      case "ImportDeclaration":
        return this.#inPlaceOf(node, this.#import(node));
      case "ExportAllDeclaration":
        return this.#inPlaceOf(node, ";");
      case "ExportNamedDeclaration":
      case "ExportDefaultDeclaration": {
        if (!node.declaration) return this.#inPlaceOf(node, ";");
        const { declaration } = node;
        const isStatement = declaration.type.endsWith("Declaration");
        const code = isStatement ? this.#topLevel(declaration) : `(${this.rewrite(declaration)});`;
        return `;${this.#lineBreaks(node.start, declaration.start)}${code}`;
      }
      case "ExpressionStatement": {
        if (!isLast) return this.rewrite(node);
        const value = `await ${this.#guard(this.rewrite(node.expression), node)}`;
        return `;await ${this.#guard(`${RUNTIME}.show(${value})`, node)};`;
      }
      default:
        return this.rewrite(node);
    }
  }

  #variables(node: VariableDeclaration): string {
    this.#declare(node.declarations.flatMap(({ id }) => boundNames(id)), node);
    // `let x;` clears x, which `var x;` would not.
    const clear = node.kind === "var" ? "" : " = void 0";
    const declarator = (child: AnyNode) =>
      this.rewrite(child) + (child.type === "VariableDeclarator" && !child.init ? clear : "");
    return `var ${this.#splice(node, declarator, node.start + node.kind.length)};`;
  }

  #import(node: ImportDeclaration): string {
    const attributes = node.attributes.map((attribute) => this.#source(attribute)).join();
    const specifier = this.#source(node.source);
    const loaded = `await ${this.#guard(`import(${RUNTIME}.locate(${specifier}), { with: {${attributes}} })`, node)}`;
    const bindings = node.specifiers.map((specifier) => {
      const local = specifier.local.name;
      if (specifier.type !== "ImportSpecifier") {
        return { local, name: specifier.type === "ImportDefaultSpecifier" ? "default" : null };
      }
      const name = specifier.imported.type === "Identifier" ? specifier.imported.name : specifier.imported.value;
      // Types are not checked, so `import { Matcher }` cannot be told from a mistake except by its use.
      return { local, name, mayBeType: /^[A-Z]/.test(local) && !mentions(this.#program, local) };
    });
    // What Node's modules export under the name of a global, such as `URL`, does what the global does.
    const names = bindings.map(({ local }) => local);
    if (String(node.source.value).startsWith("node:")) this.declared.push(...names);
    else this.#declare(names, node);
    return `;${RUNTIME}.bind(${loaded}, ${specifier}, ${JSON.stringify(bindings)});`;
  }

  #declare(names: string[], node: AnyNode): void {
    const reserved = names.find(isReserved);
    if (reserved) {
      const reason = `"${reserved}" is a global that hotlens itself uses; choose another name`;
      throw new CellSyntaxError(reason, node.loc!.start.line, false);
    }
    this.declared.push(...names);
  }

  #guard(code: string, node: AnyNode): string {
    return `${RUNTIME}.guard((${code}), ${this.#at(node)})`;
  }

  #at(node: AnyNode): string {
    return `${this.#id}, ${node.loc!.start.line}`;
  }

  /** The node's text from `start`, with each child replaced. */
  #splice(node: AnyNode, replace: (child: AnyNode) => string, start = node.start): string {
    let code = "";
    let at = start;
    // In `{ a }` and `{ a = 1 }` the key lies within the value, so the longer comes first and the other is skipped.
    for (const child of [...childNodes(node)].sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (child.start < at) continue;
      code += this.#text.slice(at, child.start) + replace(child);
      at = child.end;
    }
    return code + this.#text.slice(at, node.end);
  }

  #inPlaceOf(node: AnyNode, code: string): string {
    return code + this.#lineBreaks(node.start, node.end);
  }

  #lineBreaks(start: number, end: number): string {
    return this.#text.slice(start, end).replace(/[^\n]/g, "");
  }

  #source(node: AnyNode): string {
    return this.#text.slice(node.start, node.end);
  }
}

function boundNames(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((field) => boundNames(field.type === "Property" ? field.value : field));
    case "ArrayPattern":
      return pattern.elements.flatMap(boundNames);
    case "AssignmentPattern":
      return boundNames(pattern.left);
    case "RestElement":
      return boundNames(pattern.argument);
    default:
      return [];
  }
}

function mentions(node: AnyNode, name: string): boolean {
  if (node.type === "Identifier") return node.name === name;
  return node.type !== "ImportDeclaration" && childNodes(node).some((child) => mentions(child, name));
}
