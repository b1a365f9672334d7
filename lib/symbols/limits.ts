/** Back-references let a short mangling stand for a text of any size. A name that would be longer stays mangled. */
export const MAX_DEMANGLED_LENGTH = 1 << 20;
