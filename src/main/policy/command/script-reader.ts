import type { Node } from 'web-tree-sitter';
import { splitWords, unescapeQuoted } from '../../checkout/shell/words.ts';
import { ansiWord, emptyScript, joinWords, type Script, type ShellCommand, type Word } from './script.ts';

const maxDepth = 200;
const maxCommands = 1000;

/** Nodes that only hold other statements. */
const structure =
  /^(?:program|list|subshell|compound_statement|negated_command|do_group|(?:if|while|case)_statement|(?:elif|else)_clause|case_item|variable_assignments|ERROR)$/;
const wordLike =
  /^(?:word|number|string|raw_string|ansi_c_string|translated_string|concatenation|extglob_pattern|\w*expansion|brace_expression|\w+_substitution)$/;
const redirect = /_redirect$/;

/** Reads a syntax tree into a `Script`, which is not understood wherever the grammar and a real shell could disagree. */
export class ScriptReader {
  private readonly script = emptyScript();
  private depth = 0;

  /** `inputs` has the text of the here-documents that were taken out of the line, by the name put in their place. */
  constructor(
    private readonly line: string,
    private readonly inputs = new Map<string, Word>(),
  ) {}

  read(root: Node): Script {
    this.markUnclearIf(mayDisagree(root, this.line));
    this.statement(root, []);
    return this.script;
  }

  /** Returns the commands in it. */
  private statement(node: Node, piped: ShellCommand[]): ShellCommand[] {
    const { commands } = this.script;
    const first = commands.length;
    if (this.depth < maxDepth && first < maxCommands) {
      this.depth++;
      this.visit(node, piped);
      this.depth--;
    } else this.script.understood = false;
    return commands.slice(first);
  }

  private visit(node: Node, piped: ShellCommand[]): void {
    const { type, namedChildren: children } = node;
    if (type === 'command') this.command(node, piped);
    else if (type === 'redirected_statement') this.redirected(node, piped);
    else if (redirect.test(type)) this.redirect(node, []);
    else if (type === 'pipeline') this.pipeline(children, piped);
    else if (wordLike.test(type)) this.word(node);
    else if (structure.test(type) || type === 'comment') {
      for (const child of children) this.statement(child, piped);
    } else this.construct(node, piped);
  }

  private pipeline(stages: Node[], piped: ShellCommand[]): void {
    let upstream = piped;
    for (const stage of stages) upstream = [...upstream, ...this.statement(stage, upstream)];
  }

  /** An assignment, a loop, a test or a function can change what other commands do, so it is a command itself. */
  private construct(node: Node, piped: ShellCommand[]): void {
    const inner = this.nested(node, piped);
    const [head = ''] = node.text.split(/[;\n]/);
    this.script.commands.push({ variables: [], words: head.split(/\s+/).map((text) => ({ text })), piped: [] });
    if (node.type !== 'function_definition') return;
    const name = node.childForFieldName('name')?.text;
    const callsItself = inner.some(({ words }) => words[0]?.text === name);
    this.script.forkBomb ||= callsItself && /(?<![|&>])[|&](?![|&>])/.test(node.text);
  }

