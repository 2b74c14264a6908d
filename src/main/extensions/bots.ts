import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../shared/errors.ts';
import { workModes } from '../../shared/modes.ts';
import { type Bot, type BotDraft, botName, botPolicies } from '../../shared/protocol/bots.ts';
import { word } from '../../shared/settings/word.ts';
import { decode } from '../checkout/files/encoding.ts';
import type { Config } from '../config/config.ts';
import { writeWhole } from '../config/folder.ts';
import { packagePath } from '../config/paths.ts';
import { parseFrontMatter } from './markdown.ts';

const policy = word(botPolicies);
const everyMode = (value: z.output<typeof policy>) => Object.fromEntries(workModes.map((mode) => [mode, value]));

const fieldsSchema = z.object({
  description: z.string().default(''),
  model: z.string().optional(),
  tools: z
    .record(
      z.string(),
      z.union(
        [policy.transform(everyMode), z.partialRecord(z.enum(workModes), policy)],
        'expected allow, ask or deny, or one of them for each of build, plan and assess',
      ),
    )
    .default({}),
});

interface BotFile {
  path: string;
  text: string;
  source: Bot['source'];
}

function filesIn(folder: string, source: Bot['source']): BotFile[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.md$/.test(name)) : [];
  const files = names.filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
  return files.map((name) => ({
    path: join(folder, name),
    text: decode(readFileSync(join(folder, name))),
    source,
  }));
}

async function parseBot({ path, text, source }: BotFile): Promise<Bot> {
  const { fields, body } = await parseFrontMatter(text, path);
  const parsed = fieldsSchema.extend({ name: botName }).safeParse({ ...fields, name: basename(path, '.md') });
  if (parsed.success) return { ...parsed.data, instructions: body.trim(), source };
  const [issue] = parsed.error.issues;
  throw new Error(`${path}: ${issue?.path.join('.')}: ${issue?.message}`);
}

/** The bundled bots, the user's and a trusted project's. A later one replaces an earlier of the same name. */
export async function loadBots(config: Config) {
  const inProject = [...config.projectFiles].filter(([path]) => /^\.agents\/bots\/[^/]+\.md$/.test(path));
  const files = [
    ...filesIn(packagePath('resources', 'bots'), 'bundled'),
    ...filesIn(join(config.home, 'bots'), 'user'),
    ...inProject.map(([path, text]): BotFile => ({ path, text, source: 'project' })),
  ];
  const bots = new Map<string, Bot>();
  const problems: string[] = [];
  /** Why a name that has a file has no bot. */
  const withheld = new Map<string, string>();
  for (const file of files) {
    const name = basename(file.path, '.md').toLowerCase();
    if (file.source === 'project' && !config.trusted) {
      if (!bots.has(name)) withheld.set(name, `${file.path} counts only once you trust the project.`);
      continue;
    }
    try {
      bots.set(name, await parseBot(file));
      withheld.delete(name);
    } catch (error) {
      // The bot that this file was meant to replace may have had more rights.
      bots.delete(name);
      withheld.set(name, messageOf(error));
      problems.push(messageOf(error));
    }
  }
  return { bots: [...bots.values()], problems, withheld };
}

export async function saveBot(home: string, { name, instructions, tools, ...fields }: BotDraft): Promise<void> {
  const { stringify } = await import('yaml');
  const brief = Object.entries(tools).map(([key, byMode]) => [
    key,
    workModes.every((mode) => byMode[mode] === byMode.build) ? byMode.build : byMode,
  ]);
  const frontMatter = stringify({ ...fields, tools: Object.fromEntries(brief) });
  writeWhole(join(home, 'bots', `${name}.md`), `---\n${frontMatter}---\n\n${instructions.trim()}\n`);
}

export function deleteBot(home: string, name: string): void {
  rmSync(join(home, 'bots', `${name}.md`), { force: true });
}
