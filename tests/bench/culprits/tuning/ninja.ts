import type { Regression } from "../edits.ts";

export const REGRESSIONS: Regression[] = [
  {
    program: "ninja",
    name: "copied-tokens",
    guilty: "Evaluate",
    among: [1, 3, 6],
    edit: ["eval_env.cc", /(?<=Evaluate\(Env\* env\) const \{\n.*\n)/, "  const TokenList parsed_ = this->parsed_;\n"],
  },
  {
    program: "ninja",
    name: "duplicate-search",
    guilty: "AddIn",
    among: [3, 5, 1],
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
    among: [5, 0, 3],
    edit: ["state.cc", "  edges_.push_back(edge);", "  edges_.reserve(edges_.size() + 1);\n$&"],
  },
  {
    program: "ninja",
    name: "lookup-in-loop",
    guilty: "ParseEdge",
    among: [0, 2, 5],
    edit: [
      "manifest_parser.cc",
      "    state_->AddIn(edge, path",
      '    if (!edge->GetBindingBool("description") || !path.empty())\n  $&',
    ],
  },
  {
    program: "ninja",
    name: "string-stream",
    guilty: "GetShellEscapedString",
    among: [2, 4, 5],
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
    among: [4, 6, 0],
    edit: ["util.cc", "char buf[64 << 10];\n  size_t len;", "char buf[2];\n  size_t len;"],
  },
  {
    program: "ninja",
    name: "second-canonicalization",
    guilty: "LookupNode",
    among: [6, 1, 2],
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
    among: [1, 3, 4],
    edit: ["hash_map.h", "MurmurHash2(key.str_, key.len_)", "MurmurHash2(key.str_, std::min<size_t>(key.len_, 21))"],
  },
  {
    program: "ninja",
    name: "file-check",
    guilty: "AddIn",
    among: [5, 6, 4],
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
    among: [0, 1, 6],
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
    among: [2, 3, 1],
    edit: ["state.cc", "  bindings_.AddRule(&kPhonyRule);", "  paths_.max_load_factor(100);\n$&"],
  },
];
