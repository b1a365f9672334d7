import type { Edit, Regression } from "../edits.ts";

export const HARMLESS: Edit[][] = [
  [["ltable.c", /\bnumusehash\b/g, "counthashkeys"], ["ltable.c", /\btotaluse\b/g, "nkeys"]],
  [[
    "lvm.c",
    "void luaV_finishget (",
    "/*\n** 'slot' is NULL when 't' is not a table; otherwise it points to\n** an empty entry.\n*/\n$&",
  ]],
  [[
    "ltm.c",
    "  const TValue *tm = luaH_getshortstr(events, ename);\n",
    "  if (l_unlikely(events == NULL))\n    return NULL;\n$&",
  ]],
  [[
    "lstring.c",
    "  ts->u.hnext = *list;\n  *list = ts;\n  tb->nuse++;\n",
    "  tb->nuse++;\n  ts->u.hnext = *list;\n  *list = ts;\n",
  ]],
  [[
    "ltablib.c",
    "static IdxT partition (",
    'static int badorder (lua_State *L) {\n  return luaL_error(L, "invalid order function for sorting");\n}\n\n\n$&',
  ], ["ltablib.c", /(?<=\n {8})luaL_error\(L, "invalid order function for sorting"\)/g, "badorder(L)"]],
  [["lvm.c", /(?<=#define MAXTAGLOOP\s+)2000/, "4000"]],
  [[
    "lmem.c",
    "  (*g->frealloc)(g->ud, block, osize, 0);\n  g->GCdebt -= osize;\n",
    "  g->GCdebt -= osize;\n  (*g->frealloc)(g->ud, block, osize, 0);\n",
  ]],
];

export const REGRESSIONS: Regression[] = [
  {
    program: "lua",
    name: "rescanned-free-slots",
    guilty: "getfreepos",
    among: [0, 1, 3],
    edit: [
      "ltable.c",
      "    while (t->lastfree > t->node) {",
      "    t->lastfree = gnode(t, sizenode(t));  /* do not miss freed slots */\n$&",
    ],
  },
  {
    program: "lua",
    name: "first-border",
    guilty: "luaH_getn",
    among: [1, 2, 4],
    edit: [
      "ltable.c",
      "  unsigned int limit = t->alimit;\n  if (limit > 0 && isempty(",
      "  unsigned int limit = t->alimit;\n  for (unsigned int i = 0; i < limit; i++)  /* prefer the first border */\n    if (isempty(&t->array[i])) return i;\n  if (limit > 0 && isempty(",
    ],
  },
  {
    program: "lua",
    name: "split-character-check",
    guilty: "str_sub",
    among: [2, 3, 5],
    edit: [
      "lstrlib.c",
      "  if (start <= end)\n    lua_pushlstring(L, s + start - 1",
      "  size_t nchars = 0;\n  for (size_t i = 0; i < l; i++)\n    nchars += (uchar(s[i]) & 0xC0) != 0x80;\n  if (nchars != l && start <= l && (uchar(s[start - 1]) & 0xC0) == 0x80)\n    lua_warning(L, \"'sub' splits a UTF-8 character\", 0);\n$&",
    ],
  },
  {
    program: "lua",
    name: "checked-metamethods",
    guilty: "luaB_setmetatable",
    among: [3, 4, 6],
    edit: [
      "lbaselib.c",
      "  lua_settop(L, 2);\n  lua_setmetatable(L, 1);",
      '  if (t == LUA_TTABLE) {\n    static const char *const events[] = {"__gc", "__close", "__call", "__len", NULL};\n    for (int i = 0; events[i] != NULL; i++) {\n      luaL_argcheck(L, lua_getfield(L, 2, events[i]) != LUA_TSTRING, 2, "bad metamethod");\n      lua_pop(L, 1);\n    }\n  }\n$&',
    ],
  },
  {
    program: "lua",
    name: "trace-switch",
    guilty: "luaD_precall",
    among: [4, 5, 0],
    edit: [
      "ldo.c",
      "      checkstackGCp(L, fsize, func);\n      L->ci = ci = prepCallInfo(",
      '      if (getenv("LUA_TRACECALLS") != NULL)\n        luaE_warning(L, "call", 0);\n$&',
    ],
  },
  {
    program: "lua",
    name: "minimum-hash-size",
    guilty: "setnodevector",
    among: [5, 6, 1],
    edit: ["ltable.c", "luaO_ceillog2(size);", "luaO_ceillog2(size < 64 ? 64 : size);"],
  },
  {
    program: "lua",
    name: "converted-fields",
    guilty: "addfield",
    among: [6, 0, 2],
    edit: [
      "ltablib.c",
      "  luaL_addvalue(b);\n",
      "  lua_getglobal(L, \"tostring\");  /* convert as 'print' would */\n  lua_insert(L, -2);\n  lua_call(L, 1, 1);\n$&",
    ],
  },
  {
    program: "lua",
    name: "incremental-collector",
    guilty: "pmain",
    among: [0, 2, 4],
    edit: [
      "lua.c",
      "lua_gc(L, LUA_GCGEN, 0, 0);  /* GC in generational mode */",
      "lua_gc(L, LUA_GCINC, 120, 0, 0);  /* keep the heap small */",
    ],
  },
  {
    program: "lua",
    name: "recomputed-hash",
    guilty: "(hashstr|mainpositionTV|luaH_getshortstr)",
    among: [1, 3, 5],
    edit: ["ltable.c", "hashpow2(t, (str)->hash)", "hashpow2(t, luaS_hash(getstr(str), (str)->shrlen, 0))"],
  },
  {
    program: "lua",
    name: "whole-heap-scan",
    guilty: "youngcollection",
    among: [2, 4, 6],
    edit: [
      "lgc.c",
      "  if (g->firstold1) {  /* are there regular OLD1 objects? */\n    markold(g, g->firstold1, g->reallyold);  /* mark them */\n    g->firstold1 = NULL;  /* no more OLD1 objects (for now) */\n  }\n",
      "  markold(g, g->allgc, NULL);  /* OLD1 objects may be anywhere */\n  g->firstold1 = NULL;\n",
    ],
  },
  {
    program: "lua",
    name: "repeated-concatenation",
    guilty: "tconcat",
    among: [3, 5, 0],
    edit: [
      "ltablib.c",
      / {2}luaL_buffinit\(L, &b\);\n[^]*?luaL_pushresult\(&b\);\n/,
      "  lua_pushliteral(L, \"\");\n  for (; i <= last; i++) {  /* use '..', to honor '__concat' */\n    lua_geti(L, 1, i);\n    lua_pushlstring(L, sep, i < last ? lsep : 0);\n    lua_concat(L, 3);\n  }\n",
    ],
  },
];
