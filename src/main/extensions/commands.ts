import type { AgentsFolder } from './agents-folder.ts';
import type { ExtensionCommand } from './extensions.ts';
import { field, readMarkdown } from './markdown.ts';

export interface TemplateCommand extends ExtensionCommand {
  file: string;
}

const placeholder = /\$(ARGUMENTS\b|[1-9](?!\d))/g;

/** Fills in `$ARGUMENTS` and `$1` to `$9`. A template with neither gets the argument at its end. */
export function fillTemplate(template: string, argument: string): string {
  const whole = argument.trim();
  if (template.search(placeholder) < 0) return `${template}\n\n${whole}`.trim();
  const words = [...whole.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  return template.replace(placeholder, (_, key) => (key === 'ARGUMENTS' ? whole : (words[Number(key) - 1] ?? '')));
}

/** `commands/review.md` is `/review`, and `commands/git/sync.md` is `/git:sync`. */
export async function readCommands(agentsFolder: AgentsFolder, problems: string[], folders: string[] = []) {
  const folder = ['commands', ...folders].join('/');
  const commands: TemplateCommand[] = [];
  for (const entry of await agentsFolder.list(folder)) {
    if (!/\.md$/i.test(entry)) {
      if (folders.length < 2) commands.push(...(await readCommands(agentsFolder, problems, [...folders, entry])));
      continue;
    }
    const document = await readMarkdown(agentsFolder, `${folder}/${entry}`, problems);
    if (!document) continue;
    const { file, body } = document;
    if (!body) {
      problems.push(`${file}: the command has no text to send`);
      continue;
    }
    commands.push({
      file,
      name: [...folders, entry.slice(0, -3)].join(':').replace(/\s+/g, '-').toLowerCase(),
      description: field(document, 'description') || body.replace(/^#+\s*|\n[\s\S]*/g, '').slice(0, 80),
      hint: field(document, 'argument-hint') || undefined,
      run: async (argument) => ({ prompt: fillTemplate(body, argument) }),
    });
  }
  return commands;
}