  /** Finds the statements and substitutions inside something whose own meaning is not followed. */
  private nested(node: Node, piped: ShellCommand[] = []): ShellCommand[] {
    const first = this.script.commands.length;
    const waiting = [...node.namedChildren];
    for (const child of waiting) {
      const holdsCommands =
        structure.test(child.type) || /^command$|^pipeline$|_statement$|_redirect$|_substitution$/.test(child.type);
      if (holdsCommands) this.statement(child, piped);
      else if (child.namedChildCount > 0) waiting.push(...child.namedChildren);
      else this.markUnclearIf(child.type !== 'raw_string' && /(?<!\\)(?:`|[$<>]\()/.test(child.text));
    }
    return this.script.commands.slice(first);
  }

  private command(node: Node, piped: ShellCommand[]): void {
    const command: ShellCommand = { variables: [], words: [], piped };
    const words: Node[] = [];
    this.checkGaps(node.children);
    for (const child of node.children) {
      if (child.type === 'variable_assignment') {
        command.variables.push(child.childForFieldName('name')?.text ?? '');
        this.nested(child);
      } else if (!redirect.test(child.type))
        words.push(child.type === 'command_name' ? (child.firstChild ?? child) : child);
    }
    command.words = this.words(words, [...piped, command]);
    this.script.commands.push(command);
    for (const child of node.children) if (redirect.test(child.type)) this.redirect(child, [command]);
  }

  private redirected(node: Node, piped: ShellCommand[]): void {
    const body = node.childForFieldName('body');
    const commands = body ? this.statement(body, piped) : [];
    // The grammar drops the dash of `python - <<END`.
    const dash = body && /^[ \t]+-[ \t]*$/.test(this.line.slice(body.endIndex, body.nextSibling?.startIndex));
    if (dash) commands.at(-1)?.words.push({ text: '-' });
    this.checkGaps(node.children.slice(dash ? 1 : 0));
    for (const child of node.namedChildren) if (child.id !== body?.id) this.redirect(child, commands);
  }

  private redirect(node: Node, commands: ShellCommand[]): void {
    const last = commands.at(-1);
    if (node.type === 'heredoc_redirect') return void this.heredoc(node, commands);
    if (!redirect.test(node.type)) return void this.statement(node, commands);
    this.checkGaps(node.children);
    const operator = node.children.find((child) => !child.isNamed)?.type ?? '';
    const operands = node.namedChildren.filter(({ type }) => type !== 'file_descriptor');
    const words = this.words(operands, commands);
    const target = operator.endsWith('-') ? undefined : words.shift();
    // The grammar takes all that follows a redirect for its target, but the rest are arguments.
    if (last) last.words.push(...words);
    else this.markUnclearIf(words.length > 0);
    if (!target) return;
    if (operator.startsWith('<'))
      for (const command of commands) command.piped = [...command.piped, ...(target.from ?? [])];
    const input = operator === '<<<' ? target : operator === '<' && this.inputs.get(target.text);
    if (input && last) last.input = input;
    else if (operands[0]?.type === 'process_substitution') return;
    else if (operator === '<') this.script.reads.push(target);
    else if (operator.includes('>') && !(operator === '>&' && /^(?:\d+|-)$/.test(target.text)))
      this.script.writes.push(target);
  }

  private heredoc(node: Node, commands: ShellCommand[]): void {
    const last = commands.at(-1);
    const marker = node.namedChildren.find(({ type }) => type === 'heredoc_start')?.text ?? '';
    const quoted = /['"\\]/.test(marker);
    const ending = marker.replace(/['"\\]/g, '');
    this.markUnclearIf(!/^(['"]?)\\?[\w.-]+\1$/.test(marker));
    for (const child of node.namedChildren) {
      if (child.type === 'heredoc_body') {
        const from = quoted ? [] : this.expansionsIn(child);
        // The grammar takes a first line that starts with a backslash for an argument.
        const text = this.line.slice(this.line.indexOf('\n', node.startIndex) + 1, child.endIndex);
        if (last) last.input = { text, from };
        this.markUnclearIf(child.text.split('\n').some((line) => line.trim() === ending));
      } else if (child.type === 'heredoc_end') {
        const before = this.line.slice(this.line.lastIndexOf('\n', child.startIndex) + 1, child.startIndex);
        this.markUnclearIf(/[^\t]/.test(before) || /[^\n]/.test(this.line.charAt(child.endIndex)));
      } else if (child.text.startsWith('\n')) this.markUnclearIf(true);
      else if (wordLike.test(child.type)) last?.words.push(this.word(child));
      else if (!/^(?:heredoc_start|file_descriptor)$/.test(child.type)) this.redirect(child, commands);
    }
  }

  /** The grammar does not see backquotes in a here-document, nor every `$(`. */
  private expansionsIn(body: Node): ShellCommand[] {
    const expansions = body.namedChildren.filter(({ type }) => type !== 'heredoc_content');
    const rest = expansions.reduce((text, child) => text.replace(child.text, ''), body.text);
    this.markUnclearIf(/`|\$[([{]|\\\n/.test(rest.replace(/\\[^\n]/g, '')));
    return expansions.flatMap((child) => this.word(child).from ?? []);
  }

  /** Neighbours with only a line continuation between them are one word. */
  private words(nodes: Node[], writers: ShellCommand[]): Word[] {
    const words: Word[] = [];
    for (const [index, node] of nodes.entries()) {
      const gap = this.line.slice(nodes[index - 1]?.endIndex ?? 0, node.startIndex);
      // The `$` of `$"text"` only asks for a translation.
      const word = node.text === '$' && this.line[node.endIndex] === '"' ? { text: '' } : this.word(node, writers);
      const start = index > 0 && /^(?:\\\n)*$/.test(gap) ? words.pop() : undefined;
      words.push(start ? joined([start, word]) : word);
    }
    return words;
  }

  private word(node: Node, writers: ShellCommand[] = []): Word {
    const { type, text, namedChildren: children } = node;
    if (type === 'raw_string') return { text: text.slice(1, -1) };
    if (type === 'string_content') {
      this.markUnclearIf(/`|\$[([{]/.test(text.replace(/\\./gs, '')));
      return { text: unescapeQuoted(text) };
    }
    if (type === 'ansi_c_string') return ansiWord(text);
    if (type === 'string')
      return { ...joined(children.map((child) => this.word(child))), text: unescapeQuoted(text.slice(1, -1)) };
    if (type === 'concatenation') return joined(node.children.map((child) => this.word(child, writers)));
    if (type.endsWith('_substitution')) {
      const piped = text.startsWith('>') ? writers : [];
      return { text, dynamic: true, from: children.flatMap((child) => this.statement(child, piped)) };
    }
    if (type === 'simple_expansion' || type === 'brace_expression' || /^\$\{\w+\}$/.test(text))
      return { text, dynamic: true };
    if (type.endsWith('expansion') || children.length > 0) {
      // Arithmetic and the richer expansions can set variables, and run commands that a variable's value holds.
      const from = this.nested(node);
      this.script.commands.push({ variables: [], words: [{ text: ':' }, { text }], piped: [] });
      return { text, dynamic: true, from };
    }
    const split = splitWords(text);
    const [only] = 'words' in split && split.words.length === 1 && !/^\s/.test(text) ? split.words : [];
    this.markUnclearIf(only === undefined);
    return { text: only ?? text, dynamic: /[$*?[{]/.test(text.replace(/\\./gs, '')) };
  }

  private checkGaps(nodes: Node[]): void {
    for (const [index, node] of nodes.slice(1).entries()) {
      this.markUnclearIf(!/^(?:[ \t]|\\\n)*$/.test(this.line.slice(nodes[index]?.endIndex, node.startIndex)));
    }
  }

  private markUnclearIf(doubtful: boolean): void {
    if (doubtful) this.script.understood = false;
  }
}

const joined = (pieces: Word[]) => joinWords(pieces, '');

const quoted = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;

/** The kinds of node that bash may read otherwise than the grammar does, each with the test for when. */
const doubts: Record<string, (node: Node, line: string) => boolean> = {
  // The grammar takes an escaped space or line break for a gap, but after one `#` is part of a word.
  comment: ({ startIndex }, line) => /(?:[^ \t\n;&|(]|\\.)$/s.test(line.slice(0, startIndex).slice(-2)),
  variable_assignment: ({ text }) => /^[^=]*=\\?\s/.test(text),
  // Bash finds the closing backquote and removes escapes first, and only then reads what is between.
  command_substitution: ({ text }) => text.endsWith('`') && /`|\\[$"\\\n]/.test(text.slice(text.indexOf('`') + 1, -1)),
  // To bash, `[` is a program like any other, so an operator or a line break ends it. In `[[`, `<(` runs a command.
  test_command: ({ text }) => (text.startsWith('[[') ? /[<>]\(/ : /[\n;&|<>]|\s#/).test(text.replace(quoted, '')),
  // To bash, a `$` before a space is only a dollar sign.
  simple_expansion: ({ text }) => /\$[\s\\]/.test(text),
  // Within double quotes, the single ones in `${a:-'…'}` quote nothing.
  expansion: ({ text }) => /[<>]\(/.test(text) || (text.includes("'") && /`|\$\(/.test(text)),
  // The grammar reads a first line that starts with a backslash as more of the command.
  heredoc_redirect: ({ text }) => /^[^\n]*\n\\/.test(text),
  // Bash expands the target of `>&` twice.
  file_redirect: ({ text }) => /^\d*>&.*[$`(]/s.test(text),
};

/** The grammar is made for editors and accepts much. This is true where a real shell could run something else. */
function mayDisagree(root: Node, line: string): boolean {
  if (root.hasError || /[^\P{Cc}\n\t]/u.test(line)) return true;
  return root.descendantsOfType(Object.keys(doubts)).some((node) => doubts[node.type]?.(node, line));
}
