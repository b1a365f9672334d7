/** Everyday edits to code that runs often, which leave its speed as it was. Written by a model. */
import type { Edit } from "../edits.ts";
import type { ProgramName } from "../programs.ts";

const LUA: Edit[][] = [
  [[
    "lstring.c",
    "  for (; l > 0; l--)\n    h ^= ((h<<5) + (h>>2) + cast_byte(str[l - 1]));\n",
    "  while (l > 0) {\n    lu_byte c = cast_byte(str[--l]);\n    h ^= ((h<<5) + (h>>2) + c);\n  }\n",
  ]],
  [[
    "ltablib.c",
    /(?<=\/\* a < b \*\/\n) {2}else \{ {2}\/\* function \*\/\n[^}]*\}\n/,
    "  lua_pushvalue(L, 2);  /* the order function */\n  lua_pushvalue(L, a - 1);\n  lua_pushvalue(L, b - 2);\n" +
    "  lua_call(L, 2, 1);\n  int less = lua_toboolean(L, -1);\n  lua_pop(L, 1);\n  return less;\n",
  ]],
  [[
    "lgc.c",
    /( {4}if \()(isdeadm\(ow, marked\)\) \{).*\n(.*\n.*\n) {4}\}\n {4}else \{.*\n(.*\n.*\n)/,
    "$1!$2  /* alive: make it white */\n$4    }\n    else {\n$3",
  ]],
  [[
    "lstring.c",
    /(static TString \*internshrstr [^]*?) {2}for \(ts = \*list;[^]*?\n {2}\}\n/,
    "static TString *findshrstr (TString *ts, const char *str, size_t l) {\n" +
    "  for (; ts != NULL; ts = ts->u.hnext) {\n" +
    "    if (l == ts->shrlen && memcmp(str, getstr(ts), l) == 0)\n      break;\n  }\n  return ts;\n}\n\n\n" +
    "$1  ts = findshrstr(*list, str, l);\n  if (ts != NULL) {\n" +
    "    if (isdead(g, ts))  /* not collected yet? */\n      changewhite(ts);\n    return ts;\n  }\n",
  ]],
  [["lobject.c", /\btostringbuff\b/g, "formatnumber"]],
  [[
    "lapi.c",
    "LUA_API int lua_geti (",
    "/*\n** Pushes t[n], which may call an '__index' metamethod, and returns\n** the type of what it pushed.\n*/\n$&",
  ]],
  [[
    "lvm.c",
    '  if (total == 1)\n    return;  /* "all" values already concatenated */\n',
    '  if (l_unlikely(total < 1))\n    luaG_runerror(L, "nothing to concatenate");\n$&',
  ]],
];

const NINJA: Edit[][] = [
  [[
    "state.cc",
    "  Paths::const_iterator i = paths_.find(path);\n  if (i != paths_.end())\n    return i->second;\n  return NULL;\n",
    "  const auto found = paths_.find(path);\n  if (found == paths_.end())\n    return nullptr;\n  return found->second;\n",
  ]],
  [[
    "util.cc",
    "void CanonicalizePath(char* path,",
    "/// Copies one component, and the separator or NUL that ends it.\n" +
    "static void CopyComponent(const char*& src, const char* end, char*& dst) {\n" +
    "  while (src != end && !IsPathSeparator(*src))\n    *dst++ = *src++;\n  *dst++ = *src++;\n}\n\n$&",
  ], ["util.cc", / {4}while \(src != end && !IsPathSeparator.*\n.*\n.*\n/, "    CopyComponent(src, end, dst);\n"]],
  [[
    "manifest_parser.cc",
    "  for (vector<EvalString>::iterator i = ins.begin(); i != ins.end(); ++i) {\n    string path = i->Evaluate(env);\n",
    "  for (size_t i = 0; i < ins.size(); ++i) {\n    const EvalString& input = ins[i];\n    string path = input.Evaluate(env);\n",
  ]],
  [["ninja.cc", /\bPrintCommands\b/g, "PrintCommandsOnce"]],
  [[
    "eval_env.cc",
    /(string BindingEnv::LookupVariable\([^]*?\n\}\n\n)([^]*?)(string BindingEnv::LookupWithFallback\()/,
    "$2$1$3",
  ]],
  [[
    "graph.cc",
    "string EdgeEnv::LookupVariable(",
    "// The edge's paths come first, then its own bindings, then the rule's,\n// and last those of the enclosing scopes.\n$&",
  ], ["graph.cc", /\bexplicit_deps_count\b/g, "input_count"]],
  [[
    "state.cc",
    "Edge* State::AddEdge(const Rule* rule) {\n",
    '$&  if (edges_.size() >= 0x7fffffff)\n    Fatal("too many build statements");\n',
  ]],
];

const JSON_CRATE: Edit[][] = [
  [[
    "object.rs",
    /(?<=fn hash_key.*\n)[^]*?\n {4}hash\n/,
    "    const OFFSET_BASIS: u64 = 0xcbf29ce484222325;\n    const PRIME: u64 = 0x100000001b3;\n\n" +
    "    key.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))\n",
  ]],
  [[
    "codegen.rs",
    /( {12}JsonValue::Array\(ref array\) {3}=> )\{\n([^]*?)\n {12}\},\n([^]*?\n {4}\}\n)/,
    "$1self.write_array(array),\n$3\n    #[inline(always)]\n" +
    "    fn write_array(&mut self, array: &[JsonValue]) -> io::Result<()> {\n$2\n    }\n",
  ]],
  [["object.rs", / {4}#\[inline\]\n {4}fn node_at_index_mut[^]*?\n {4}\}\n\n/, ""], [
    "object.rs",
    /self\.node_at_index_mut\(/g,
    "self.store.as_mut_ptr().add(",
  ]],
  [["codegen.rs", /\bwrite_string_complex\b/g, "write_escaped"], ["codegen.rs", /\bESCAPED\b/g, "ESCAPE_LETTERS"]],
  [[
    "parser.rs",
    "    fn parse(&mut self) -> Result<JsonValue> {",
    "    // Open arrays and objects are kept in a vector, so that deep nesting\n    // cannot overflow the call stack.\n$&",
  ]],
  [[
    "driver.rs",
    "            count += fields[name.as_str()].as_str().map_or(0, str::len);\n",
    "            let field = &fields[name.as_str()];\n            if let Some(text) = field.as_str() {\n" +
    "                count += text.len();\n            }\n",
  ]],
  [[
    "parser.rs",
    /if stack\.len\(\) == DEPTH_LIMIT \{/g,
    "if stack.len() >= DEPTH_LIMIT {",
  ]],
];

export const HARMLESS: Record<ProgramName, Edit[][]> = { lua: LUA, ninja: NINJA, json: JSON_CRATE };
