import { has, nodeProgram } from '../folders.ts';
import { configOption, type Linter, pathArguments } from '../job.ts';

const annotation =
  /^::(error|warning|notice) title=([^,]*),file=(.*?),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*)/;

/** Biome's JSON report is marked experimental and changes shape. Its GitHub report does not. */
export const biome: Linter = {
  name: 'biome',
  install: "Install the project's dependencies, or: npm install -D @biomejs/biome",
  sources: /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|graphql)$/,
  command: /\bbiome\b/,
  usedIn: (folder) => has(folder, /^\.?biome\.jsonc?$/),
  invoke: (folder, { targets, config }) => ({
    argv: [
      ...[nodeProgram(folder, 'biome'), 'lint', '--reporter=github', '--max-diagnostics=none'],
      '--no-errors-on-unmatched',
      ...configOption('--config-path', folder, config),
      ...pathArguments(folder, targets),
    ],
  }),
  read: (tally) => ({
    line(text) {
      const [, level, rule = '', file, line, column, message] = annotation.exec(text) ?? [];
      if (message === undefined) return false;
      const severity = level === 'error' || level === 'warning' ? level : 'info';
      tally.add(tally.place(file, line, column), rule, message.replace(/%(25|0A|0D)/g, decodeURIComponent), severity);
      return true;
    },
  }),
};
