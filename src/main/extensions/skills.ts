import { posix } from 'node:path';
import { z } from 'zod';
import type { Checkout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';
import { findReadable } from '../checkout/files/readable.ts';
import { isWithin } from '../host/paths.ts';
import { defineTool, type PreparedAction, type Tool } from '../tools/tool.ts';
import type { AgentsFolder } from './agents-folder.ts';
import { argumentNames, expandedBody, fillTemplate } from './commands.ts';
import type { ExtensionCommand } from './extensions.ts';
import { firstLineOf, flag, readMarkdown, textField } from './markdown.ts';

export interface Skill {
  name: string;
  description: string;
  /** For a session that works in `root`. */
  body(root: string): string;
  file: string;
  /** Only the user may start it, as a slash command. */
  userOnly: boolean;
  /** It is no slash command. */
  modelOnly: boolean;
  hint?: string;
  argumentNames?: string[];
  agentsFolder: AgentsFolder;
  /** Relative to `agentsFolder`. */
  folder: string;
}

const descriptionCharacters = 1024;

export async function readSkills(agentsFolder: AgentsFolder, problems: string[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const entry of await agentsFolder.list('skills')) {
    const folder = `skills/${entry}`;
    const document = await readMarkdown(agentsFolder, `${folder}/SKILL.md`, problems);
    if (!document) continue;
    const { file } = document;
    const { claude } = agentsFolder;
    // Claude Code names a skill after its folder, and needs no front matter.
    const name = ((!claude && textField(document, 'name')) || entry).replaceAll(' ', '-').toLowerCase().slice(0, 64);
    const described = textField(document, 'description') || (claude ? firstLineOf(document) : '');
    if (!described) {
      problems.push(`${file}: a skill needs a description in its front matter`);
      continue;
    }
    const place = (root: string) => (agentsFolder.personal ? agentsFolder.path : `${root}/${agentsFolder.path}`);
    skills.push({
      ...{ name, file, agentsFolder, folder },
      description: `${described} ${textField(document, 'when_to_use')}`.trim().slice(0, descriptionCharacters),
      body: (root) =>
        expandedBody(document, agentsFolder, root).replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => `${place(root)}/${folder}`),
      userOnly: flag(document, 'disable-model-invocation') === true,
      modelOnly: flag(document, 'user-invocable') === false,
      hint: textField(document, 'argument-hint') || undefined,
      argumentNames: argumentNames(document, agentsFolder),
    });
  }
  return skills;
}

export function skillsPrompt(skills: Skill[]): string {
  if (skills.length === 0) return '';
  const lines = skills.map(({ name, description }) => `- ${name}: ${description}`);
  return ['When a task matches one of these skills, first load it with the skill tool.', ...lines].join('\n');
}

function instructions({ name, body, agentsFolder, folder }: Skill, root: string): string {
  return `${body(root)}\n\n[This skill is in ${agentsFolder.label}/${folder}. Read a file that it names with skill {"name": "${name}", "file": "PATH"}.]`;
}

export function skillCommand(skill: Skill): ExtensionCommand {
  return {
    name: skill.name,
    description: skill.description,
    hint: skill.hint,
    run: async (argument, root) => ({
      prompt: fillTemplate(instructions(skill, await root()), argument, skill.argumentNames),
    }),
  };
}

/** A project's file is judged by where its links lead. */
async function readSkillFile(
  { agentsFolder, folder }: Skill,
  file: string,
  checkout: Checkout,
): Promise<PreparedAction> {
  const path = posix.join(folder, file.replaceAll('\\', '/'));
  if (!path.startsWith(`${folder}/`)) throw new Error(`${file} is outside the skill's folder.`);
  const shown = `${agentsFolder.label}/${path}`;
  const found = agentsFolder.personal ? undefined : await findReadable(checkout, shown);
  const own = posix.resolve(checkout.root, agentsFolder.path, folder);
  // The folder of a skill from above the project is as free to read as the project.
  const outside = found?.outside && !isWithin(found.outside.path, own) ? found.outside : undefined;
  async function names() {
    if (!found) return agentsFolder.list(folder);
    const { absolute } = (await findReadable(checkout, own)).file;
    return (await checkout.host.scan(absolute, { depth: 1, limit: 100 })).map((entry) => entry.path).sort();
  }
  return {
    proposal: {
      kind: 'read',
      activity: 'read',
      summary: `Read ${shown}`,
      paths: [found?.nameOf(found.file.path) ?? shown],
      outside,
    },
    async apply() {
      const text = await (found?.file.stat?.kind === 'file'
        ? filesOf(found.checkout).readText(found.file.path)
        : agentsFolder.read(path));
      if (text !== undefined) return { text };
      throw new Error(`The skill has no file ${file}. Its folder holds: ${(await names()).join(', ')}.`);
    },
  };
}

export function skillTool(skills: () => Skill[]): Tool {
  return defineTool({
    name: 'skill',
    description: "Load a skill's instructions, or one of its files.",
    schema: z.object({ name: z.string(), file: z.string().optional() }),
    everyday: true,
    parallel: true,
    prepare({ name, file }, { checkout }) {
      const offered = skills().filter((skill) => file || !skill.userOnly);
      const skill = offered.find((each) => each.name === name.trim().toLowerCase());
      if (!skill) throw new Error(`There is no skill ${name}. There are: ${offered.map((s) => s.name).join(', ')}.`);
      if (!file) {
        return {
          proposal: { kind: 'read', activity: 'other', summary: `Loaded the skill ${skill.name}` },
          apply: async () => ({ text: instructions(skill, checkout.root), pinned: true }),
        };
      }
      return readSkillFile(skill, file, checkout);
    },
  });
}
