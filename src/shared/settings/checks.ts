import { z } from 'zod';
import { checkers, defaultCheckers, linterNames, submodes } from '../checks.ts';
import { word } from './word.ts';

const text = z.string().trim().min(1).optional();

function common(seconds: number, scope: 'changed' | 'workspace' = 'changed') {
  return {
    mode: word(['block', 'report']).default('block').describe('Whether a failure goes back to the model'),
    scope: word(['changed', 'workspace'])
      .default(scope)
      .describe('The changed files and what depends on them, or the whole project'),
    path: text.describe('Check only what is under this path'),
    timeout: z.number().positive().max(86_400).default(seconds).describe('Seconds'),
  };
}

const gate = z.strictObject({
  enabled: z.boolean().default(false).describe('Run the checkers at the end of a turn that changed files'),
  checkers: z.array(word(checkers)).default(defaultCheckers),
  baseline: z
    .number()
    .min(0)
    .max(86_400)
    .default(600)
    .describe('Seconds that a check may take on the files as they were before the change; with 0 every failure counts'),
  test: z
    .strictObject({
      ...common(600),
      submode: word(submodes.test).default('full').describe('Only the tests related to the change, or all'),
      config: text.describe("The test runner's settings file"),
    })
    .prefault({}),
  lint: z
    .strictObject({
      ...common(300),
      submode: word(submodes.lint).default('lenient').describe('`strict` counts warnings'),
      linters: z.array(word(linterNames)).default([]).describe('Empty: those that the project uses'),
      config: text.describe("The linter's settings file"),
    })
    .prefault({}),
  sast: z
    .strictObject({
      ...common(300),
      submode: word(submodes.sast).default('quick').describe('`deep` adds data-flow and audit rules'),
      config: text.describe('A file or folder of semgrep rules'),
    })
    .prefault({}),
  diagnostics: z.strictObject(common(60, 'workspace')).prefault({}),
  testgen: z.strictObject(common(30)).prefault({}),
  judge: z.strictObject({ ...common(60), config: text.describe('A file of further review criteria') }).prefault({}),
});

export type GateSettings = z.output<typeof gate>;

export const checkSettings = {
  gate: gate.prefault({}),
  formatAfterEdit: z.boolean().default(false).describe("Format each edited file with the project's own formatter"),
};
