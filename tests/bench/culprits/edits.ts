/** What the benchmark's commits are made of. All edits and labels were written by a model. */
import type { ProgramName } from "./programs.ts";

/** Replaces the first `find` in a file. In `put`, `$&` is what was found. */
export type Edit = readonly [file: string, find: string | RegExp, put: string];

export interface Regression {
  program: ProgramName;
  name: string;
  /** A pattern for the last part of the guilty function's name. */
  guilty: string;
  /** The harmless edits that its commit also has, by their indexes in its set's `HARMLESS`. */
  among: number[];
  /** The lines that it writes are the guilty ones. */
  edit: Edit;
  /** What it needs in order to compile. */
  also?: Edit[];
}

/** Changes to code that runs often, which cost next to nothing. Most change its machine code or shift its lines. */
export const HARMLESS: Record<ProgramName, Edit[][]> = {
  lua: [
    [["lstring.c", "  if (l <= LUAI_MAXSHORTLEN)", '  if (l_unlikely(str == NULL))\n    str = "";\n$&']],
    [["ltable.c", /\brehash\b/g, "growtable"], ["ltable.c", "#include <math.h>", "/* for frexp */\n\n$&"]],
    [["lauxlib.c", "  if (l > 0) {  /* avoid", "  if (s == NULL)\n    return;\n$&"]],
    [["ltablib.c", "  size_t lsep;\n", "$&  if (l_unlikely(last < 0))\n    last = 0;\n"]],
    [["ldo.c", "  int wanted = ci->nresults;\n", "$&  if (l_unlikely(nres < 0))\n    nres = 0;\n"]],
    [["lstrlib.c", "  size_t end = getendpos(L, 3, -1, l);\n", "$&  if (end > l)\n    end = l;\n"]],
    [["lua.c", "static int docall (", "static int calls;\n\n$&"], [
      "lua.c",
      "  int base = lua_gettop(L) - narg;",
      "  if (++calls > 1000) return LUA_ERRRUN;\n$&",
    ]],
    [["lgc.c", "  GCObject *o = cast(GCObject *, luaM_newobject(", "  if (l_unlikely(sz == 0))\n    sz = 1;\n$&"]],
  ],
  ninja: [
    [[
      "state.cc",
      "  Node* node = LookupNode(path);\n  if (node)",
      '  if (path.len_ == 0)\n    Fatal("empty path");\n$&',
    ]],
    [["eval_env.cc", "void EvalString::AddText(StringPiece text) {\n", "$&  if (text.len_ == 0)\n    return;\n"]],
    [[
      "manifest_parser.cc",
      "  Edge* edge = state_->AddEdge(rule);",
      '  if (ins.size() > 1000000)\n    return lexer_.Error("too many inputs", err);\n$&',
    ]],
    [["util.cc", /StringNeedsShellEscaping/g, "NeedsQuotes"], [
      "util.cc",
      "void Fatal(",
      "// Ends the process.\n//\n$&",
    ]],
    [["graph.cc", "  string result;\n  for (const Node* const* i", "  if (size == 0)\n    return string();\n$&"]],
    [[
      "parser.cc",
      "  string contents;\n",
      '  if (filename.empty()) {\n    *err = "no file name";\n    return false;\n  }\n$&',
    ]],
    [["eval_env.cc", "    if (i->second == RAW)\n      result", "    if (i->first.empty())\n      continue;\n$&"]],
  ],
  json: [
    [[
      "parser.rs",
      "Vec::with_capacity(3);\n",
      "Vec::with_capacity(8);\n        if self.length > 1 << 40 {\n            return Err(Error::ExceededDepthLimit);\n        }\n",
    ]],
    [["object.rs", /\badd_node\b/g, "append_node"], [
      "object.rs",
      "const KEY_BUF_LEN",
      "// Longer keys go to the heap.\n\n$&",
    ]],
    [[
      "codegen.rs",
      "        if num.is_nan() {",
      '        if num.is_zero() {\n            return self.write(b"0");\n        }\n$&',
    ]],
    [[
      "object.rs",
      "    pub fn get(&self, key: &str) -> Option<&JsonValue> {\n",
      "$&        if key.len() > 1 << 30 {\n            return None;\n        }\n",
    ]],
    [["driver.rs", "        total += count_fields", '        assert!(list.is_array(), "expected a list");\n$&']],
    [["codegen.rs", "    let dst_len = dst.len();\n", "    if src.len() > 1 << 40 {\n        return;\n    }\n$&"]],
    [[
      "object.rs",
      "        self.store[index].value = value;",
      "        if let Some(node) = self.store.get_mut(index) {\n            node.value = value;\n        }",
    ]],
  ],
};
