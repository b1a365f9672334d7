export { demangle, type DemangleOptions } from "../symbols/demangle.ts";
export { type NameParts, nameParts } from "../symbols/name_parts.ts";
