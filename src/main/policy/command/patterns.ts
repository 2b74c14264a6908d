import { quoteWords, splitWords } from '../../checkout/shell/words.ts';
import { wildcard } from '../decide.ts';
import type { CommandPart } from './analyse.ts';
import { programOf, type Word } from './script.ts';
import { isAssignment, isShell, unwrap } from './wrappers.ts';

/** Variables that cannot make a program run other code. */
const harmlessVariable =
  /^(?:TZ|LANG|LANGUAGE|LC_[A-Z]+|CI|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|DEBUG|PORT|NODE_ENV|RUST_(?:BACKTRACE|LOG)|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|HASHSEED)|GO(?:OS|ARCH)|CGO_ENABLED)$/;
const gitValued = /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env|attr-source))$/;

/** A word with a space in it keeps its quotes, so that it cannot pass for two. */
const spell = (words: string[]) => words.map((text) => (/^$|\s/.test(text) ? `'${text}'` : text)).join(' ');
const textsOf = (words: Word[]) => words.map(({ text }) => text);

function normalise(pattern: string): string {
  const split = splitWords(pattern);
  return 'words' in split ? spell(split.words) : pattern.trim();
}

function fits(pattern: string, line: string): boolean {
  return wildcard(pattern, line) || (pattern.endsWith(' *') && wildcard(pattern.slice(0, -2), line));
}

/** An allow pattern matches a command only as it is written. */
export function allows(pattern: string, { variables, words }: CommandPart): boolean {
  if (pattern.trim() === '*') return true;
  // Any other variable in front has to be named by the pattern, as in `FOO=* npm test`.
  const [, prefix = '', wanted = ''] = /^((?:\w+=\* )*)(.*)$/s.exec(normalise(pattern)) ?? [];
  const named = (name: string) => harmlessVariable.test(name) || prefix.split('=* ').includes(name);
  return variables.every(named) && fits(wanted, spell(textsOf(words)));
}

/** An ask or deny pattern also matches a command's other spellings. `maybe` means that it depends on an expansion. */
export function restricts(pattern: string, { words }: CommandPart): boolean | 'maybe' {
  const literal = restrictsAsWritten(pattern, words);
  // Claude Code writes `rm:*` for `rm *`.
  return literal === true || !/:\*\s*$/.test(pattern)
    ? literal
    : restrictsAsWritten(pattern.replace(/:\*\s*$/, ' *'), words) || literal;
}

function restrictsAsWritten(pattern: string, words: Word[]): boolean | 'maybe' {
  const wanted = normalise(pattern);
  const forms = [words, ...withoutLeadingOptions([{ text: programOf(words) }, ...words.slice(1)])];
  if (forms.some((form) => fits(wanted, spell(textsOf(form))))) return true;
  const [head = ''] = wanted.split('*');
  const couldBecome = (start: string) => head.startsWith(start) || (start.startsWith(head) && /\*./.test(wanted));
  return head !== '' && forms.flatMap(knownStart).some(couldBecome) ? 'maybe' : false;
}

/** The text of a command up to its first expansion, if it has one among its arguments. */
function knownStart(words: Word[]): string[] {
  const at = words.findIndex(({ dynamic }, index) => dynamic && index > 0);
  return at < 0 ? [] : [`${spell(textsOf(words.slice(0, at)))} ${words[at]?.text.replace(/[$`*?[{<>].*/s, '')}`];
}

/** The command as it reads from each word that could be its subcommand, since an option may take a value. */
function withoutLeadingOptions(words: Word[]): Word[][] {
  const forms = [words];
  const isOption = (at: number) => /^[-+]/.test(words[at]?.text ?? '');
  const takesValue = (text = '') => (words[0]?.text === 'git' ? gitValued.test(text) : /^-[^=]+$/.test(text));
  const follows = (at: number) => isOption(at - 1) || takesValue(words[at - 2]?.text);
  for (let at = 2; at < Math.min(words.length, 40) && follows(at); at++) {
    const isGitValue = words[0]?.text === 'git' && takesValue(words[at - 1]?.text);
    if (!isGitValue) forms.push(words.toSpliced(1, at - 1));
  }
  return forms;
}

const runsAnything =
  /^(?:i?python|py|pypy|node|nodejs|deno|bun|tsx|ts-node|ruby|irb|perl|php|lua|luajit|java|jshell|groovy|julia|elixir|tclsh|r|rscript|pwsh|powershell|cmd|osascript|[gm]?awk|sed|find|ssh|source|\.|npx|bunx|uvx|env|xargs|eval|exec)[\d.]*$/;
const hasSubcommands =
  /^(?:git|gh|npm|pnpm|yarn|cargo|go|pip3?|uv|poetry|pipenv|conda|docker|kubectl|make|just|gradlew?|mvn|dotnet|bundle|gem|brew|apt(?:-get)?|composer|mix|ruff|terraform|aws|gcloud)$/;

/** The pattern that a card offers as "always allow". It is never one that would let arbitrary code through. */
export function suggest({ variables, words }: Pick<CommandPart, 'variables' | 'words'>): string | undefined {
  const program = programOf(words);
  const texts = textsOf(words);
  const prefixed = variables.some((name) => !harmlessVariable.test(name));
  const isName = (at: number) => /^[\w.][\w:./@-]*$/.test(texts[at] ?? '');
  const leading = (count: number) => [...texts.slice(0, count), '*'].join(' ');
  const open = isShell(program) || runsAnything.test(program) || unwrap(words).length > 0;
  const takesCode = open && (texts.length === 1 || texts.includes('-') || texts.includes('-s'));
  const exact =
    takesCode || words.some(({ text, dynamic }) => dynamic || /[*'\n]/.test(text)) ? undefined : quoteWords(texts);
  if (prefixed || !words[0] || isAssignment(words[0]) || !/^[\w./-]+$/.test(words[0].text)) return undefined;
  if (/^python/.test(program) && texts[1] === '-m' && isName(2)) return leading(3);
  // A runner, such as `npx` or `uv run`, is as open as what it is given to run.
  const [inner] = unwrap(words);
  if (inner && 'words' in inner && inner.implied && exact) {
    const runner = texts.slice(0, -inner.words.length);
    const rest = suggest(inner);
    return rest?.endsWith(' *') ? `${quoteWords(runner)} ${rest}` : rest && exact;
  }
  if (open) return unwrap(words).length === 0 && isName(1) && /\.\w+$/.test(texts[1] ?? '') ? leading(2) : exact;
  if (!hasSubcommands.test(program)) return leading(1);
  const length = /^(?:run|run-script|exec|x|dlx)$/.test(texts[1] ?? '') ? 3 : 2;
  return isName(1) && isName(length - 1) ? leading(length) : exact;
}
