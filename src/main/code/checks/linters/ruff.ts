import { z } from 'zod';
import { has } from '../folders.ts';
import { configOption, type Linter, pathArguments, sources } from '../job.ts';
import { jsonLine } from '../output/reader.ts';
import { isPythonProject } from '../runners/pytest.ts';

const problem = z.object({
  filename: z.string(),
  code: z.string().nullable(),
  message: z.string(),
  severity: z.string().optional(),
  location: z.object({ row: z.number(), column: z.number() }).nullable(),
});

export const ruff: Linter = {
  name: 'ruff',
  install: "Install it in the project's environment: pip install ruff",
  sources: sources.python,
  command: /\bruff\b/,
  usedIn: (folder) =>
    has(folder, /^\.?ruff\.toml$/) || isPythonProject(folder) || (!folder.parent && has(folder, /^[^/]*\.py$/)),
  setUpIn: (folder) =>
    has(folder, /^\.?ruff\.toml$/) || /\[tool\.ruff|["']ruff\b|^ruff\b/m.test(folder.manifest('pyproject.toml')),
  invoke: (folder, { targets, config }) => ({
    argv: [
      ...['ruff', 'check', '--output-format=json-lines', '--no-fix', '--no-fix-only', '--no-cache', '--force-exclude'],
      ...configOption('--config', folder, config),
      ...pathArguments(folder, targets),
    ],
  }),
  read: (tally) => ({
    line(text) {
      const found = problem.safeParse(jsonLine(text)).data;
      if (!found) return false;
      const { filename, code, message, severity, location } = found;
      const warning = severity === 'warning' || /^W\d/.test(code ?? '');
      tally.add(
        tally.place(filename, location?.row, location?.column),
        code ?? 'syntax',
        message,
        warning ? 'warning' : 'error',
      );
      return true;
    },
  }),
};
