import type { Regression } from "./edits.ts";

/** The regressions that were written after the first tuning. The method was then corrected on those that it missed. */
export const HELD_OUT: Regression[] = [
  {
    program: "lua",
    name: "masked-hash",
    guilty: "hashint",
    edit: ["ltable.c", "hashmod(t, cast_int(ui))", "hashpow2(t, cast_int(ui))"],
  },
  {
    program: "lua",
    name: "naive-search",
    guilty: "lmemfind",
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
    edit: ["lstring.c", "tb->nuse >= tb->size)", "tb->nuse >= tb->size * 64)"],
  },
  {
    program: "lua",
    name: "defensive-copy",
    guilty: "str_byte",
    edit: [
      "lstrlib.c",
      "  if (posi > pose) return 0;",
      '  s = luaL_gsub(L, luaL_gsub(L, s, "\\r", ""), "\\t", " ");\n$&',
    ],
  },
  {
    program: "ninja",
    name: "string-stream",
    guilty: "GetShellEscapedString",
    also: [["util.cc", "#include <vector>", "#include <sstream>\n$&"]],
    edit: [
      "util.cc",
      "    result->append(input);",
      "    ostringstream joined;\n    joined << *result << input;\n    *result = joined.str();",
    ],
  },
  {
    program: "ninja",
    name: "tiny-reads",
    guilty: "ReadFile",
    edit: ["util.cc", "char buf[64 << 10];\n  size_t len;", "char buf[2];\n  size_t len;"],
  },
  {
    program: "ninja",
    name: "second-canonicalization",
    guilty: "LookupNode",
    edit: [
      "state.cc",
      "  Paths::const_iterator i = paths_.find(path);",
      '  string clean = string("./") + path.AsString() + "/../" + path.AsString().substr(path.AsString().rfind(\'/\') + 1);\n  uint64_t slash_bits;\n  CanonicalizePath(&clean, &slash_bits);\n  Paths::const_iterator i = paths_.find(clean);',
    ],
  },
  {
    program: "ninja",
    name: "truncated-hash",
    guilty: "operator\\(\\)",
    edit: ["hash_map.h", "MurmurHash2(key.str_, key.len_)", "MurmurHash2(key.str_, std::min<size_t>(key.len_, 21))"],
  },
  {
    program: "json",
    name: "linear-lookup",
    guilty: "get",
    edit: [
      "object.rs",
      "        let mut node = unsafe { self.store.get_unchecked(0) };\n",
      "        if self.store.len() < 64 {\n            return self.store.iter().find(|node| node.key.as_bytes() == key).map(|node| &node.value);\n        }\n$&",
    ],
  },
  {
    program: "json",
    name: "sanitized-strings",
    guilty: "write_string",
    edit: ["codegen.rs", "self.write(string.as_bytes())?", 'self.write(string.replace("\\u{2028}", " ").as_bytes())?'],
  },
  {
    program: "json",
    name: "left-in-assertion",
    guilty: "insert_index",
    edit: [
      "object.rs",
      "        let mut parent = 0;\n",
      "$&        assert!(self.iter().filter(|(name, _)| name.as_bytes() == key).count() <= 1);\n",
    ],
  },
  {
    program: "json",
    name: "lowercase-in-loop",
    guilty: "count_fields",
    edit: ["driver.rs", "fields[name.as_str()]", "fields[name.to_lowercase().replace('-', \"_\").as_str()]"],
  },
];
