import { posix } from 'node:path';
import type { Analysis, CommandPart } from './analyse.ts';
import { braceAlternatives, type CommandFolders, onWindows, resolvePath } from './paths.ts';
import { programOf, type ShellCommand, type Word } from './script.ts';
import { isShell, shellOperand } from './wrappers.ts';

const maxFolders = 5;
const programs =
  /^(?:sudo|sudoedit|su|doas|pkexec|run0|systemctl|shutdown|reboot|halt|poweroff|mkfs(?:\..+)?|mke2fs|[sc]?fdisk|diskpart|format-volume|(?:stop|restart)-computer)$/;
const removers = /^(?:rm|remove-item|ri|rd|del)$/;
const downloaders = /^(?:curl|wget2?|fetch|aria2c|https?|xh|iwr|irm|invoke-(?:webrequest|restmethod))$/;
const interpreters = /^(?:python[\d.]*|perl|ruby|node|php|iex|invoke-expression)$/;
const harmlessDevices = /^\/dev\/(?:null|zero|full|u?random|tty|std(?:out|err)|fd\/\d+|shm\/.+)$/;
const disks = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop)/;

/** Names what a line does that no mode and no rule allows. */
export function refusal({ parts, writes, forkBomb }: Analysis, places: CommandFolders): string | undefined {
  if (forkBomb) return 'a fork bomb';
  if (writes.some(({ text }) => disks.test(posix.normalize(text)))) return 'writing to a disk device';
  const downloads = new Set(parts.flatMap(({ words, origins }) => (downloaders.test(programOf(words)) ? origins : [])));
  // A `cd` may or may not have taken effect, so the last few folders that the line has visited all count.
  const folders = [places.cwd];
  for (const part of parts) {
    const program = programOf(part.words);
    const args = part.words.slice(1);
    const paths = (text: string) => folders.map((cwd) => resolvePath(text, { ...places, cwd }));
    if (programs.test(program)) return program;
    if (removers.test(program) && removesAll(args, paths, places)) return 'removing the root or home folder';
    if (program === 'dd' && args.some(({ text }) => text.startsWith('of=') && paths(text.slice(3)).some(isDevice))) {
      return 'dd to a device';
    }
    if (codeSources(part).some((command) => downloads.has(command))) return 'a download piped into a shell';
    if (program === 'cd' || program === 'pushd') {
      folders.push(paths(args.find(({ text }) => !text.startsWith('-'))?.text ?? '~').at(-1) ?? '');
      if (folders.length > maxFolders) folders.splice(1, 1);
    }
  }
  return undefined;
}

const isDevice = (path: string) => path.startsWith('/dev/') && !harmlessDevices.test(path);

function removesAll(args: Word[], paths: (text: string) => string[], places: CommandFolders): boolean {
  const fold = (path: string) => (onWindows(places) ? path.toLowerCase() : path);
  const home = fold(resolvePath('~', places));
  const texts = args.flatMap(({ text }) => braceAlternatives(text));
  if (!texts.some((text) => /^-[a-zA-Z]*[rR]|^--r/.test(text))) return false;
  const holdsHome = (path: string) => {
    const names = fold(path).split('/');
    while (names.length > 0 && /^(?:\.?\*+)?$/.test(names.at(-1) ?? '')) names.pop();
    return `${home}/`.startsWith(`${names.join('/')}/`);
  };
  return [...new Set(texts)].some((text) => text && !text.startsWith('-') && paths(text).some(holdsHome));
}

/** The commands whose output this part would run as code. */
function codeSources({ words, piped, input }: CommandPart): ShellCommand[] {
  const program = programOf(words);
  const args = words.slice(1);
  const onInput = [...piped, ...(input?.from ?? [])];
  if (program === 'eval') return args.flatMap(({ from }) => from ?? []);
  if (isShell(program) || program === 'source' || program === '.') {
    const { kind, word } = shellOperand(args);
    return kind === 'input' || word?.text === '$@' ? onInput : (word?.from ?? []);
  }
  const takesInput = args.length === 0 || args[0]?.text === '-';
  return interpreters.test(program) && takesInput ? onInput : (words[0]?.from ?? []);
}
