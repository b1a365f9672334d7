import type { Edit, Regression } from "../edits.ts";

export const HARMLESS: Edit[][] = [
  [["manifest_parser.cc", /\bhas_indent_token\b/g, "indented"], [
    "manifest_parser.cc",
    "bool ManifestParser::ParseEdge(",
    "// Parses what follows the keyword 'build':\n//   outputs: rule inputs | implicit || order-only\n$&",
  ]],
  [["util.cc", "kMaxPathComponents = 60;", "kMaxPathComponents = 64;"]],
  [[
    "state.cc",
    "  edge->inputs_.push_back(node);\n  node->AddOutEdge(edge);\n",
    "  node->AddOutEdge(edge);\n  edge->inputs_.push_back(node);\n",
  ]],
  [[
    "eval_env.cc",
    '  if (parent_)\n    return parent_->LookupVariable(var);\n  return "";\n',
    "  return parent_ ? parent_->LookupVariable(var) : string();\n",
  ]],
  [[
    "graph.cc",
    "std::string Edge::GetBinding(const std::string& key) const {\n",
    '$&  if (!rule_)\n    Fatal("edge has no rule");\n',
  ]],
  [[
    "lexer.cc",
    "bool Lexer::PeekToken(",
    "// Consumes the next token only if it is |token|.\n// Otherwise the lexer stays where it was.\n$&",
  ]],
  [[
    "eval_env.cc",
    / {2}for \(TokenList::const_iterator i = parsed_.begin\(\); i != parsed_.end\(\); \+\+i\) \{\n.*\n.*\n.*\n.*\n/,
    "  for (const auto& token : parsed_) {\n    if (token.second == SPECIAL)\n      result += env->LookupVariable(token.first);\n    else\n      result += token.first;\n",
  ]],
];

export const REGRESSIONS: Regression[] = [
  {
    program: "ninja",
    name: "copied-scope",
    guilty: "ParseEdge",
    among: [0, 1, 3],
    edit: ["manifest_parser.cc", "new BindingEnv(env_) : env_;", "new BindingEnv(*env_) : env_;"],
  },
  {
    program: "ninja",
    name: "split-path",
    guilty: "CanonicalizePath",
    among: [1, 2, 4],
    edit: [
      "util.cc",
      "  size_t len = path->size();\n  char* str = 0;",
      "  vector<string> parts(1);\n  for (char c : *path) {\n    if (c == '/')\n      parts.push_back(string());\n    else\n      parts.back() += c;\n  }\n  for (const string& part : parts) {\n    if (part.size() > 255)\n      Fatal(\"file name too long: %s\", part.c_str());\n  }\n$&",
    ],
  },
  {
    program: "ninja",
    name: "searched-set",
    guilty: "PrintCommands",
    among: [2, 3, 5],
    edit: [
      "ninja.cc",
      "  if (!seen->insert(edge).second)\n    return;\n\n  if (mode == PCM_All)",
      "  if (find(seen->begin(), seen->end(), edge) != seen->end())\n    return;\n  seen->insert(edge);\n\n  if (mode == PCM_All)",
    ],
  },
  {
    program: "ninja",
    name: "text-by-character",
    guilty: "ReadEvalString",
    among: [3, 4, 6],
    edit: [
      "lexer.cc",
      "      eval->AddText(StringPiece(start, p - start));",
      "      for (const char* c = start; c != p; ++c)\n        eval->AddText(*c == '\\t' ? StringPiece(\" \", 1) : StringPiece(c, 1));",
    ],
  },
  {
    program: "ninja",
    name: "safe-character-list",
    guilty: "IsKnownShellSafeCharacter",
    among: [4, 5, 0],
    edit: [
      "util.cc",
      /(?<=IsKnownShellSafeCharacter\(char ch\) \{\n)[^]*?\n {2}\}\n/,
      '  const string safe = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-./";\n  return safe.find(ch) != string::npos;\n',
    ],
  },
  {
    program: "ninja",
    name: "ordered-paths",
    guilty: "(Paths|LookupNode|SpellcheckNode|Reset|Dump)",
    among: [5, 6, 1],
    also: [[
      "state.h",
      "struct Rule;\n",
      "$&\nstruct PathOrder {\n  bool operator()(StringPiece a, StringPiece b) const {\n    int order = memcmp(a.str_, b.str_, std::min(a.len_, b.len_));\n    return order ? order < 0 : a.len_ < b.len_;\n  }\n};\n",
    ], ["ninja.cc", "state_.paths_.bucket_count()", "state_.paths_.size()"]],
    edit: ["state.h", "ExternalStringHashMap<Node*>::Type Paths;", "std::map<StringPiece, Node*, PathOrder> Paths;"],
  },
  {
    program: "ninja",
    name: "newest-edge-first",
    guilty: "AddOutEdge",
    among: [6, 0, 2],
    edit: ["graph.h", "{ out_edges_.push_back(edge); }", "{ out_edges_.insert(out_edges_.begin(), edge); }"],
  },
  {
    program: "ninja",
    name: "normalized-newlines",
    guilty: "Load",
    among: [0, 2, 4],
    edit: [
      "parser.cc",
      "  // The lexer needs a nul byte",
      "  string normalized;\n  for (char c : contents) {\n    if (c != '\\r')\n      normalized += c;\n  }\n  contents = normalized;\n\n$&",
    ],
  },
  {
    program: "ninja",
    name: "repeated-lookup",
    guilty: "GetNode",
    among: [1, 3, 5],
    edit: [
      "state.cc",
      "  Node* node = LookupNode(path);\n  if (node)\n    return node;\n  node = new Node(",
      "  if (paths_.count(path.AsString()) && paths_.at(path.AsString()))\n    return paths_.at(path.AsString());\n  Node* node = new Node(",
    ],
  },
  {
    program: "ninja",
    name: "copied-rule",
    guilty: "LookupVariable",
    among: [2, 4, 6],
    edit: [
      "graph.cc",
      "  const EvalString* eval = edge_->rule_->GetBinding(var);",
      "  const auto rule = edge_->rule();\n  const EvalString* eval = rule.GetBinding(var);",
    ],
  },
  {
    program: "ninja",
    name: "eager-trace-message",
    guilty: "PeekToken",
    among: [3, 5, 0],
    also: [["lexer.cc", '#include "eval_env.h"', '#include <sstream>\n\n#include "debug_flags.h"\n$&']],
    edit: [
      "lexer.cc",
      "  if (t == token)\n",
      '  ostringstream trace;\n  trace << "wanted " << TokenName(token) << ", saw " << TokenName(t) << " at " << ofs_ - input_.str_;\n  EXPLAIN("%s", trace.str().c_str());\n$&',
    ],
  },
];
