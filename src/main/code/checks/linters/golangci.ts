import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import type { Checkout } from '../../../checkout/checkout.ts';
import { has, upFrom } from '../folders.ts';
import { configOption, type Linter, sources } from '../job.ts';
import { goPackages } from '../runners/go.ts';

const issue = z.object({
  FromLinter: z.string(),
  Text: z.string(),
  Severity: z.string().default(''),
  Pos: z.object({ Filename: z.string(), Line: z.number(), Column: z.number() }),
});

/** Versions 1 and 2 spell their options differently, and some builds do not know their own version. */
async function reportOptions({ host }: Pick<Checkout, 'host'>): Promise<string[]> {
  const help = await host
    .spawn({ program: 'golangci-lint', args: ['run', '--help'], cwd: '/' })
    .then(async (child) => (await Promise.all([text(child.stdout), child.exited]))[0])
    .catch(() => '');
  if (help.includes('--out-format')) return ['--out-format=json'];
  return [
    '--output.json.path=stdout',
    '--output.text.path=stderr',
    '--show-stats=false',
    ...(help.includes('--path-mode') ? ['--path-mode=abs'] : []),
  ];
}

export const golangci: Linter = {
  name: 'golangci-lint',
  install: 'Install it from golangci-lint.run',
  sources: sources.go,
  command: /\bgolangci-lint\b/,
  usedIn: (folder) => folder.names.includes('go.mod'),
  setUpIn: (folder) => upFrom(folder).some((each) => has(each, /^\.golangci\.\w+$/)),
  invoke: async (folder, { checkout, targets, config, cache }) => ({
    argv: [
      ...['golangci-lint', 'run', ...(await reportOptions(checkout)), '--allow-parallel-runners', '--fix=false'],
      ...['--max-issues-per-linter=0', '--max-same-issues=0'],
      ...configOption('--config', folder, config),
      ...goPackages(folder, targets),
    ],
    env: { GOLANGCI_LINT_CACHE: posix.join(cache, 'golangci-lint') },
  }),
  read: (tally) => ({
    json: {
      opens: /\{"Issues":/,
      paths: ['$.Issues.*'],
      part(value) {
        const found = issue.safeParse(value).data;
        if (!found) return;
        const { FromLinter, Text, Severity, Pos } = found;
        // A package that does not compile is one issue, with the compiler's own lines as its text.
        const compiler = FromLinter === 'typecheck' ? [...Text.matchAll(/^(\S+\.go):(\d+):(\d+): (.*)/gm)] : [];
        for (const [, file, line, column, message = ''] of compiler)
          tally.add(tally.place(file, line, column), FromLinter, message);
        if (compiler.length > 0) return;
        const severity = /^(warning|info|low|minor)$/i.test(Severity) ? 'warning' : 'error';
        tally.add(tally.place(Pos.Filename, Pos.Line, Pos.Column), FromLinter, Text, severity);
      },
    },
  }),
};
