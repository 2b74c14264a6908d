import { readFileSync } from 'node:fs';
import { Command, CommanderError, Option } from 'commander';
import { codeOf, messageOf, UsageError } from '../../../shared/errors.ts';
import { packagePath } from '../../config/paths.ts';
import { expandShortFlags, type Options, withOptions } from '../options.ts';
import { exitCodes, say } from './print.ts';

let exitCode: number = exitCodes.done;

/** Gives a command its arguments and every flag, and keeps the exit code that it returns. */
function action<Extra>(run: (args: string[], options: Options & Extra) => Promise<number>) {
  return async function (this: Command) {
    exitCode = await run(this.args, this.optsWithGlobals());
  };
}

const imageOption = new Option('-i, --image <file>', 'attach an image; give it again for more').argParser(
  (path, earlier: string[] = []) => [...earlier, path],
);

const program = withOptions(new Command('tenon'))
  .description('A coding assistant that you can leave alone and still trust. With no command, opens the desktop app.')
  .version(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version)
  .configureHelp({ showGlobalOptions: true })
  .helpCommand(true)
  .exitOverride()
  .argument('[folder]', 'the project to open')
  .action(action(async ([folder], options) => (await import('./launch.ts')).launch(folder, options)));

program
  .command('serve')
  .description('the same interface in a browser, on loopback')
  .argument('[folder]', 'the project to open')
  .option('--port <number>', 'the port (default: any free one)')
  .action(
    action<{ port?: string }>(async ([folder], options) => (await import('./serve.ts')).serveCommand(folder, options)),
  );

const worktreeOption = new Option(
  '--worktree',
  'work in a git worktree of its own; "tenon merge" brings the changes back',
);

program
  .command('chat')
  .description('work with Tenon in this terminal')
  .addOption(worktreeOption)
  .argument('[prompt...]', 'the first message')
  .addOption(imageOption)
  .option('-r, --resume [id]', 'continue that session, or choose one')
  .action(action(async (words, options) => (await import('../chat/command.ts')).chatCommand(words, options)));

program
  .command('run')
  .description('run one turn without asking for anything')
  .argument('[prompt...]', 'what to do; what is piped in goes with it, and - waits for that however long it takes')
  .addOption(imageOption)
  .addOption(worktreeOption)
  .option('--attempts <count>', 'try it in that many worktrees, and rank the results; nothing is merged')
  .option('--models <ids>', 'the models that the attempts use in turn, comma-separated')
  .option('--output-schema <file>', 'a JSON Schema that the last reply must match')
  .action(action(async (words, options) => (await import('./run.ts')).runPrompt(words, options)));

program
  .command('merge')
  .description("bring the changes of the latest worktree session, or of --session, into the project's folder")
  .action(action(async (_, options) => (await import('./worktrees.ts')).mergeCommand(options)));

program
  .command('worktrees')
  .description("the project's worktrees: list, open ID (prints a session in it), keep ID (as a branch), remove ID")
  .argument('[verb]')
  .argument('[id]')
  .option('--discard', 'remove it although work would be lost')
  .action(action(async (words, options) => (await import('./worktrees.ts')).worktreesCommand(words, options)));

program
  .command('tool')
  .description('run one tool through the whole pipeline, and print what a model would get')
  .argument('<name>')
  .argument('[json]', 'its arguments; - reads them from stdin')
  .action(
    action(async ([name = '', json = '{}'], options) => (await import('./tool.ts')).toolCommand(name, json, options)),
  );

program
  .command('sessions')
  .description('stored sessions: list, show ID, search WORDS, export ID, delete ID')
  .argument('[verb]')
  .argument('[rest...]')
  .option('--all', 'list the sessions of every project')
  .option('--format <format>', 'markdown or json, for export')
  .action(
    action(async ([verb = 'list', ...rest], options) =>
      (await import('./sessions.ts')).sessionsCommand(verb, rest, options),
    ),
  );

