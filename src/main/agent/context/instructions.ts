import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { InstructionStatus } from '../../../shared/extensions.ts';
import { latestTurn } from '../../../shared/turns.ts';
import { isWithin } from '../../host/paths.ts';
import { readyMasker } from '../../pipeline/masking.ts';
import type { Run } from '../../pipeline/run.ts';
import { threadEvents } from './conversation.ts';
import { goesWithEveryRequest, type Instruction, InstructionSet } from './instruction-set.ts';

const isLoaded = ({ problem, sameAs }: Instruction) => !problem && !sameAs;

function headingOf({ file, personal, importedBy }: Instruction): string {
  if (importedBy) return `${file}, imported by ${importedBy}`;
  if (personal) return `The user's own ${file}`;
  return file.startsWith('../') ? `${file}, from a folder above the project` : `The project's ${file}`;
}

function filesOf({ folder, condition }: Instruction): string {
  if (condition.kind !== 'globs') return `the files in ${folder}`;
  return `the files that match ${condition.globs.map((glob) => posix.join(folder, glob)).join(', ')}`;
}

function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** What the user's and the project's instruction files tell one agent. */
export async function instructionsFor(run: Run) {
  const { checkout, speaker } = run;
  const set = await InstructionSet.open(run);
  const entered = new Set<string>();
  const matchers = new Map<Instruction, (path: string) => boolean>();

  function appliesTo(one: Instruction, path: string): boolean {
    const { folder, condition } = one;
    if (condition.kind !== 'globs') return condition.kind === 'always' && isWithin(path, folder);
    const matcher = matchers.get(one) ?? picomatch(condition.globs, { dot: true });
    matchers.set(one, matcher);
    const root = checkout.root.replaceAll('\\', '/');
    const inFolder = posix.relative(posix.join(root, folder), posix.join(root, path));
    return !inFolder.startsWith('../') && matcher(inFolder);
  }

  function tellOfProblems(): void {
    for (const { file, importedBy, problem } of set.all.filter((one) => one.problem)) {
      const text = `${file}${importedBy ? `, which ${importedBy} imports,` : ''} was not loaded. ${problem}`;
      if (!run.events.some((event) => event.type === 'notice' && event.text === text))
        run.record({ type: 'notice', level: 'warning', text });
    }
  }

  const loaded = set.all.filter(isLoaded);
  const masker = await readyMasker(run, loaded.map(({ text }) => text).join('\n'));
  const described = loaded.flatMap(({ file, condition }) =>
    condition.kind === 'description' ? `- ${file}: ${condition.description}` : [],
  );
  return {
    /** For the system prompt. */
    sections: [
      ...loaded.filter(goesWithEveryRequest).map((one) => `${headingOf(one)}:\n\n${masker.text(one.text)}`),
      ...(described[0]
        ? [`When a task matches one of these rules, first read its file.\n${described.join('\n')}`]
        : []),
    ],

    /** Gives the model each of the other files once this turn's work reaches the files that it is for. */
    async followWork(): Promise<void> {
      const seen = latestTurn(run.events).flatMap((event) =>
        'seen' in event && event.thread === speaker.thread ? Object.keys(event.seen ?? {}) : [],
      );
      const paths = [...new Set(seen)];
      const folders = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => !entered.has(folder));
      for (const folder of folders) entered.add(folder);
      await set.enter(folders);
      tellOfProblems();

      const due = set.all.filter(
        (one) => isLoaded(one) && !goesWithEveryRequest(one) && paths.some((path) => appliesTo(one, path)),
      );
      const events = due[0] ? threadEvents(run.events, speaker.thread) : [];
      // A summary replaces the notes before it.
      const summarised = events.findLast((event) => event.type === 'compacted')?.through ?? 0;
      for (const one of due) {
        const [title, text] = [`Applied ${one.file}`, `${one.file} applies to ${filesOf(one)}:\n\n${one.text}`];
        if (!events.some((event) => event.type === 'note' && event.title === title && event.seq > summarised))
          run.record({ type: 'note', title, text });
      }
    },
  };
}

function whenOf(one: Instruction): string {
  if (goesWithEveryRequest(one)) return 'Always';
  if (one.condition.kind === 'description') return 'When the model chooses to read it';
  return one.condition.kind === 'manual' ? 'When you mention it' : `For ${filesOf(one)}`;
}

/** What is found before any work has entered a subfolder. */
export async function listInstructions(
  reader: Parameters<typeof InstructionSet.open>[0],
): Promise<InstructionStatus[]> {
  return (await InstructionSet.open(reader)).all.map((one) => {
    const { file, importedBy, sameAs, problem } = one;
    return { file, importedBy, sameAs, problem, when: whenOf(one) };
  });
}
