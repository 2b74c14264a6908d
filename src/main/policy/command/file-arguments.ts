import { programOf, type Word } from './script.ts';

/** The programs whose first operand is a pattern or a script, each with its usual options that take the next word. */
const takesText = new Map<string, RegExp>([
  ...['grep', 'egrep', 'fgrep'].map((name) => [name, /^-[a-zA-Z]*[ABCm]$|^--(?:include|exclude(?:-dir)?)$/] as const),
  ...['awk', 'gawk', 'mawk'].map((name) => [name, /^-[Fv]$/] as const),
  ['rg', /^-[a-zA-Z]*[ABCmgtT]$|^--(?:glob|type)$/],
  ['sed', /^-l$/],
]);

/** With one of these the text comes from an option, and every operand is a file. */
const givesText = /^-[a-zA-Z]*[ef]|^--(?:reg|exp|source|files?(?:=|$))/;
const beforeText = /^-[a-dg-zA-Z]*e$|^--(?:regexp|expression)$/;

function firstOperand(args: string[], takesValue: RegExp): number {
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (arg === '--') return at + 1;
    if (takesValue.test(arg)) at++;
    else if (!/^-./.test(arg)) return at;
  }
  return -1;
}

/** A command's arguments without those that are only text, such as the `process.env` that grep looks for. */
export function fileArguments(words: Word[]): Word[] {
  const [program, rest] = [programOf(words), words.slice(1)];
  const args = rest.map(({ text }) => text);
  const takesValue = takesText.get(program);
  const first = takesValue && !args.some((arg) => givesText.test(arg)) ? firstOperand(args, takesValue) : -1;
  const isText = (at: number) =>
    at === first ||
    program === 'tr' ||
    (program === 'cut' && args[at - 1] === '-d') ||
    (takesValue && beforeText.test(args[at - 1] ?? ''));
  // An expansion may give several words.
  return rest.filter(({ dynamic }, at) => dynamic || !isText(at));
}
