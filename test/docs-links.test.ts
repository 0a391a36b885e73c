import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { ROOT_DIR } from "./support/files.js";

const PAGES = [
  ...readdirSync(ROOT_DIR).filter((name) => /^(?:README.*|CHANGELOG)\.md$/.test(name)),
  ...readdirSync(join(ROOT_DIR, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name)),
];

/** A page's link targets, and the anchors that GitHub gives its headings. Code blocks have neither. */
function parse(markdown) {
  const links = [];
  const anchors = new Set();
  void marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === "link" || token.type === "image") links.push(token.href);
    if (token.type !== "heading") return;
    const slug = token.text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  });
  return { links, anchors };
}

const parsed = new Map();

function pageAt(path) {
  if (!parsed.has(path)) parsed.set(path, parse(readFileSync(join(ROOT_DIR, path), "utf8")));
  return parsed.get(path);
}

function resolves(page, link) {
  const [file, anchor] = link.split("#").map(decodeURIComponent);
  const target = file === "" ? page : join(dirname(page), file);
  return existsSync(join(ROOT_DIR, target)) && (anchor === undefined || pageAt(target).anchors.has(anchor));
}

test("every relative link and anchor in the manual resolves", () => {
  const links = PAGES.flatMap((page) =>
    pageAt(page)
      .links.filter((link) => !URL.canParse(link))
      .map((link) => ({ page, link })),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ page, link }) => !resolves(page, link))).toEqual([]);
});

test("a link to a missing file or heading does not resolve", () => {
  const links = ["docs/chat.md", "docs/missing.md", "docs/chat.md#missing", "#missing"];
  expect(links.filter((link) => resolves("README.md", link))).toEqual(["docs/chat.md"]);
});
