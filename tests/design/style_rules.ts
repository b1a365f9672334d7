/** The lint rules of this project, which deno.json loads. `deno lint --fix` applies their fixes. */
const plugin: Deno.lint.Plugin = {
  name: "hotlens",
  rules: {
    "one-declaration": {
      create: (context) => ({
        VariableDeclaration(node) {
          const { parent, declarations, kind } = node;
          // The head of a loop has room for one statement only.
          if (declarations.length === 1 || (parent.type === "ForStatement" && parent.init === node)) return;
          const keyword = parent.type === "ExportNamedDeclaration" ? `export ${kind}` : kind;
          context.report({
            node,
            message: "Declare one variable to a statement.",
            fix: (fixer) =>
              declarations.slice(1).map(({ range: [start] }, i) => {
                const previousEnd = declarations[i].range[1];
                const comments = context.sourceCode.text.slice(previousEnd, start).replace(",", "").trim();
                return fixer.replaceTextRange([previousEnd, start], `;\n${comments && `${comments}\n`}${keyword} `);
              }),
          });
        },
      }),
    },
  },
};

// Deno takes a plugin only as a default export.
export default plugin;
