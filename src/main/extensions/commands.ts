import { posix } from 'node:path';
import { type AgentsFolder, markdownIn } from './agents-folder.ts';
import type { ExtensionCommand } from './extensions.ts';
import { firstLineOf, listField, type MarkdownFile, readMarkdown, textField } from './markdown.ts';

export interface TemplateCommand extends ExtensionCommand {
  file: string;
}

/**
 * Fills in `$ARGUMENTS` and `$1` to `$9`. A template with no placeholder gets the argument at its end. One of Claude
 * Code's has `names` for its arguments, if only none, and may also use `$ARGUMENTS[0]`, `$0` and `\$1`.
 */
export function fillTemplate(template: string, argument: string, names?: string[]): string {
  const whole = argument.trim();
  const words = [...whole.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  // Claude Code once counted from 1 and now counts from 0. Files of both kinds are in use.
  const first = names && /(?<!\\)\$0(?![\d.])/.test(template) ? 0 : 1;
  function filling(key: string, index?: string): string | undefined {
    if (key === 'ARGUMENTS') return names && index ? (words[Number(index.slice(1, -1))] ?? '') : whole + (index ?? '');
    const position = /^\d$/.test(key) ? Number(key) - first : (names?.indexOf(key) ?? -1);
    return position < 0 ? undefined : (words[position] ?? '') + (index ?? '');
  }
  let used = false;
  const filled = template.replace(/(\\?)\$(\d+|[A-Za-z_]\w*)(\[\d+\])?/g, (found, backslash, key, index) => {
    const value = filling(key, index);
    if (value === undefined) return found;
    if (backslash && names) return found.slice(1);
    used = true;
    return backslash + value;
  });
  return used ? filled : `${filled}\n\n${whole}`.trim();
}

export function argumentNames(document: MarkdownFile, { claude }: AgentsFolder): string[] | undefined {
  return claude ? listField(document, 'arguments', /[\s,]/) : undefined;
}

const injected = /(?:^|\s)!`[^`\n]+`|^```!/m;

/** Claude Code runs a file's `` !`command` `` by itself. Here the model does, so that the rules and the sandbox hold. */
export function expandedBody({ body }: MarkdownFile, { claude, personal, path }: AgentsFolder, root: string): string {
  if (!claude) return body;
  const project = personal || path === '.claude' ? root : posix.join(root, path, '..');
  const text = body.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => project);
  const advice =
    '[First run each command that is marked with ! above, with run_command. Its output belongs in its place.]';
  return injected.test(text) ? `${text}\n\n${advice}` : text;
}

/** `commands/review.md` is `/review`, and `commands/git/sync.md` is `/git:sync`. */
export async function readCommands(agentsFolder: AgentsFolder, problems: string[]) {
  const commands: TemplateCommand[] = [];
  for (const names of await markdownIn(agentsFolder, 'commands')) {
    const document = await readMarkdown(agentsFolder, ['commands', ...names].join('/'), problems);
    if (!document) continue;
    const { file, body } = document;
    if (!body) {
      problems.push(`${file}: the command has no text to send`);
      continue;
    }
    commands.push({
      file,
      name: names.join(':').slice(0, -3).replace(/\s+/g, '-').toLowerCase(),
      description: textField(document, 'description') || firstLineOf(document).slice(0, 80),
      hint: textField(document, 'argument-hint') || undefined,
      run: async (argument, root) => ({
        prompt: fillTemplate(
          expandedBody(document, agentsFolder, await root()),
          argument,
          argumentNames(document, agentsFolder),
        ),
      }),
    });
  }
  return commands;
}
