import { z } from 'zod';
import { has, nodeProgram, packageJsonOf } from '../folders.ts';
import { configOption, type Linter, pathArguments, sources } from '../job.ts';

const problem = z.object({
  ruleId: z.string().nullish(),
  severity: z.number(),
  message: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
});

export const eslint: Linter = {
  name: 'eslint',
  install: "Install the project's dependencies, or: npm install -D eslint",
  sources: sources.script,
  command: /\beslint\b/,
  usedIn: (folder) =>
    has(folder, /^(eslint\.config\.\w+|\.eslintrc(\.\w+)?)$/) || packageJsonOf(folder).configures('eslintConfig'),
  invoke: (folder, { targets, config }) => ({
    argv: [
      ...[nodeProgram(folder, 'eslint'), '--format=json', '--no-error-on-unmatched-pattern'],
      ...configOption('--config', folder, config),
      ...pathArguments(folder, targets),
    ],
  }),
  read(tally) {
    let file = '';
    return {
      line: (text) => text === '[]',
      json: {
        opens: /\[\{"filePath":/,
        paths: ['$.*.filePath', '$.*.messages.*'],
        part(value, key) {
          if (key === 'filePath') file = String(value);
          const found = key === 'messages' ? problem.safeParse(value).data : undefined;
          if (!found || found.message.startsWith('File ignored')) return;
          const rule = found.ruleId ?? (found.severity === 2 ? 'syntax' : 'eslint');
          tally.add(
            tally.place(file, found.line, found.column),
            rule,
            found.message,
            found.severity === 2 ? 'error' : 'warning',
          );
        },
      },
    };
  },
};
