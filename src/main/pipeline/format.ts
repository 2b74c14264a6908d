import { posix } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import { TextFile } from '../checkout/files/text-file.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { quoteWords } from '../checkout/shell/words.ts';
import { runFilter } from '../code/checks/filter.ts';
import { formatterFor } from '../code/checks/formatters.ts';
import { applyChanges } from './apply.ts';
import { authorize, Denied } from './authorize.ts';
import type { Call } from './run.ts';

/** The formatted bytes, or nothing if they would be the same. Rejects with the reason if the formatter cannot run. */
async function formatted(path: string, bytes: Buffer, { run, id }: Call): Promise<Buffer | undefined> {
  const { checkout, settings, signal } = run;
  const formatter = await formatterFor(checkout, path);
  if (!formatter) return undefined;
  if (!checkout.config.trusted) throw new Error('the project is not trusted');
  const { program, args, folder } = formatter;
  const proposal = await shellOf(checkout).propose(
    { line: quoteWords([program, ...args]), folder, purpose: 'lint' },
    settings,
  );
  await authorize(proposal, { run, id, tool: 'lint_run', group: 'checks', origin: 'preapproved' });
  const file = new TextFile(bytes);
  const cwd = posix.join(checkout.root, folder);
  const ran = await runFilter(checkout, formatter, file.text, { cwd, python: true, settings, signal });
  if ('problem' in ran) throw new Error(ran.problem);
  if (ran.code !== 0) throw new Error(`${posix.basename(program)} failed`);
  // Some formatters print nothing for a file that they are told to ignore.
  const after = ran.stdout.trim() ? file.rewrite(ran.stdout) : bytes;
  return after.equals(bytes) ? undefined : after;
}

/** Formats each file with the project's formatter. That is a change of the same call, so one undo takes back both. */
export async function format(changes: FileChange[], call: Call) {
  const result = { changes: [...changes], notes: [] as string[] };
  for (const [index, change] of changes.entries()) {
    const { path, after: before } = change;
    try {
      const after = before && (await formatted(path, before, call));
      if (!after) continue;
      await applyChanges([{ path, before, after }], call.run, call.id);
      result.changes[index] = { ...change, after };
      result.notes.push(`Formatted ${path}, so its layout differs from what you wrote.`);
    } catch (error) {
      const reason = (error instanceof Denied && error.verdict?.reason) || messageOf(error);
      result.notes.push(`${path} was not formatted: ${reason.replace(/\.$/, '')}.`);
    }
  }
  return result;
}
