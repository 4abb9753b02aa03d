import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Listing } from '../folder/listing.js';
import { readText, whileUnchanged } from '../folder/text-file.js';
import { type SkillSummary, skillSummary, type YamlParser } from './skill-file.js';

export interface Skill extends SkillSummary {
  /** Its `SKILL.md`. */
  readonly path: string;
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The skills of one persona. A skill that is not well formed is left out with a warning. */
export class Catalog {
  #summaryOf: ((path: string) => SkillSummary | string) | undefined;

  /** The skills in `skills/`, in the order of their folders. */
  async list(persona: Listing): Promise<Skill[]> {
    const root = persona.find('skills');
    if (!root || !isFolder(root)) return [];
    if (!this.#summaryOf) {
      const parse: YamlParser = (await import('yaml')).parse;
      this.#summaryOf = whileUnchanged((path) => skillSummary(readText(path), parse));
    }
    const skills = new Map<string, Skill>();
    for (const name of new Listing(root).names) {
      const folder = join(root, name);
      // Every new session looks, so a folder is listed only when the usual spelling is not there.
      const usual = join(folder, 'SKILL.md');
      const found = existsSync(usual);
      if (name.startsWith('.') || !(found || isFolder(folder))) continue;
      const path = found ? usual : new Listing(folder, persona).find('SKILL.md');
      const summary = path ? this.#summaryOf(path) : 'it has no SKILL.md';
      if (!path || typeof summary === 'string') persona.ignore(path ?? folder, String(summary));
      else if (skills.has(summary.name))
        persona.ignore(path, `another skill is named "${summary.name}". Name this one "${basename(folder)}"`);
      else skills.set(summary.name, { ...summary, path });
    }
    return [...skills.values()];
  }
}

/** The part of the prompt that lists the skills. */
export const describeSkills = (skills: readonly Skill[]): string =>
  skills.length === 0
    ? ''
    : `## Skills\n\nWhen a task fits one of these, load it with the skill tool first, and follow it.\n\n${skills
        .map(({ name, description }) => `- ${name}: ${description}`)
        .join('\n')}`;
