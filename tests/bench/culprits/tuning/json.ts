import type { Regression } from "../edits.ts";

export const REGRESSIONS: Regression[] = [
  {
    program: "json",
    name: "cloned-item",
    guilty: "write_json",
    among: [2, 4, 0],
    edit: ["codegen.rs", /(?<=for item in iter \{\n.*\n.*\n\s+self.write_json\()item/, "&item.clone()"],
  },
  {
    program: "json",
    name: "prefix-hash",
    guilty: "hash_key",
    among: [4, 6, 2],
    edit: ["object.rs", "for byte in key {", "for byte in key.iter().take(6) {"],
  },
  {
    program: "json",
    name: "small-buffer",
    guilty: "save",
    among: [6, 1, 4],
    edit: ["driver.rs", "BufWriter::new(file)", "BufWriter::with_capacity(64, file)"],
  },
  {
    program: "json",
    name: "no-short-strings",
    guilty: "from",
    among: [1, 3, 6],
    edit: ["value/implements.rs", "val.len() <= short::MAX_LEN", "val.len() <= 4"],
  },
  {
    program: "json",
    name: "linear-lookup",
    guilty: "get",
    among: [3, 5, 6],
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
    among: [5, 0, 1],
    edit: ["codegen.rs", "self.write(string.as_bytes())?", 'self.write(string.replace("\\u{2028}", " ").as_bytes())?'],
  },
  {
    program: "json",
    name: "left-in-assertion",
    guilty: "insert_index",
    among: [0, 2, 3],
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
    among: [2, 4, 5],
    edit: ["driver.rs", "fields[name.as_str()]", "fields[name.to_lowercase().replace('-', \"_\").as_str()]"],
  },
  {
    program: "json",
    name: "formatted-numbers",
    guilty: "write_number",
    among: [6, 0, 5],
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
    among: [1, 2, 0],
    edit: ["parser.rs", "Object::with_capacity(3)", "Object::with_capacity(512)"],
  },
  {
    program: "json",
    name: "pretty-output",
    guilty: "main",
    among: [3, 4, 2],
    edit: ["driver.rs", "list.dump().len()", "list.pretty(16).len()"],
  },
];
