import type { Regression } from "./edits.ts";

/** The regressions that were written after the last change to the method. Do not tune on them: write others. */
export const FRESH: Regression[] = [
  {
    program: "lua",
    name: "validation-loop",
    guilty: "tinsert",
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
    edit: ["lauxlib.c", "realloc(ptr, nsize)", "realloc(ptr, nsize + 1024)"],
  },
  {
    program: "lua",
    name: "float-formatting",
    guilty: "tostringbuff",
    edit: [
      "lobject.c",
      "lua_integer2str(buff, MAXNUMBER2STR, ivalue(obj))",
      'snprintf(buff, MAXNUMBER2STR, "%.0Lf", (long double)ivalue(obj))',
    ],
  },
  {
    program: "json",
    name: "formatted-numbers",
    guilty: "write_number",
    edit: [
      "codegen.rs",
      "        let (positive, mantissa, exponent) = num.as_parts();",
      '        if num.is_sign_positive() {\n            return self.write(format!("{}", f64::from(*num)).as_bytes());\n        }\n$&',
    ],
  },
  {
    program: "json",
    name: "oversized-objects",
    guilty: "parse",
    edit: ["parser.rs", "Object::with_capacity(3)", "Object::with_capacity(512)"],
  },
  {
    program: "json",
    name: "pretty-output",
    guilty: "main",
    edit: ["driver.rs", "list.dump().len()", "list.pretty(16).len()"],
  },
  {
    program: "ninja",
    name: "file-check",
    guilty: "AddIn",
    also: [["state.cc", "#include <stdio.h>", "$&\n#include <unistd.h>"]],
    edit: [
      "state.cc",
      "  edge->inputs_.push_back(node);",
      "  node->set_dirty(access(node->path().c_str(), F_OK) != 0);\n$&",
    ],
  },
  {
    program: "ninja",
    name: "repeated-evaluation",
    guilty: "EvaluateCommand",
    edit: [
      "graph.cc",
      '  string command = GetBinding("command");',
      '  if (GetBinding("command").empty() || GetBinding("command")[0] == \'#\')\n    return string();\n$&',
    ],
  },
  {
    program: "ninja",
    name: "load-factor",
    guilty: "State",
    edit: ["state.cc", "  bindings_.AddRule(&kPhonyRule);", "  paths_.max_load_factor(100);\n$&"],
  },
];