const restorations = {
  undo: "undo the project's last turn that changed files, or that of --session",
  redo: 'bring back what was undone, reverted or rewound last',
};
const withRestoreOptions = (command: Command) =>
  command
    .option('--spare', 'leave alone the files that it would ask about')
    .option('--uncertain', 'also restore what you may have changed while a command ran')
    .option('--overwrite', 'also restore over later work, and restore databases')
    .option('--refs', 'also put back the git refs that moved');

for (const direction of ['undo', 'redo'] as const) {
  withRestoreOptions(program.command(direction))
    .description(restorations[direction])
    .option('--skip', 'write nothing, and let the next one go to the turn before')
    .action(action(async (_, options) => (await import('./undo.ts')).undoCommand(direction, options)));
}

withRestoreOptions(program.command('history'))
  .description("the project's history, newest first: list, show ID [PATH], undo ID, restore ID [PATH]")
  .argument('[verb]')
  .argument('[id]')
  .argument('[path]')
  .option('--limit <number>', 'how many entries to list (default: 100)')
  .option('--before', 'restore to just before the entry, not just after it')
  .action(action(async (words, options) => (await import('./history.ts')).historyCommand(words, options)));

program
  .command('eval')
  .description('run the prompts of a suite, and check which tools were and were not called')
  .argument('<suite>', 'a CSV file, or "tools" for the suite that ships with Tenon')
  .option('--verbose', 'show each call')
  .option('--keep-artifacts', 'write artifacts/ID/tool_trace.jsonl')
  .option('--live-network', 'open the network, and limit commands to a list of programs')
  .action(action(async ([suite = ''], options) => (await import('../eval/command.ts')).evalCommand(suite, options)));

program
  .command('gateway')
  .description('serve the project as a chat bot')
  .argument('[service]', 'telegram, slack or discord (default: the one whose token is set)')
  .option('--allow <ids>', 'the ids of the users to answer, comma-separated')
  .action(action(async ([name], options) => (await import('../gateway/command.ts')).gatewayCommand(name, options)));

program
  .command('acp')
  .description('be an agent for an editor, over the Agent Client Protocol on stdio')
  .action(action(async (_, options) => (await import('../acp/command.ts')).acpCommand(options)));

program
  .command('login')
  .description("sign in to a provider's plan or account, in place of a key")
  .argument('<provider>', 'openai or openrouter')
  .action(action(async ([name = ''], options) => (await import('./login.ts')).loginCommand(name, options)));

program
  .command('logout')
  .description('delete the tokens of that sign-in')
  .argument('<provider>')
  .action(action(async ([name = ''], options) => (await import('./login.ts')).logoutCommand(name, options)));

program
  .command('doctor')
  .description('what works here, and how to fix the rest')
  .action(action(async (_, options) => (await import('./doctor.ts')).doctorCommand(options)));

program
  .command('schema')
  .description('print the JSON Schema of config.json')
  .action(action(async () => (await import('./schema.ts')).schemaCommand()));

let outputError: unknown;
// A reader such as `head` may leave early, which is no failure. In any case the turn must still end properly.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') outputError ??= error;
});
process.stderr.on('error', () => {});

async function main() {
  try {
    await program.parseAsync(expandShortFlags(process.argv.slice(2)), { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) exitCode = error.exitCode === 0 ? exitCodes.done : exitCodes.usage;
    else {
      const isFolderGone = /^ENOENT.* uv_cwd$/.test(messageOf(error));
      say(
        `tenon: ${isFolderGone ? 'The current folder no longer exists. Change to one that does.' : messageOf(error)}`,
      );
      exitCode = error instanceof UsageError ? exitCodes.usage : exitCodes.failed;
    }
  }
  // The error of a write is emitted after its callback has run.
  await new Promise((resolve) => process.stdout.write('', () => setImmediate(resolve)));
  if (outputError) {
    say(`tenon: The output could not be written: ${messageOf(outputError)}`);
    exitCode ||= exitCodes.failed;
  }
  process.stderr.write('', () => process.exit(exitCode));
}

void main();
