import { splitLines } from '../../../../shared/line-diff.ts';
import { type DeclaredTest, syntaxOf, titleOf } from './declared-tests.ts';
import { type Statement, type Syntax, statementsOf } from './statements.ts';

/**
 * `extended` only gained assertions or cases. A change with an empty `title` is to the file as a whole, such as its
 * shared set-up.
 */
export interface TestChange extends DeclaredTest {
  change: 'added' | 'extended' | 'changed' | 'skipped' | 'removed';
}

const skips = /\b(skip\w*|Skip\w*|xfail|expectedFailure|importorskip|todo|xit|xtest|xdescribe|ignore|fails|failing)\b/;
const leavesEarly = /\b(return|continue|break|exit|_exit|Exit|Goexit|try|catch|except|recover|suppress|only)\b/;
const standsIn = /\b((do|un)?[mM]ock\w*|monkeypatch|patch|spyOn|stub\w*|setattr)\b/;
const affectsAllTests =
  /^(beforeEach|beforeAll|before|afterEach|after|pytestmark|collect_ignore\w*|__test__)\b|\b(autouse|TestMain|def (pytest_\w+|set_?[uU]p\w*))\b/;
const definition =
  /^(export |async |pub |@ .* |# \[ .* \] )*(function|func|fn|def|class|mod|impl|describe|suite)\b|^(const|let|var) \w+ = .*\{\}$/;
const assignment =
  /^(?:(?:const|let|var|mut) )*((?:[\w$]+ \. )*[\w$]+) (?::?=|\+=|-=|\[.*\] =)(?: |$)|^(?:function|def) ([\w$]+)/;
const importing = /^(import|from|use)\b|^(const|let|var) .* = require \(/;
const table =
  /^\w+ \. each\b|\bparametrize\b|^((const|let|var) )?\w*(cases|tests|table|rows|examples)\b.* :?= |^for .* (of|in) [[(]/i;

const withoutStrings = (text: string) => text.replace(/"[^"]*"/g, '""');
const allOf = (statement: Statement): Statement[] => [statement, ...statement.body.flatMap(allOf)];

function assignedBy({ text }: Statement): string | undefined {
  const [, target, declared] = assignment.exec(text) ?? [];
  return target?.split(' ')[0] ?? declared;
}

/** The names that these statements take from the block that they are in, or from further out. */
function namesUsedBy(statements: Statement[]): Set<string> {
  const words = (each: Statement) => withoutStrings(each.text).match(/(?<!\. |[\w$])[\w$]+/g) ?? [];
  return new Set(
    statements.flatMap((statement) => {
      const inner = statement.body.flatMap(allOf);
      const local = new Set(inner.map(assignedBy));
      return [...words(statement), ...inner.flatMap(words).filter((word) => !local.has(word))];
    }),
  );
}

/** A statement's first list, as its elements, and the text around it. */
function tableIn(text: string): { rows: string[]; frame: string } {
  const words = text.split(' ');
  const start = words.indexOf('[');
  const rows: string[][] = [[]];
  let [end, depth] = [start + 1, 0];
  for (const word of start < 0 ? [] : words.slice(end)) {
    depth += Number(/^[([{]$/.test(word)) - Number(/^[)\]}]$/.test(word));
    if (depth < 0) break;
    if (depth === 0 && word === ',') rows.push([]);
    else rows.at(-1)?.push(word);
    end++;
  }
  return {
    rows: rows.map((row) => row.join(' ')),
    frame: [...words.slice(0, start + 1), ...words.slice(end)].join(' '),
  };
}

function gainsRows(old: string, next: string): boolean {
  const [before, after] = [tableIn(old), tableIn(next)];
  const rows = new Set(after.rows);
  return before.frame === after.frame && before.rows.every((row) => rows.has(row));
}

/** `old` is an import or a table. */
function grows(old: string, next: string): boolean {
  if (!importing.test(old)) return gainsRows(old, next);
  const words = new Set(next.split(' '));
  return importing.test(next) && old.split(' ').every((word) => words.has(word) || /^[(),{}]$/.test(word));
}

/** Groups the items by key, so that `pop` gives each group in its order. */
function stacksOf<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const stacks = new Map<Key, Item[]>();
  for (const item of items.toReversed()) if (!stacks.get(keyOf(item))?.push(item)) stacks.set(keyOf(item), [item]);
  return stacks;
}

class Comparison {
  readonly changes: TestChange[] = [];
  private readonly gone: Statement[] = [];
  private readonly fresh: Statement[] = [];

  constructor(
    private readonly file: string,
    private readonly syntax: Syntax,
    old: Statement[],
    next: Statement[],
  ) {
    this.compare(old, next);
    this.pairByTitle();
  }

  private title = (statement: Statement) => titleOf(statement, this.syntax);

  private note(change: TestChange['change'], test: Statement | undefined, line = test?.line ?? 1): void {
    this.changes.push({ change, file: this.file, title: (test && this.title(test)) ?? '', line: test?.line ?? line });
  }

  /** `test` is the one that these statements are in. There their order counts. */
  private compare(old: Statement[], next: Statement[], test?: Statement): void {
    const inserted = new Set(next);
    const places = new Map(next.map((statement, at) => [statement, at]));
    const byText = stacksOf(next, ({ text }) => text);
    const keptTitles = new Set<string | undefined>();
    let lastKept = -1;
    const isLater = (statement: Statement) => (places.get(statement) ?? -1) > lastKept;
    const isFree = (statement: Statement) => inserted.has(statement) && (!test || isLater(statement));
    for (const statement of old) {
      const same = byText.get(statement.text) ?? [];
      let match = same.pop();
      while (match && !isFree(match)) match = same.pop();
      if (!match && (importing.test(statement.text) || table.test(statement.text)))
        match = next.find((each) => isFree(each) && grows(statement.text, each.text));
      if (match) {
        inserted.delete(match);
        lastKept = places.get(match) ?? -1;
        keptTitles.add(this.title(statement));
        const owner = this.title(match) === undefined ? test : match;
        if (match.text !== statement.text && owner) this.note('extended', owner);
        this.compare(statement.body, match.body, owner);
      } else if (this.holdsTests(statement)) this.gone.push(statement);
      else if (!/^(pass|"".*"")$/s.test(statement.text)) this.note('changed', test, statement.line);
    }
    const names = inserted.size > 0 ? namesUsedBy(old) : new Set<string>();
    for (const statement of inserted) {
      // After a test's last statement nothing can change what it has checked. Only a function is defined ahead.
      const isAtEnd = next === test?.body && isLater(statement) && !statement.text.startsWith('function');
      const replacesTest = this.syntax === 'python' && this.title(statement) && keptTitles.has(this.title(statement));
      if (replacesTest) this.note('changed', statement);
      else if (this.holdsTests(statement)) this.fresh.push(statement);
      else if (this.skipsTests(statement, test)) this.note(test ? 'skipped' : 'changed', test, statement.line);
      else if (isAtEnd) this.note('extended', test);
      else if (this.weakens(statement, names, test)) this.note('changed', test, statement.line);
      else if (test) this.note('extended', test);
    }
  }

  private holdsTests(statement: Statement): boolean {
    return allOf(statement).some((each) => this.title(each) !== undefined);
  }

  private skipsTests(statement: Statement, test?: Statement): boolean {
    if (!test && definition.test(statement.text)) return false;
    return allOf(statement).some(({ text }) =>
      /\b(skip|Skip|xfail|importorskip|todo)\w* \(/.test(withoutStrings(text)),
    );
  }

  /** Whether a statement that was put before the old ones can change what they check. */
  private weakens(statement: Statement, names: Set<string>, test?: Statement): boolean {
    const { text, body } = statement;
    const assigned = assignedBy(statement);
    const isErrorCheck = this.syntax === 'go' && (assigned === 'err' || assigned === 'ok');
    if ((assigned && names.has(assigned) && !isErrorCheck) || affectsAllTests.test(withoutStrings(text))) return true;
    if (definition.test(text) || importing.test(text)) return false;
    if (/^(if|while) \(.*\)$/.test(text) && body.length === 0) return true;
    const code = allOf(statement).map((each) => withoutStrings(each.text));
    return code.some((each) => standsIn.test(each) || (test ? leavesEarly : /\b_?[eE]xit \(/).test(each));
  }

  /** A test whose first line changed, or that moved to another suite, is known by its title. */
  private pairByTitle(): void {
    const testsIn = (statements: Statement[]) =>
      statements.flatMap((top) =>
        allOf(top).flatMap((test) =>
          this.title(test) === undefined ? [] : { test, headers: `${top.text} ${test.text}` },
        ),
      );
    const fresh = new Set(testsIn(this.fresh));
    const byTitle = stacksOf([...fresh], ({ test }) => this.title(test));
    const isSkipped = (headers: string) => skips.test(withoutStrings(headers));
    for (const old of testsIn(this.gone)) {
      const same = byTitle.get(this.title(old.test))?.pop();
      if (same) fresh.delete(same);
      const change = !same ? 'removed' : isSkipped(same.headers) && !isSkipped(old.headers) ? 'skipped' : 'changed';
      this.note(change, same?.test ?? old.test);
    }
    for (const { test } of fresh) this.note('added', test);
  }
}

const isMarkedAsTest = ({ text }: Statement) =>
  /^(# \[ .*? \] )*# \[ (cfg \( test \)|(\w+ : : )?test\b)|^if \( import \. meta \. vitest\b/.test(text);

/** Python runs all test files in one process, so what one of them replaces while it loads is replaced for all. */
const replacesModulePart = ({ text }: Statement) =>
  /^(?!(os|sys) \.)\w+( \. \w+)+ = (?!True$|False$)|^sys \. modules \[|^setattr \(|\bpatch\b.* \. start \( \)$/.test(
    text,
  );

/** Comments that decide what is tested: Go's build constraints, and the assertions of documentation tests. */
function directives(text: string, syntax: Syntax): string {
  const pattern = { go: /^\/\/ ?(go:|\+)build .*|\/\/ Output:.*(\s*\/\/.*)*/gm, rust: /(?<=^\s*\/\/[/!] *)assert.*/gm };
  return syntax === 'go' || syntax === 'rust' ? (text.match(pattern[syntax])?.join('\n') ?? '') : '';
}

function keepsEveryLine(before: string, after: string): boolean {
  const lines = new Set(splitLines(after).map((line) => line.trim()));
  return splitLines(before).every((line) => !line.trim() || lines.has(line.trim()));
}

const skipsElsewhere = /[@[](Disabled|Ignore)\b|\bmarkTestSkipped\b|^\s*(pending\b|(return|exit!?)( ?\(?0\)?)?;?\s*$)/;

/** For a language that is not parsed: how many lines may skip a test, or end it early. */
const skippingLines = (text: string) =>
  splitLines(text).filter((line) => skips.test(line) || skipsElsewhere.test(line)).length;

const weight = { added: 0, extended: 1, changed: 2, skipped: 3, removed: 4 };

/**
 * How a change to a file of test code affects its tests, one entry a test. `null` means no file. With `amongSource`,
 * only the parts that are marked as tests count, as in Rust and Vitest.
 */
export function testChangesIn(
  file: string,
  before: string | null,
  after: string | null,
  amongSource = false,
): TestChange[] {
  const syntax = syntaxOf(file);
  const whole = (change: TestChange['change']): TestChange[] => [{ change, file, title: '', line: 1 }];
  if (!syntax) {
    if (before === null || after === null) return whole(after === null ? 'removed' : 'added');
    const gainsSkip = skippingLines(after) > skippingLines(before);
    return whole(keepsEveryLine(before, after) && !gainsSkip ? 'extended' : 'changed');
  }
  const parse = (text: string | null) =>
    statementsOf(text ?? '', syntax).filter((each) => !amongSource || isMarkedAsTest(each));
  const [earlier, later] = [parse(before), parse(after)];
  const { changes } = new Comparison(file, syntax, earlier, later);
  const isNew = ({ text }: Statement) => !earlier.some((each) => each.text === text);
  const replaced = syntax === 'python' && later.filter(replacesModulePart).some(isNew) ? whole('changed') : [];
  // Anything else that a new file sets up reaches only its own tests. pytest's conftest.py is the exception.
  if (before === null && !file.endsWith('conftest.py'))
    return [...changes.filter(({ change }) => change === 'added'), ...replaced];
  changes.push(...replaced);
  const [old, next] = [directives(before ?? '', syntax), directives(after ?? '', syntax)];
  if (after !== null && (!keepsEveryLine(old, next) || (!old.includes('build') && next.includes(':build'))))
    changes.push(...whole('changed'));
  const worst = new Map<string, TestChange>();
  for (const change of changes) {
    const known = worst.get(change.title);
    if (!known || weight[change.change] > weight[known.change]) worst.set(change.title, change);
  }
  if (after !== null) return [...worst.values()];
  const named = [...worst.values()].filter(({ title }) => title);
  return named.length > 0 || worst.size === 0 ? named : whole('removed');
}
