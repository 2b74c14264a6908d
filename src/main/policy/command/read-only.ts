import type { Analysis, CommandPart } from './analyse.ts';
import { fileArguments } from './file-arguments.ts';
import type { Word } from './script.ts';

/** What a line of known read-only commands looks at. The sandbox, and not this reading, is what keeps it to that. */
export interface Reading {
  /** Its arguments and inputs, any of which may name a file. */
  operands: Word[];
  /** The folders that it changes to. */
  folders: string[];
  /** A program other than git may print what is in a file. */
  readsFiles: boolean;
  /** It may reach files that it does not name, through a pattern or a folder. */
  searches?: boolean;
  /** What git prints, if it runs. */
  git?: 'names' | 'content';
  /** Git operands, which may name a file that only the history has. */
  gitPaths: string[];
  /** Git operands that could be the id of a file's content. */
  objectIds: string[];
}

interface Program {
  readsFiles?: boolean;
  /** An argument with which it writes, runs another program or never ends. */
  unless?: RegExp;
  onlyIf?(args: string[]): boolean;
}

const operandsOf = (args: string[]) => args.filter((arg) => !arg.startsWith('-'));
const named = (names: string, program: Program) => names.split(' ').map((name) => [name, program] as const);

const address = String.raw`(?:\d+|\$|/[^/\\;\n]*/)`;
const sedCommand = String.raw`(?:${address}(?:,(?:${address}|\+\d+))?)?(?:[pdq=]|s/(?:[^/\\\n]|\\.)*/(?:[^/\\\n]|\\.)*/[gpI\d]*)`;
const printingSedScript = new RegExp(`^${sedCommand}(?:; *${sedCommand})*;?$`);

const programs = new Map<string, Program>([
  ...named('ls pwd cd echo printf true false test basename dirname realpath readlink stat du date uname seq tr', {}),
  ...named('cat head tac nl wc cut paste comm cmp diff column od grep egrep fgrep jq', { readsFiles: true }),
  ...named('md5sum sha1sum sha256sum shasum', { readsFiles: true }),
  // What these two go on to run is a part of the line, and is judged by itself.
  ['xargs', {}],
  ['find', { unless: /^-(?:delete|fls|fprint|ok)/ }],
  ['tree', { unless: /^-[a-zA-Z]*[oR]/ }],
  ['file', { readsFiles: true, unless: /^-[a-zA-Z]*C|^--co/ }],
  ['tail', { readsFiles: true, unless: /^-\w*[fF]|^--f/ }],
  ['sort', { readsFiles: true, unless: /^-[a-zA-Z]*o|^--(?:o|co)/ }],
  ['rg', { readsFiles: true, unless: /^--(?:pre|hostname-bin)(?:=|$)/ }],
  ['uniq', { readsFiles: true, onlyIf: (args) => operandsOf(args).length < 2 }],
  [
    'sed',
    { readsFiles: true, unless: /^-(?![nEr]+$)/, onlyIf: (args) => printingSedScript.test(operandsOf(args)[0] ?? '') },
  ],
]);

const gitNames =
  /^(?:status|shortlog|rev-parse|rev-list|ls-files|ls-tree|describe|merge-base|name-rev|show-ref|for-each-ref|check-ignore)$/;
const listingOption = /^(?:-[arvl]+|-n\d*|--(?:all|remotes|verbose|show-current|no-color|sort=.*|format=.*))$/;
const filteringOption = /^(?:-l|--(?:list|contains|no-contains|merged|no-merged|points-at))$/;
/** These write, run a program, or show as text what the sandbox has git treat as binary. Git takes any unique start of a name. */
const gitRefuses = /^--(?:ou|ext|te|no-ind|bin|conte|op|he)|^-[a-zA-Z]*[aO]/;
const showsPatch = /^-[a-zA-Z]*[pucLUSG]|^--(?:pat|unif|cc|dd|word-diff|color-words|diff-merges|remerge|func|check)/;

function gitShows([verb = '', ...args]: string[]): Reading['git'] {
  if (gitNames.test(verb))
    return args.some((arg) => /^--(?:ou|he)/.test(arg) || (verb === 'status' && /^-\w*v|^--v/.test(arg)))
      ? undefined
      : 'names';
  if (verb === 'remote') return args.every((arg) => arg === '-v') ? 'names' : undefined;
  if (verb === 'branch' || verb === 'tag') {
    const filters = args.some((arg) => filteringOption.test(arg));
    const lists = (arg: string) =>
      listingOption.test(arg) || (filters && /^[^-]/.test(arg)) || filteringOption.test(arg);
    return args.every(lists) && !(verb === 'tag' && args.some((arg) => /^-[arv]/.test(arg))) ? 'names' : undefined;
  }
  if (args.some((arg) => gitRefuses.test(arg))) return undefined;
  if (/^(?:diff|show|blame|grep)$/.test(verb)) return 'content';
  const isLog =
    verb === 'log' ||
    (verb === 'stash' && /^(?:list|show)$/.test(args[0] ?? '')) ||
    (verb === 'reflog' && /^(?:show$|-|$)/.test(args[0] ?? ''));
  if (!isLog || args.some((arg) => arg.startsWith('-L'))) return undefined;
  return args.some((arg) => showsPatch.test(arg)) ? 'content' : 'names';
}

