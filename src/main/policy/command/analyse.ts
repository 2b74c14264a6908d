import type { CommandProposal } from '../../../shared/proposal.ts';
import { splitWords } from '../../checkout/shell/words.ts';
import { emptyScript, joinWords, programOf, type Script, type ShellCommand, type Word } from './script.ts';
import { isAssignment, isShell, shellOperand, unwrap } from './wrappers.ts';

/** One program that a line runs. A wrapper and what it wraps are a part each. */
export interface CommandPart extends ShellCommand {
  /** It is allowed along with its wrapper, but ask and deny patterns still apply to it. */
  implied?: boolean;
  /** The commands of the line that it came from, outermost first. */
  origins: ShellCommand[];
}

export interface Analysis extends Omit<Script, 'commands'> {
  parts: CommandPart[];
}

/** `plain` is one program with its arguments and no shell at all. */
export type Dialect = 'bash' | 'plain' | 'powershell';

export function dialectOf({ shell, powershell }: CommandProposal): Dialect {
  return shell === 'off' ? 'plain' : powershell ? 'powershell' : 'bash';
}

const maxNesting = 12;
const maxParts = 2000;
const keywords = /^(?:if|then|elif|else|fi|for|while|until|do|done|case|esac|select|function|\}|\]\])$/;

/** Finds everything that a line would run, through chains, substitutions, wrappers and nested shells. */
export async function analyse(line: string, dialect: Dialect = 'bash'): Promise<Analysis> {
  const { commands: _, ...empty } = emptyScript();
  const analysis: Analysis = { ...empty, parts: [] };

  async function addScript(script: Script, outer: Pick<CommandPart, 'piped' | 'origins' | 'implied'>, depth: number) {
    analysis.writes.push(...script.writes);
    analysis.reads.push(...script.reads);
    analysis.forkBomb ||= script.forkBomb;
    analysis.understood &&= script.understood;
    for (const command of script.commands) {
      const [piped, origins] = [
        [...outer.piped, ...command.piped],
        [...outer.origins, command],
      ];
      await addPart({ ...command, implied: outer.implied, piped, origins }, depth);
    }
  }

  async function addPart(part: CommandPart, depth: number): Promise<void> {
    const [name] = part.words;
    const tooMuch = depth > maxNesting || analysis.parts.push(part) > maxParts;
    if (tooMuch || (name?.dynamic && !/\/[\w.+-]+$/.test(name.text))) analysis.understood = false;
    if (tooMuch) return;
    for (const inner of [...unwrap(part.words), ...scriptOnInput(part)]) {
      if ('words' in inner) await addPart({ ...part, ...inner, implied: part.implied || inner.implied }, depth + 1);
      else {
        // What an expansion yields is read as code here, and could be anything.
        if (inner.line.dynamic) analysis.understood = false;
        const piped = isShell(programOf(part.words)) && readsInput(part) ? [] : part.piped;
        await addScript(await parse(inner.line.text, 'bash'), { ...part, piped }, depth + 1);
      }
    }
  }

  await addScript(await parse(line, dialect), { piped: [], origins: [] }, 0);
  return analysis;
}

/** The grammar is loaded only for a line that is more than plain words. */
async function parse(line: string, dialect: Dialect): Promise<Script> {
  // PowerShell's backslash separates a path, and escapes nothing.
  if (dialect === 'powershell' && line.includes('\\')) {
    return { ...(await parse(line.replaceAll('\\', '/'), dialect)), understood: false };
  }
  const split = splitWords(line);
  if ('words' in split) {
    const words = split.words.map((text) => ({ text }));
    const [first = { text: '' }] = words;
    const plain = split.literal && !isAssignment(first) && !keywords.test(first.text);
    const understood =
      dialect !== 'powershell' || !/[@,'"]|^(?:iex|invoke-|start|cmd|powershell|pwsh)/i.test(line.trim());
    if (plain || dialect === 'plain')
      return { ...emptyScript(), understood, commands: [{ variables: [], words, piped: [] }] };
  }
  const script = await (await import('./grammar.ts')).parseBash(line);
  return { ...script, understood: script.understood && dialect === 'bash' };
}

function readsInput({ words }: CommandPart): boolean {
  return shellOperand(words.slice(1)).kind === 'input';
}

/** The script that a shell gets on its input, as far as the line shows it. */
function scriptOnInput(part: CommandPart): { line: Word }[] {
  const program = programOf(part.words);
  if (!isShell(program) && program !== 'source' && program !== '.') return [];
  const { kind, word } = shellOperand(part.words.slice(1));
  const sources = kind === 'input' ? part.piped : word?.text.startsWith('<(') ? (word.from ?? []) : [];
  if (kind === 'input' && part.input) return [{ line: part.input }];
  if (sources.length === 0) return [];
  const printed = sources.flatMap(({ words, input }) =>
    /^(?:echo|printf)$/.test(programOf(words))
      ? words.slice(1).filter(({ text }) => !/^-[neE]+$/.test(text))
      : (input ?? []),
  );
  return [{ line: { ...joinWords(printed), dynamic: true } }];
}
