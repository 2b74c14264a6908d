import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { toolGroups, workModes } from '../../shared/modes.ts';
import { type Bot, type BotDraft, type BrokenBot, botName, botPolicies } from '../../shared/protocol/bots.ts';
import { word } from '../../shared/settings/word.ts';
import { toolLabels } from '../../shared/tool-labels.ts';
import { decode } from '../checkout/files/encoding.ts';
import type { Config } from '../config/config.ts';
import { writeWhole } from '../config/folder.ts';
import { packagePath } from '../config/paths.ts';
import { check, describeIssue } from '../config/schema-check.ts';
import { keyOf } from '../policy/rule-syntax.ts';
import { aliases } from '../tools/aliases.ts';
import { type AgentsFolder, claudeFoldersOf, userFolder } from './agents-folder.ts';
import { readClaudeAgents } from './claude-agents.ts';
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
        'must be allow, ask or deny, or one of them for each of build, plan and assess',
      ),
    )
    .default({}),
});

interface BotFile {
  path: string;
  text: string;
  source: Bot['source'];
  /** Present for one of Claude Code's agents, which is read by other rules. */
  agent?: Bot;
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

const isBuiltIn = (key: string) =>
  Object.hasOwn(toolLabels, key) || toolGroups.some((group) => group === key) || key.startsWith('mcp__');

/** Another assistant's name for a built-in tool becomes ours. */
function withOwnNames(tools: Bot['tools']): Bot['tools'] {
  const ownName = (name: string) => [keyOf(name, aliases).replace(/^read$/, 'read_file')].find(isBuiltIn) ?? name;
  return Object.fromEntries(
    Object.entries(tools).map(([name, byMode]) => [name.startsWith('mcp__') ? name : ownName(name), byMode]),
  );
}

async function parseBot({ path, text, source }: BotFile): Promise<Bot> {
  const { fields, body } = await parseFrontMatter(text, path);
  const parsed = check(fieldsSchema.extend({ name: botName }), { ...fields, name: basename(path, '.md') });
  if (!parsed.success) throw new UsageError(`${path}: ${parsed.error.issues.map(describeIssue)[0]}`);
  const tools = withOwnNames(parsed.data.tools);
  // What is not listed is denied anyway, so such an entry was meant to take something out of a group.
  const misspelled = Object.keys(tools).find(
    (key) => !isBuiltIn(key) && !tools.plugins && Object.values(tools[key] ?? {}).every((value) => value === 'deny'),
  );
  if (misspelled) throw new UsageError(`${path}: there is no tool or group "${misspelled}" to deny`);
  return { ...parsed.data, tools, instructions: body.trim(), source };
}

/** The bundled bots, the user's and a trusted project's. A later one replaces an earlier of the same name. */
export async function loadBots(config: Config) {
  const inProject = [...config.projectFiles].filter(([path]) => /^\.agents\/bots\/[^/]+\.md$/.test(path));
  // The extensions report what is wrong with these.
  const agents = async (folder: AgentsFolder) =>
    (await readClaudeAgents(folder, [])).map(
      (agent): BotFile => ({ path: agent.file, text: '', source: agent.source, agent }),
    );
  const files = [
    ...filesIn(packagePath('resources', 'bots'), 'bundled'),
    ...(await agents(userFolder(config, '.claude'))),
    ...filesIn(join(config.home, 'bots'), 'user'),
    ...(await Promise.all(claudeFoldersOf(config).reverse().map(agents))).flat(),
    ...inProject.map(([path, text]): BotFile => ({ path, text, source: 'project' })),
  ];
  const bots = new Map<string, Bot>();
  const broken: BrokenBot[] = [];
  /** Why a name that has a file has no bot. */
  const withheld = new Map<string, string>();
  for (const file of files) {
    const name = file.agent?.name ?? basename(file.path, '.md').toLowerCase();
    if (file.source === 'project' && !config.trusted) {
      if (!bots.has(name)) withheld.set(name, `${file.path} counts only once you trust the project.`);
      continue;
    }
    try {
      bots.set(name, file.agent ?? (await parseBot(file)));
      withheld.delete(name);
    } catch (error) {
      // The bot that this file was meant to replace may have had more rights.
      bots.delete(name);
      withheld.set(name, messageOf(error));
      broken.push({
        name: basename(file.path, '.md'),
        source: file.source,
        problem: messageOf(error),
        text: file.text,
      });
    }
  }
  return { bots: [...bots.values()], broken, withheld };
}

/** The user's file for a bot, whatever the letter case of its name. */
function ownFile(home: string, name: string): string | undefined {
  const paths = filesIn(join(home, 'bots'), 'user').map(({ path }) => path);
  const named = (spell: (text: string) => string) =>
    paths.findLast((path) => spell(basename(path, '.md')) === spell(name));
  return named((text) => text) ?? named((text) => text.toLowerCase());
}

/** `added` are the names that count as tools besides the built-in ones. */
export async function saveBot(home: string, draft: BotDraft, added: string[]): Promise<void> {
  const { name, instructions, tools: typed, ...fields } = draft;
  const tools = withOwnNames(typed);
  const unknown = Object.keys(tools).find((key) => !isBuiltIn(key) && !added.includes(key));
  if (unknown !== undefined) throw new UsageError(`There is no tool or group "${unknown}".`);
  const { stringify } = await import('yaml');
  const brief = Object.entries(tools).map(([key, byMode]) => [
    key,
    workModes.every((mode) => byMode[mode] === byMode.build) ? byMode.build : byMode,
  ]);
  const frontMatter = stringify({ ...fields, tools: Object.fromEntries(brief) });
  writeWhole(
    ownFile(home, name) ?? join(home, 'bots', `${name}.md`),
    `---\n${frontMatter}---\n\n${instructions.trim()}\n`,
  );
}

function requireOwnFile(home: string, name: string): string {
  const path = ownFile(home, name);
  if (!path) throw new UsageError(`You have no bot called ${name}.`);
  return path;
}

export async function repairBot(home: string, name: string, text: string): Promise<void> {
  const path = requireOwnFile(home, name);
  await parseBot({ path, text, source: 'user' });
  writeWhole(path, text);
}

export function deleteBot(home: string, name: string): void {
  rmSync(requireOwnFile(home, name));
}
