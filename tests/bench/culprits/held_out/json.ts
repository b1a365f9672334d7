import type { Edit, Regression } from "../edits.ts";

export const HARMLESS: Edit[][] = [
  [["parser.rs", /\bread_complex_string\b/g, "read_escaped_string"], ["parser.rs", /\bStackBlock\b/g, "OpenValue"]],
  [["parser.rs", "DEPTH_LIMIT: usize = 512;", "DEPTH_LIMIT: usize = 1024;"]],
  [[
    "codegen.rs",
    "pub trait Generator {",
    "// Implementors supply a writer. Everything else has a default,\n// which they may override for speed.\n$&",
  ]],
  [["object.rs", /self\.store\.len\(\) == 0/g, "self.store.is_empty()"]],
  [[
    "codegen.rs",
    "        let mut iter = object.iter();\n",
    "        if object.is_empty() {\n            return self.write_char(b'}');\n        }\n$&",
  ]],
  [[
    "driver.rs",
    "        total += list.dump().len();\n        save(&list);\n",
    "        save(&list);\n        total += list.dump().len();\n",
  ]],
  [[
    "object.rs",
    "    fn fix_ptr(&mut self) {\n        if self.len <= KEY_BUF_LEN {",
    "    fn is_inline(&self) -> bool {\n        self.len <= KEY_BUF_LEN\n    }\n\n    #[inline]\n    fn fix_ptr(&mut self) {\n        if self.is_inline() {",
  ]],
];

export const REGRESSIONS: Regression[] = [
  {
    program: "json",
    name: "exact-growth",
    guilty: "add_node",
    among: [0, 1, 3],
    edit: [
      "object.rs",
      /(?<=\} else \{\n) {12}self.store.push\(Node::new/,
      "            self.store.reserve_exact(1);\n$&",
    ],
  },
  {
    program: "json",
    name: "small-inline-keys",
    guilty: "(KEY_BUF_LEN|Key::new|attach|fix_ptr|drop|clone)",
    among: [1, 2, 4],
    edit: ["object.rs", "KEY_BUF_LEN: usize = 32;", "KEY_BUF_LEN: usize = 8;"],
  },
  {
    program: "json",
    name: "standard-hasher",
    guilty: "hash_key",
    among: [2, 3, 5],
    also: [[
      "object.rs",
      "use std::iter::FromIterator;\n",
      "$&use std::collections::hash_map::DefaultHasher;\nuse std::hash::{ Hash, Hasher };\n",
    ]],
    edit: [
      "object.rs",
      / {4}let mut hash: u64 = 0xcbf29ce484222325;[^]*?\n {4}hash\n/,
      "    let mut hasher = DefaultHasher::new();\n    key.hash(&mut hasher);\n    hasher.finish()\n",
    ],
  },
  {
    program: "json",
    name: "validated-keys",
    guilty: "as_str",
    among: [3, 4, 6],
    edit: [
      "object.rs",
      "        unsafe {\n            str::from_utf8_unchecked(self.as_bytes())\n        }",
      '        str::from_utf8(self.as_bytes()).expect("keys are UTF-8")',
    ],
  },
  {
    program: "json",
    name: "pushed-bytes",
    guilty: "extend_from_slice",
    among: [4, 5, 0],
    edit: [
      "codegen.rs",
      / {4}let dst_len = dst.len\(\);[^]*?\n {4}\}\n/,
      "    for &byte in src {\n        dst.push(byte);\n    }\n",
    ],
  },
  {
    program: "json",
    name: "checked-then-indexed",
    guilty: "index",
    among: [5, 6, 1],
    edit: [
      "value/mod.rs",
      "JsonValue::Object(ref object) => &object[index],",
      "JsonValue::Object(ref object) if self.has_key(index) => &object[index],",
    ],
  },
  {
    program: "json",
    name: "outlined-read",
    guilty: "read_byte",
    among: [6, 0, 2],
    edit: ["parser.rs", "#[inline(always)]\n    fn read_byte(", "#[inline(never)]\n    fn read_byte("],
  },
  {
    program: "json",
    name: "validated-buffer",
    guilty: "read_escaped_string",
    among: [0, 2, 4],
    edit: [
      "parser.rs",
      "        Ok(unsafe {\n            str::from_utf8_unchecked(",
      "        str::from_utf8(&self.buffer).map_err(|_| Error::FailedUtf8Parsing)?;\n$&",
    ],
  },
  {
    program: "json",
    name: "round-trip-check",
    guilty: "dump",
    among: [1, 3, 5],
    edit: [
      "value/mod.rs",
      "        gen.consume()\n",
      '        let text = gen.consume();\n        assert!(crate::parse(&text).is_ok(), "wrote invalid JSON");\n        text\n',
    ],
  },
  {
    program: "json",
    name: "cloned-orders",
    guilty: "count_fields",
    among: [2, 4, 6],
    edit: ["driver.rs", "for order in list.members() {", "for order in list.clone().members() {"],
  },
  {
    program: "json",
    name: "flushed-objects",
    guilty: "write_object",
    among: [3, 5, 0],
    edit: [
      "codegen.rs",
      "        self.write_char(b'}')\n    }",
      "        self.write_char(b'}')?;\n        self.get_writer().flush()\n    }",
    ],
  },
];