function addGit(reading: Reading, words: Word[]): boolean {
  const args = words.map(({ text }) => text);
  while (/^(?:--no-pager|-P|-C)$/.test(args[0] ?? ''))
    if (args.shift() === '-C') reading.folders.push(args.shift() ?? '');
  const shown = gitShows(args);
  // The grammar marks `HEAD@{1}` as an expansion, which it is not.
  if (!shown || words.some(({ text, dynamic }) => dynamic && !/^[\w/~^.-]*@\{\w+\}[\w~^.]*$/.test(text))) return false;
  if (reading.git !== 'content') reading.git = shown;
  // What `git grep` looks for is text, and it finds only tracked files unless a revision is named.
  reading.gitPaths.push(...args.filter((arg) => args[0] !== 'grep' || arg.includes(':')));
  const ids = operandsOf(args).flatMap((arg) => arg.match(/(?<=^|\.\.|-g)[\da-f]{4,}(?=$|\.\.|\^\{)/gi) ?? []);
  if (/^(?:diff|show|grep)$/.test(args[0] ?? '')) reading.objectIds.push(...ids);
  return true;
}

function addPart(reading: Reading, { variables, words: [name, ...words] }: CommandPart): boolean {
  // `$@` stands for what xargs adds.
  const expands = words.some(({ text, dynamic }) => dynamic && text !== '$@' && /[$`]|^[<>]\(/.test(text));
  if (!name || expands || variables.some((variable) => !/^(?:TZ|LANG|LC_[A-Z]+)$/.test(variable))) return false;
  const args = words.map(({ text }) => text);
  reading.operands.push(...fileArguments([name, ...words]));
  if (name.text === 'git') return addGit(reading, words);
  const program = programs.get(name.text);
  if (!program || args.some((arg) => program.unless?.test(arg)) || program.onlyIf?.(args) === false) return false;
  if (name.text === 'cd') reading.folders.push(args.length === 1 && args[0] !== '-' ? (args[0] ?? '') : '~');
  reading.readsFiles ||= Boolean(program.readsFiles);
  const recurses =
    /grep$|^diff$/.test(name.text) && args.some((arg) => /^-[a-zA-Z]*[rRd]|^--(?:rec|der|dir)/.test(arg));
  if (recurses || /^(?:rg|find|xargs|cd)$/.test(name.text) || words.some(({ dynamic }) => dynamic))
    reading.searches = true;
  return true;
}

/** Absent unless every command in the line is known only to read. */
export function readingOf({ parts, writes, reads, understood }: Analysis): Reading | undefined {
  if (!understood || parts.length === 0 || writes.some(({ text }) => text !== '/dev/null')) return undefined;
  if (reads.some(({ dynamic }) => dynamic)) return undefined;
  const reading: Reading = {
    operands: [...reads],
    folders: [],
    readsFiles: reads.length > 0,
    gitPaths: [],
    objectIds: [],
  };
  return parts.every((part) => addPart(reading, part)) ? reading : undefined;
}

const gitManages =
  /^(?:add|rm|mv|restore|reset|commit|switch|checkout|branch|tag|stash|merge|rebase|cherry-pick|revert|fetch|pull|push)$/;

/** Whether each command in the line changes git's data, or only reads, without printing what is in a file. */
export function onlyManagesGit(analysis: Analysis): boolean {
  const printsNoFile = (part: CommandPart) => {
    const reading = readingOf({ ...analysis, parts: [part], writes: [] });
    const namesFile = reading?.operands.some(({ text }) => !/^(?:-|\+?\d+$)/.test(text));
    if (reading) return reading.git !== 'content' && !(reading.readsFiles && (reading.searches || namesFile));
    const [name, verb = '', ...args] = part.words.map(({ text }) => text);
    const showsChanges = args.some((arg) => /^(?:show|-[pvi]+|--patch|--verbose|--interactive|-x|--exec.*)$/.test(arg));
    return name === 'git' && gitManages.test(verb) && !showsChanges;
  };
  return analysis.understood && analysis.parts.every(printsNoFile);
}
