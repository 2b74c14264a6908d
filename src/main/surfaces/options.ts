import type { Command } from 'commander';
import { toolGroups } from '../../shared/modes.ts';
import { commaList } from '../config/launch.ts';
import type { EngineOptions } from '../engine/engine.ts';

export interface Options {
  workspace?: string;
  baseUrl?: string;
  model?: string;
  api?: string;
  approval?: string;
  mode?: string;
  shell?: string;
  disable?: string[];
  maxSteps?: string;
  maxCost?: string;
  checks?: string;
  rehearse?: boolean;
  trust?: boolean;
  debug?: boolean;
  output?: string;
  session?: string;
  continue?: boolean;
  /** Only `run` and `chat` take it. */
  worktree?: boolean;
}

/** Turns each `--no-GROUP` into the `--disable GROUP` that it is short for. */
export function expandShortFlags(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((arg, index) => {
    const group = /^--no-(.+)$/.exec(arg)?.[1]?.toLowerCase();
    return index < end && group && toolGroups.some((name) => name === group) ? ['--disable', group] : arg;
  });
}

export function withOptions(command: Command): Command {
  return command
    .option(
      '--workspace <folder>',
      'the project: a path or ssh://[user@]host[:port]/path (default: the current folder)',
      (location) => location.trim(),
    )
    .option('--base-url <url>', 'the model server; its key is TENON_API_KEY')
    .option('-m, --model <id>', 'the model, or "local" for the built-in one')
    .option('--api <format>', 'chat, responses, anthropic, gemini, vertex or bedrock')
    .option('--approval <mode>', 'manual, scoped or auto')
    .option('--mode <mode>', 'build, plan or assess')
    .option('--shell <mode>', 'sandboxed, unsafe or off')
    .option('--rehearse', 'run commands on an overlay first, and judge what they change as an edit')
    .option(
      '--disable <groups>',
      'tool groups to switch off; --no-lsp and the like are short for it',
      (list, earlier: string[] = []) => [...earlier, ...commaList(list)],
    )
    .option('--output <format>', 'text, json, stream-json or actions')
    .option('--session <id>', 'continue that session; the start of its id is enough', (id) => id.trim().toLowerCase())
    .option('-c, --continue', "continue the project's latest session")
    .option('--max-steps <count>', 'model requests in a turn (default: 40 for run and eval, otherwise 250)')
    .option('--max-cost <dollars>', 'what the session may spend')
    .option('--checks <checkers>', 'check each turn with these: test, lint, sast, diagnostics, testgen, judge')
    .option('--trust', "trust the project's own settings for this run")
    .option('--debug', 'write a debug log');
}

export function workspaceOf(options: Options): string | undefined {
  return options.workspace ?? (process.env.TENON_WORKSPACE?.trim() || undefined);
}

export function engineOptions(options: Options, location = workspaceOf(options)): EngineOptions {
  const { baseUrl, model, api, approval, mode, shell, rehearse, disable, debug, checks, maxSteps, maxCost } = options;
  const gate = checks === undefined ? undefined : { enabled: true, checkers: commaList(checks) };
  return {
    env: process.env,
    trust: options.trust,
    location,
    flags: { baseUrl, model, api, approval, mode, shell, rehearse, disable, debug, gate, maxSteps, maxCost },
  };
}
