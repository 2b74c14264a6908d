export type Syntax = 'script' | 'python' | 'go' | 'rust';

/** A statement, without the layout, comments and choice of quotes that a formatter may change. */
export interface Statement {
  /** Its tokens with a space between them. A block in it, such as a callback's body, is `{}`. */
  text: string;
  line: number;
  /** The statements of those blocks. */
  body: Statement[];
}

const comment = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const quoted = String.raw`"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'`;
const regex = String.raw`(?<=[(,=:!&|?[] ?)\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/`;
const rest = String.raw`[\p{L}\p{N}_$]+|=>|&&|\|\||[=!<>:+*-]=+|\S`;

const patterns = {
  script: [comment, String.raw`${quoted}|\x60(?:\\[^]|[^\x60\\])*\x60|${regex}`],
  python: [String.raw`#.*|\\\n`, `"""[^]*?"""|'''[^]*?'''|${quoted}`],
  go: [comment, String.raw`${quoted}|\x60[^\x60]*\x60`],
  rust: [comment, String.raw`r#+"[^]*?"#+|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'`],
};

interface Token {
  text: string;
  line: number;
  /** For the first token of a line: how far it is indented. */
  indent?: number;
}

function tokensOf(source: string, syntax: Syntax): Token[] {
  const [skipped, strings] = patterns[syntax];
  const tokens: Token[] = [];
  let [line, indent]: [number, number | undefined] = [1, 0];
  for (const [text, newLine, ignored, string] of source.matchAll(
    new RegExp(`(\\n[ \\t]*)|(${skipped})|(${strings})|${rest}`, 'gu'),
  )) {
    if (newLine) indent = newLine.length - 1;
    else if (!ignored) {
      const plain = string && /^['"`]/.test(text) ? `"${text.slice(1, -1).replace(/\\(['"])/g, '$1')}"` : text;
      tokens.push({ text: plain, line, indent });
      indent = undefined;
    }
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
  }
  return tokens;
}

const opensBlock =
  /^(export |default |async |pub (\( \w+ \) )?)*(if|else|for|while|loop|do|try|finally|switch|select|match|class|function|func|fn|mod|impl)\b/;
/** The rows of a Go test's table are read as statements, so that one more row is an addition. */
const opensTable = /^(var )?\w*(cases|tests|table|list)\w* :?= (map )?\[|:?= (map )?\[ \w* ?\] struct\b/i;
const withoutAttributes = (text: string) => text.replace(/^(# \[ .*? \] )+/, '');
const goesOnAfter = /^(=|:=|\+|&&|\|\||\.|\?|=>)$/;
const goesOnBefore = /^(\.|\?|:|\+|&&|\|\|)$/;

/** Reads statements up to the bracket that closes their block. An arrow function's expression ends at a comma too. */
function readBlock(tokens: Token[], cursor: { at: number }, syntax: Syntax, isExpression = false): Statement[] {
  const statements: Statement[] = [];
  let [words, body, line, depth]: [string[], Statement[], number, number] = [[], [], 0, 0];
  const finish = () => {
    if (words.at(-1) === ',') words.pop();
    if (words.length > 0) statements.push({ text: words.join(' '), line, body });
    [words, body] = [[], []];
  };
  for (let token = tokens[cursor.at]; token; token = tokens[cursor.at]) {
    const { text } = token;
    const last = words.at(-1) ?? '';
    const isAttribute =
      words[0] === '@' ? !words.includes('def') && !words.includes('class') : words[0] === '#' && last === ']';
    const startsLine =
      token.indent !== undefined && !goesOnAfter.test(last) && !goesOnBefore.test(text) && !isAttribute;
    if (depth === 0 && words.length > 0 && (startsLine || text === ';' || (isExpression && text === ','))) {
      finish();
      if (isExpression) break;
    }
    if (depth === 0 && /^[)\]}]$/.test(text)) break;
    cursor.at++;
    if (text === ';' && depth === 0) continue;
    if (words.length === 0) line = token.line;
    const head = () => withoutAttributes(`${words.slice(0, 200).join(' ')} `);
    const isBlock = () =>
      /^(\)|=>|\|\|?)$/.test(last) ||
      (depth === 0 && (opensBlock.test(head()) || (syntax === 'go' && opensTable.test(head()))));
    if (text === '{' && syntax !== 'python' && isBlock()) {
      body.push(...readBlock(tokens, cursor, syntax));
      cursor.at++;
      words.push('{}');
    } else if (text === '=>' && syntax === 'script' && tokens[cursor.at]?.text !== '{') {
      body.push(...readBlock(tokens, cursor, syntax, true));
      words.push('=>', '{}');
    } else {
      if (/^[)\]}]$/.test(text) && last === ',') words.pop();
      depth += Number(/^[([{]$/.test(text)) - Number(/^[)\]}]$/.test(text));
      words.push(text);
      // A Python body on its header's line is a block like any other.
      if (syntax === 'python' && text === ':' && depth === 0 && /^(@|def|async)$/.test(words[0] ?? '')) finish();
    }
  }
  finish();
  return statements;
}

function nestByIndent(statements: Statement[], tokens: Token[]): Statement[] {
  const indents = new Map(
    tokens.flatMap(({ line, indent }) => (indent === undefined ? [] : [[line, indent] as const])),
  );
  const top: Statement[] = [];
  const open: { statement: Statement; indent: number }[] = [];
  for (const statement of statements) {
    const indent = indents.get(statement.line) ?? Infinity;
    indents.delete(statement.line);
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    (open.at(-1)?.statement.body ?? top).push(statement);
    if (statement.text.endsWith(':')) open.push({ statement, indent });
  }
  return top;
}

/** Enough of a parse to compare two versions of a test. It accepts any text. */
export function statementsOf(source: string, syntax: Syntax): Statement[] {
  const tokens = tokensOf(source.replace(/\r\n?/g, '\n'), syntax);
  const statements: Statement[] = [];
  // A bracket that closes nothing is passed over.
  for (const cursor = { at: 0 }; cursor.at < tokens.length; cursor.at++)
    statements.push(...readBlock(tokens, cursor, syntax));
  return syntax === 'python' ? nestByIndent(statements, tokens) : statements;
}
