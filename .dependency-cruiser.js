// The import rules of src/README.md.
const BASE = ["support", "protocol", "core", "config"];
const RUNTIME = [...BASE, "store", "feishu", "model", "forge", "workspace", "runtime"];

/** What each folder of src/ may import, beside itself. cli/ may import all of them. */
const LAYERS = {
  support: [],
  protocol: ["support"],
  core: ["support", "protocol"],
  config: BASE,
  store: BASE,
  feishu: BASE,
  model: BASE,
  forge: BASE,
  workspace: [...BASE, "store"],
  runtime: RUNTIME,
  features: RUNTIME,
  console: RUNTIME,
  playground: [...RUNTIME, "console"],
  eval: [...RUNTIME, "playground"],
};

const rule = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

export default {
  forbidden: [
    rule(
      "no-circular",
      "Type imports count too. Move what both files need to a file of its own.",
      { path: "^src/" },
      { circular: true },
    ),
    ...Object.entries(LAYERS).map(([layer, allowed]) =>
      rule(
        `layer-${layer}`,
        "See the table of folders in src/README.md.",
        { path: `^src/${layer}/` },
        { path: "^src/", pathNot: `^src/(${[layer, ...allowed].join("|")})/` },
      ),
    ),
    rule(
      "no-feature-to-feature",
      "Move what both need into src/runtime.",
      { path: "^src/features/([^/]+)/" },
      { path: "^src/features/", pathNot: "^src/features/$1/" },
    ),
    rule(
      "cli-uses-feature-list",
      "Give Feature a slot for it, so that the feature can still be deleted.",
      { path: "^src/cli/" },
      { path: "^src/features/", pathNot: "^src/features/index\\.ts$" },
    ),
    rule(
      "pure",
      "These folders do no I/O.",
      { path: "^src/(protocol|core|features/flows/stages)/" },
      { dependencyTypes: ["core"] },
    ),
    rule(
      "feishu-sdk",
      "Only src/feishu uses the SDK.",
      { path: "^src/", pathNot: "^src/feishu/" },
      { path: "@larksuiteoapi" },
    ),
  ],
  options: {
    parser: "swc",
    tsPreCompilationDeps: true,
    doNotFollow: "node_modules",
    exclude: "\\.tsx$",
    moduleSystems: ["es6"],
    skipAnalysisNotInRules: true,
  },
};
