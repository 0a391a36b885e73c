import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { PACKAGE_DIR } from "../support/package.js";
import { foldName } from "../support/text.js";
import type { Skill } from "./crew.js";
import { listFolder } from "./files.js";
import { Findings, nearest, suggestion } from "./findings.js";
import { check, flag, section, text, word } from "./values.js";
import { readFrontMatter } from "./yaml.js";

const SHAPE = { name: word, description: text, alwaysActive: flag, groupsOnly: flag, flowOnly: flag };
const KEYS = Object.keys(SHAPE);
const frontMatter = section(SHAPE);

export interface Shelf {
  /** By name. */
  skills: Skill[];
  /** Why a skill was skipped, by its folder's name. */
  broken: Map<string, string>;
}

/** The package's skills, and over them the crew's own. Skills come from elsewhere, so none stops the crew. */
export function readSkills(dir: string, findings: Findings): Shelf {
  const byName = new Map<string, Skill>();
  const broken = new Map<string, string>();
  for (const root of new Set([resolve(PACKAGE_DIR, "skills"), resolve(dir, "skills")])) {
    const here = new Map<string, Skill>();
    for (const folder of listFolder(root, findings)) {
      const own = new Findings();
      const skill = readSkill(join(root, folder), own);
      const twin = skill && here.get(foldName(skill.name));
      if (twin) own.mistake(join(root, folder), "name", `is also that of ${twin.dir}. Rename one.`);
      findings.warnings.push(...own.warnings);
      if (skill && own.mistakes.length === 0) {
        here.set(foldName(skill.name), skill);
      } else {
        const cause = own.mistakes.join(" ");
        broken.set(foldName(folder), cause);
        findings.warnings.push(`${cause} The skill is skipped.`);
      }
    }
    for (const [name, skill] of here) byName.set(name, skill);
  }
  return { skills: [...byName.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1)), broken };
}

function readSkill(dir: string, findings: Findings): Skill | undefined {
  const file = join(dir, "SKILL.md");
  if (!existsSync(file)) {
    findings.mistake(
      dir,
      undefined,
      "is not a folder with a SKILL.md. Put a skill in skills/<name>/SKILL.md.",
    );
    return undefined;
  }
  const read = readFrontMatter(file, findings);
  if (!read) return undefined;

  // Other tools add keys of their own, so only a near miss of one of ours is worth a word.
  for (const key of Object.keys(read.fields)) {
    const near = nearest(key, KEYS, 1);
    if (near && near !== key) findings.warn(file, key, `is ignored. Did you mean ${near}?`);
  }
  const ours = Object.entries(read.fields).filter(([key]) => KEYS.includes(key));
  const fields = check(frontMatter, Object.fromEntries(ours), file, findings);
  const {
    name = basename(dir),
    description,
    alwaysActive = false,
    groupsOnly = false,
    flowOnly = false,
  } = fields;
  if (description === undefined) {
    findings.missing(file, "description", "is missing. Say in a line when the skill is of use.");
    return undefined;
  }
  return { name, description, body: read.body, dir, alwaysActive, groupsOnly, flowOnly };
}

/** The skills that a bot's `skills` names, or all when it has no such key. Never one that is `flowOnly`. */
export function skillsOf(
  listed: string[] | undefined,
  shelf: Shelf,
  file: string,
  findings: Findings,
): string[] {
  const all = shelf.skills.filter((skill) => !skill.flowOnly).map((skill) => skill.name);
  const found = (listed ?? all).flatMap((wanted) => {
    const skill = shelf.skills.find(({ name }) => foldName(name) === foldName(wanted));
    if (skill?.flowOnly) {
      findings.warn(file, "skills", `"${wanted}" has no effect here: only flows load it. Remove it.`);
      return [];
    }
    if (skill) return [skill.name];
    const cause = shelf.broken.get(foldName(wanted));
    const mistake = cause
      ? `"${wanted}" cannot be loaded: ${cause}`
      : `unknown skill "${wanted}". ${suggestion(wanted, all)}`;
    findings.mistake(file, "skills", mistake);
    return [];
  });
  return [...new Set(found)];
}
