/** Prints the types and signatures of `deno doc --json` as TypeScript. */

export interface DocType {
  kind: string;
  repr?: string;
  value?: unknown;
}

export interface DocParameter {
  kind: "identifier" | "assign" | "rest" | "object" | "array";
  name?: string;
  optional?: boolean;
  tsType?: DocType;
  left?: DocParameter;
  right?: string;
  arg?: DocParameter;
}

export interface DocCallable {
  typeParams?: { name: string; constraint?: DocType }[];
  params?: DocParameter[];
  returnType?: DocType;
}

export interface DocField {
  name: string;
  readonly?: boolean;
  optional?: boolean;
  tsType?: DocType;
}

/** What `deno doc` puts for a default value that is not a literal. */
const UNKNOWN_DEFAULT = "[UNSUPPORTED]";

export function typeText({ kind, repr, value }: DocType): string {
  switch (kind) {
    case "typeRef": {
      const { typeName, typeParams } = value as { typeName: string; typeParams?: DocType[] };
      return typeName + (typeParams ? `<${typeParams.map(typeText).join(", ")}>` : "");
    }
    case "literal":
      return (value as { kind: string }).kind === "string" ? JSON.stringify(repr ?? "") : repr!;
    case "union":
    case "intersection":
      return (value as DocType[]).map(typeText).join(kind === "union" ? " | " : " & ");
    case "tuple":
      return `[${(value as DocType[]).map(typeText).join(", ")}]`;
    case "array":
      return `${typeText(value as DocType)}[]`;
    case "parenthesized":
      return `(${typeText(value as DocType)})`;
    case "typeOperator": {
      const { operator, tsType } = value as { operator: string; tsType: DocType };
      return `${operator} ${typeText(tsType)}`;
    }
    case "indexedAccess": {
      const { objType, indexType } = value as { objType: DocType; indexType: DocType };
      return `${typeText(objType)}[${typeText(indexType)}]`;
    }
    case "fnOrConstructor": {
      const { params, tsType } = value as DocCallable & { tsType: DocType };
      return `${callableText({ params })} => ${typeText(tsType)}`;
    }
    case "typeLiteral": {
      const { properties = [], methods = [] } = value as Record<string, (DocField & DocCallable)[]>;
      const members = [...properties.map(fieldText), ...methods.map((method) => method.name + callableText(method))];
      return `{ ${members.join("; ") || "…"} }`;
    }
    default:
      return repr || "…";
  }
}

export function fieldText({ name, readonly, optional, tsType }: DocField): string {
  return `${readonly ? "readonly " : ""}${name}${optional ? "?" : ""}${annotation(tsType)}`;
}

/** All that follows the name of a function. */
export function callableText(callable: DocCallable): string {
  const { params = [], returnType } = callable;
  return `${typeParametersText(callable)}(${params.map(parameterText).join(", ")})${annotation(returnType)}`;
}

export function typeParametersText({ typeParams = [] }: DocCallable): string {
  const list = typeParams.map(({ name, constraint }) => constraint ? `${name} extends ${typeText(constraint)}` : name);
  return list.length > 0 ? `<${list.join(", ")}>` : "";
}

function parameterText(parameter: DocParameter): string {
  const { kind, name = "options", left, right = UNKNOWN_DEFAULT, arg, tsType } = parameter;
  if (kind === "rest") return `...${parameterText({ tsType, ...arg! })}`;
  if (kind !== "assign") return fieldText({ ...parameter, name });
  const isLiteral = /^(-?[\d.]+|true|false)$/.test(right);
  return isLiteral ? `${parameterText(left!)} = ${right}` : parameterText({ ...left!, optional: true });
}

function annotation(type: DocType | undefined): string {
  return type ? `: ${typeText(type)}` : "";
}
