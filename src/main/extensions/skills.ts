import { posix } from 'node:path';
import { z } from 'zod';
import { defineTool, type Tool } from '../tools/tool.ts';
import type { AgentsFolder } from './agents-folder.ts';
import { fillTemplate } from './commands.ts';
import type { ExtensionCommand } from './extensions.ts';
import { field, readMarkdown } from './markdown.ts';

export interface Skill {
  name: string;
  description: string;
  body: string;
  file: string;
  /** Only the user may start it, as a slash command. */
  userOnly: boolean;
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
    const { file, body } = document;
    const name = (field(document, 'name') || entry).replaceAll(' ', '-').toLowerCase().slice(0, 64);
    const description = field(document, 'description').slice(0, descriptionCharacters);
    const userOnly = field(document, 'disable-model-invocation') === 'true';
    if (description) skills.push({ name, description, body, file, userOnly, agentsFolder, folder });
    else problems.push(`${file}: a skill needs a description in its front matter`);
  }
  return skills;
}

export function skillsPrompt(skills: Skill[]): string {
  if (skills.length === 0) return '';
  const lines = skills.map(({ name, description }) => `- ${name}: ${description}`);
  return ['When a task matches one of these skills, first load it with the skill tool.', ...lines].join('\n');
}

function instructions({ name, body, agentsFolder, folder }: Skill): string {
  return `${body}\n\n[This skill is in ${agentsFolder.label}/${folder}. Read a file that it names with skill {"name": "${name}", "file": "PATH"}.]`;
}

export function skillCommand(skill: Skill): ExtensionCommand {
  return {
    name: skill.name,
    description: skill.description,
    run: async (argument) => ({ prompt: fillTemplate(instructions(skill), argument) }),
  };
}

export function skillTool(skills: () => Skill[]): Tool {
  return defineTool({
    name: 'skill',
    description: "Load a skill's instructions, or one of its files.",
    schema: z.object({ name: z.string(), file: z.string().optional() }),
    everyday: true,
    parallel: true,
    prepare({ name, file }) {
      const offered = skills().filter((skill) => file || !skill.userOnly);
      const skill = offered.find((each) => each.name === name.trim().toLowerCase());
      if (!skill) throw new Error(`There is no skill ${name}. There are: ${offered.map((s) => s.name).join(', ')}.`);
      if (!file) {
        return {
          proposal: { kind: 'read', activity: 'other', summary: `Loaded the skill ${skill.name}` },
          apply: async () => ({ text: instructions(skill), pinned: true }),
        };
      }
      const path = posix.join(skill.folder, file.replaceAll('\\', '/'));
      if (!path.startsWith(`${skill.folder}/`)) throw new Error(`${file} is outside the skill's folder.`);
      const shown = `${skill.agentsFolder.label}/${path}`;
      return {
        proposal: { kind: 'read', activity: 'read', summary: `Read ${shown}`, paths: [shown] },
        async apply() {
          const text = await skill.agentsFolder.read(path);
          if (text !== undefined) return { text };
          const names = await skill.agentsFolder.list(skill.folder);
          throw new Error(`The skill has no file ${file}. Its folder holds: ${names.join(', ')}.`);
        },
      };
    },
  });
}
