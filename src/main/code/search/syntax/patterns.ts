import type { NapiConfig, SgNode } from '@ast-grep/napi';
import { messageOf } from '../../../../shared/errors.ts';
import type { Hit } from '../../../host/search.ts';
import type { SyntaxLanguage } from './languages.ts';
import { parse } from './parse.ts';

export interface StructuralHit extends Hit {
  /** The text of each variable, by its spelling in the pattern. */
  captures: Record<string, string>;
}

const variables = /\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*/g;
const longestText = 200;

export class Pattern {
  private readonly config: NapiConfig;

  constructor(
    private readonly source: string,
    private readonly language: SyntaxLanguage,
  ) {
    // On its own, `f(x)` is a declaration in C and `a.f(x)` a conversion in Go. People mean the call.
    const pattern = this.isCall() ? { context: this.asStatement(source), selector: 'call_expression' } : source;
    this.config = { rule: { pattern } };
  }

  find(path: string, text: string): StructuralHit[] {
    return parse(this.language, text)
      .findAll(this.config)
      .map((node) => ({
        path,
        line: node.range().start.line + 1,
        text: shorten(node.text()),
        captures: this.captures(node, text),
      }));
  }

  /** Why ast-grep will not take it at all. */
  refusal(): string | undefined {
    try {
      this.find('', '');
      return undefined;
    } catch (error) {
      const reason = messageOf(error).split('\n').at(-1)?.replace(/^\W+/, '');
      return reason?.includes('Multiple AST nodes') ? 'it has several statements, and must be one' : reason;
    }
  }

  /** Its first syntax error. ast-grep tolerates some, so this only explains why nothing matched. */
  syntaxError(): string | undefined {
    const readings = [this.asCode('x'), this.asCode('')].flatMap((code) => [code, this.asStatement(code)]);
    const errors = readings.map((code) => syntaxErrorIn(parse(this.language, code)));
    return errors.every(Boolean) ? errors[0] : undefined;
  }

  private captures(node: SgNode, text: string): Record<string, string> {
    const named = [...new Set(this.source.match(variables))].filter((variable) => /^\$+[A-Z]/.test(variable));
    return Object.fromEntries(
      named.map((variable) => {
        const name = variable.replace(/^\$+/, '');
        const nodes = variable.startsWith('$$$') ? node.getMultipleMatches(name) : [node.getMatch(name)];
        return [
          variable,
          shorten(text.slice(nodes[0]?.range().start.index ?? 0, nodes.at(-1)?.range().end.index ?? 0)),
        ];
      }),
    );
  }

  private isCall(): boolean {
    if (!['c', 'cpp', 'go'].includes(this.language.grammar)) return false;
    const code = this.asCode('x');
    return (
      parse(this.language, this.asStatement(code))
        .find({ rule: { kind: 'call_expression' } })
        ?.text() === code
    );
  }

  private asCode(many: string): string {
    return this.source.replace(variables, (variable) =>
      variable.startsWith('$$$') ? many : variable.replace(/^\$+/, ''),
    );
  }

  private asStatement(code: string): string {
    const [before, after] = this.language.aroundStatement ?? ['', ''];
    return before + code + after;
  }
}

function syntaxErrorIn(node: SgNode): string | undefined {
  if (node.kind() === 'ERROR') return `the parser gives up at \`${shorten(node.text())}\``;
  if (node.text() === '' && node.parent() && node.kind() !== ';') return `\`${String(node.kind())}\` is missing`;
  return node.children().map(syntaxErrorIn).find(Boolean);
}

function shorten(code: string): string {
  const line = code.slice(0, longestText * 4).replace(/\s*\n\s*/g, ' ');
  return line.length > longestText || code.length > longestText * 4 ? `${line.slice(0, longestText)}…` : line;
}
