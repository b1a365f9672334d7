import type { Regression } from "./edits.ts";

/** The regressions that the method was tuned on. */
export const TUNING: Regression[] = [
  {
    program: "lua",
    name: "short-hash",
    guilty: "luaS_hash",
    edit: ["lstring.c", "for (; l > 0; l--)", "for (l = l > 8 ? 8 : l; l > 0; l--)"],
  },
  { program: "lua", name: "flush", guilty: "g_write", edit: ["liolib.c", "l, f) == l);\n", "$&      fflush(f);\n"] },
  {
    program: "lua",
    name: "eager-collector",
    guilty: "setminordebt",
    edit: ["lgc.c", "/ 100)) * g->genminormul", "/ 16000)) * g->genminormul"],
  },
  {
    program: "lua",
    name: "strlen-in-loop",
    guilty: "str_upper",
    edit: ["lstrlib.c", /i<l(?=; i\+\+\)\n\s+p\[i\] = toupper)/, "i<strlen(s)"],
  },
  {
    program: "ninja",
    name: "copied-tokens",
    guilty: "Evaluate",
    edit: ["eval_env.cc", /(?<=Evaluate\(Env\* env\) const \{\n.*\n)/, "  const TokenList parsed_ = this->parsed_;\n"],
  },
  {
    program: "ninja",
    name: "duplicate-search",
    guilty: "AddIn",
    edit: [
      "state.cc",
      "  node->AddOutEdge(edge);",
      "  if (find(node->out_edges().begin(), node->out_edges().end(), edge) == node->out_edges().end())\n  $&",
    ],
  },
  {
    program: "ninja",
    name: "exact-reserve",
    guilty: "AddEdge",
    edit: ["state.cc", "  edges_.push_back(edge);", "  edges_.reserve(edges_.size() + 1);\n$&"],
  },
  {
    program: "ninja",
    name: "lookup-in-loop",
    guilty: "ParseEdge",
    edit: [
      "manifest_parser.cc",
      "    state_->AddIn(edge, path",
      '    if (!edge->GetBindingBool("description") || !path.empty())\n  $&',
    ],
  },
  {
    program: "json",
    name: "cloned-item",
    guilty: "write_json",
    edit: ["codegen.rs", /(?<=for item in iter \{\n.*\n.*\n\s+self.write_json\()item/, "&item.clone()"],
  },
  {
    program: "json",
    name: "prefix-hash",
    guilty: "hash_key",
    edit: ["object.rs", "for byte in key {", "for byte in key.iter().take(6) {"],
  },
  {
    program: "json",
    name: "small-buffer",
    guilty: "save",
    edit: ["driver.rs", "BufWriter::new(file)", "BufWriter::with_capacity(64, file)"],
  },
  {
    program: "json",
    name: "no-short-strings",
    guilty: "from",
    edit: ["value/implements.rs", "val.len() <= short::MAX_LEN", "val.len() <= 4"],
  },
];
