import { sources } from '../job.ts';
import type { Statement, Syntax } from './statements.ts';

export interface DeclaredTest {
  /** Its own name, without those of its suites. */
  title: string;
  file: string;
  line: number;
}

export function syntaxOf(path: string): Syntax | undefined {
  return (['script', 'python', 'go', 'rust'] as const).find((syntax) => sources[syntax].test(path));
}

/** Each matches at the start of a line of source, and at the start of a statement's text. */
const declarations: Record<Syntax, RegExp> = {
  script:
    /^[ \t]*(?:await\s+)?(?:t\s*\.\s*)?[xf]?(?:it|test)(?:\s*\.\s*\w+)*\s*\(\s*(['"`])(?<title>(?:\\.|(?!\1).)*)\1/gm,
  python: /^(?:@ .* |[ \t]*)(?:async\s+)?def\s+(?<title>test\w*)/gm,
  go: /^func\s+(?<title>(?:Test(?!Main\b)|Fuzz)\w*)/gm,
  rust: /^(?:# \[ .*? \] )*[ \t]*#\s*\[\s*(?:\w+\s*:\s*:\s*)?test\b[^\]]*\](?:\s*#\s*\[[^\]]*\])*\s*(?:pub\s+)?(?:async\s+)?fn\s+(?<title>\w+)/gm,
};

const titleIn = (match: RegExpMatchArray) => match.groups?.title?.replace(/\\(['"`\\])/g, '$1') ?? '';

/** The tests that a file names. One that is made in a loop or from a table is not among them under its real name. */
export function declaredTests(file: string, text: string): DeclaredTest[] {
  const syntax = syntaxOf(file);
  let [line, counted] = [1, 0];
  return [...(syntax ? text.matchAll(declarations[syntax]) : [])].map((match) => {
    for (; counted < match.index; counted++) if (text[counted] === '\n') line++;
    return { title: titleIn(match), file, line };
  });
}

export function titleOf({ text }: Statement, syntax: Syntax): string | undefined {
  const [match] = text.slice(0, 20_000).matchAll(declarations[syntax]);
  return match?.index === 0 ? titleIn(match) : undefined;
}

/** The titles that a runner's name for a test may have been made from: its own, and those of its suites and parents. */
export function titlesIn(name: string): string[] {
  return [name, ...name.split(' > '), ...name.replace(/\[.*/s, '').split(/::|[./]/)];
}
