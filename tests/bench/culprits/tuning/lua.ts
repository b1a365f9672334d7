import type { Regression } from "../edits.ts";

export const REGRESSIONS: Regression[] = [
  {
    program: "lua",
    name: "short-hash",
    guilty: "luaS_hash",
    among: [0, 2, 5],
    edit: ["lstring.c", "for (; l > 0; l--)", "for (l = l > 8 ? 8 : l; l > 0; l--)"],
  },
  {
    program: "lua",
    name: "flush",
    guilty: "g_write",
    among: [2, 4, 7],
    edit: ["liolib.c", "l, f) == l);\n", "$&      fflush(f);\n"],
  },
  {
    program: "lua",
    name: "eager-collector",
    guilty: "setminordebt",
    among: [4, 6, 1],
    edit: ["lgc.c", "/ 100)) * g->genminormul", "/ 16000)) * g->genminormul"],
  },
  {
    program: "lua",
    name: "strlen-in-loop",
    guilty: "str_upper",
    among: [6, 0, 3],
    edit: ["lstrlib.c", /i<l(?=; i\+\+\)\n\s+p\[i\] = toupper)/, "i<strlen(s)"],
  },
  {
    program: "lua",
    name: "masked-hash",
    guilty: "hashint",
    among: [1, 3, 4],
    edit: ["ltable.c", "hashmod(t, cast_int(ui))", "hashpow2(t, cast_int(ui))"],
  },
  {
    program: "lua",
    name: "naive-search",
    guilty: "lmemfind",
    among: [3, 5, 6],
    edit: [
      "lstrlib.c",
      "    const char *init;  /* to search",
      "    for (; l1 >= l2; s1++, l1--)\n      if (memcmp(s1, s2, l2) == 0) return s1;\n    return NULL;\n$&",
    ],
  },
  {
    program: "lua",
    name: "late-growth",
    guilty: "internshrstr",
    among: [5, 7, 0],
    edit: ["lstring.c", "tb->nuse >= tb->size)", "tb->nuse >= tb->size * 64)"],
  },
  {
    program: "lua",
    name: "defensive-copy",
    guilty: "str_byte",
    among: [7, 1, 2],
    edit: [
      "lstrlib.c",
      "  if (posi > pose) return 0;",
      '  s = luaL_gsub(L, luaL_gsub(L, s, "\\r", ""), "\\t", " ");\n$&',
    ],
  },
  {
    program: "lua",
    name: "validation-loop",
    guilty: "tinsert",
    among: [0, 1, 6],
    edit: [
      "ltablib.c",
      "  switch (lua_gettop(L)) {",
      '  for (pos = 1; pos < e && pos < 400; pos++) {\n    if (lua_geti(L, 1, pos) == LUA_TNIL) return luaL_error(L, "hole");\n    lua_pop(L, 1);\n  }\n$&',
    ],
  },
  {
    program: "lua",
    name: "padded-allocations",
    guilty: "l_alloc",
    among: [2, 3, 0],
    edit: ["lauxlib.c", "realloc(ptr, nsize)", "realloc(ptr, nsize + 1024)"],
  },
  {
    program: "lua",
    name: "float-formatting",
    guilty: "tostringbuff",
    among: [4, 5, 2],
    edit: [
      "lobject.c",
      "lua_integer2str(buff, MAXNUMBER2STR, ivalue(obj))",
      'snprintf(buff, MAXNUMBER2STR, "%.0Lf", (long double)ivalue(obj))',
    ],
  },
];
