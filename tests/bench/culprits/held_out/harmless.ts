/** Everyday edits to code that runs often, which leave its speed as it was. Written by a model, blind to the method. */
import type { Edit } from "../edits.ts";
import type { ProgramName } from "../programs.ts";

const LUA: Edit[][] = [
  [[
    "ltable.c",
    "    if (!isempty(gval(old))) {\n      /* doesn't need barrier/invalidate cache, as entry was\n" +
    "         already present in the table */\n      TValue k;\n      getnodekey(L, &k, old);\n" +
    "      luaH_set(L, t, &k, gval(old));\n    }\n",
    "    TValue k;\n    if (isempty(gval(old)))\n      continue;\n    /* an old entry needs no barrier */\n" +
    "    getnodekey(L, &k, old);\n    luaH_set(L, t, &k, gval(old));\n",
  ]],
  [["ldo.c", /\bprecallC\b/g, "callcfunction"]],
  [[
    "lstring.c",
    /(void luaS_remove [^]*?) {2}TString \*\*p = .*\n.*\n.*\n.*\n/,
    "static TString **findlink (stringtable *tb, TString *ts) {\n" +
    "  TString **link = &tb->hash[lmod(ts->hash, tb->size)];\n" +
    "  while (*link != ts)\n    link = &(*link)->u.hnext;\n  return link;\n}\n\n\n" +
    "$1  *findlink(tb, ts) = ts->u.hnext;  /* unchain it */\n",
  ]],
  [[
    "lvm.c",
    "void luaV_execute (",
    "/*\n** The interpreter's main loop. A call from one Lua function to another\n** stays in it, and uses no C stack.\n*/\n$&",
  ]],
  [[
    "lmem.c",
    "    void *newblock = firsttry(g, NULL, tag, size);\n",
    "    void *newblock;\n    if (l_unlikely(size > MAX_SIZE))\n      luaM_toobig(L);\n" +
    "    newblock = firsttry(g, NULL, tag, size);\n",
  ]],
  [["lobject.c", /(?<=#define MAXNUMBER2STR\s+)44/, "64"]],
  [[
    "lapi.c",
    "    diff = ((func + 1) + idx) - L->top;\n    for (; diff > 0; diff--)\n" +
    "      setnilvalue(s2v(L->top++));  /* clear new slots */\n",
    "    StkId wanted = func + 1 + idx;\n    while (L->top < wanted)\n      setnilvalue(s2v(L->top++));\n" +
    "    diff = wanted - L->top;\n",
  ]],
];

const NINJA: Edit[][] = [
  [[
    "graph.cc",
    /(?<=const char sep\) const \{\n {2}string result;\n).*\n.*\n.*\n.*\n/,
    "  for (size_t n = 0; n < size; ++n) {\n    if (n > 0)\n      result += sep;\n" +
    "    const string& path = span[n]->PathDecanonicalized();\n",
  ]],
  [[
    "eval_env.cc",
    "  if (i == bindings_.end())\n    return NULL;\n  return &i->second;\n",
    "  return i != bindings_.end() ? &i->second : nullptr;\n",
  ]],
  [[
    "manifest_parser.cc",
    /(bool ManifestParser::ParseEdge\([^]*?) {2}string pool_name = edge->GetBinding[^]*?\n {2}\}\n/,
    "static bool AssignPool(State* state, Lexer* lexer, Edge* edge, string* err) {\n" +
    '  const string name = edge->GetBinding("pool");\n  if (name.empty())\n    return true;\n' +
    "  Pool* pool = state->LookupPool(name);\n" +
    '  if (!pool)\n    return lexer->Error("no pool is named " + name, err);\n' +
    "  edge->pool_ = pool;\n  return true;\n}\n\n" +
    "$1  if (!AssignPool(state_, &lexer_, edge, err))\n    return false;\n",
  ]],
  [["util.cc", /\bIsKnownShellSafeCharacter\b/g, "IsShellSafe"]],
  [[
    "state.cc",
    "bool State::AddOut(Edge* edge, StringPiece path, uint64_t slash_bits) {\n",
    '$&  if (!edge)\n    Fatal("output without a build statement");\n',
  ]],
  [[
    "lexer.cc",
    "bool Lexer::ReadEvalString(",
    "// Reads up to the end of the line or, for a path, up to the first\n// unescaped space, colon or pipe.\n$&",
  ]],
  [[
    "eval_env.cc",
    "  parsed_.push_back(make_pair(text.AsString(), SPECIAL));\n",
    "  parsed_.emplace_back(text.AsString(), SPECIAL);\n",
  ]],
];

const JSON_CRATE: Edit[][] = [
  [[
    "codegen.rs",
    /( {8}for \(index, ch\) in string\.bytes\(\)\.enumerate\(\) \{\n)[^]*?\n {8}\}\n/,
    "        if let Some(index) = string.bytes().position(|ch| ESCAPED[ch as usize] > 0) {\n" +
    "            return self.write_string_complex(string, index);\n        }\n",
  ]],
  [["object.rs", /\binsert_index\b/g, "insert_full"], ["parser.rs", /\binsert_index\b/g, "insert_full"]],
  [[
    "short.rs",
    "    pub unsafe fn from_slice(slice: &str) -> Self {\n",
    '$&        assert!(slice.len() <= MAX_LEN, "too long for a Short");\n',
  ]],
  [["object.rs", /hash == node\.key\.hash && key == node\.key\.as_bytes\(\)/g, "node.key.matches(hash, key)"], [
    "object.rs",
    "impl Key {\n",
    "$&    #[inline]\n    fn matches(&self, hash: u64, bytes: &[u8]) -> bool {\n" +
    "        self.hash == hash && self.as_bytes() == bytes\n    }\n\n",
  ]],
  [["codegen.rs", "Vec::with_capacity(1024)", "Vec::with_capacity(4096)"]],
  [[
    "util/print_dec.rs",
    "pub unsafe fn write<",
    "/// Writes `n` times ten to the power of `exponent`. The digits are put\n/// into a buffer from its end, two at a time.\n$&",
  ]],
  [[
    "parser.rs",
    /value = match stack\.pop\(\) \{\n.*\n.*\n {16}\}/,
    "if let Some(StackBlock(finished, _)) = stack.pop() {\n                    value = finished;\n" +
    "                } else {\n                    break 'popping;\n                }",
  ]],
];

export const HARMLESS: Record<ProgramName, Edit[][]> = { lua: LUA, ninja: NINJA, json: JSON_CRATE };
