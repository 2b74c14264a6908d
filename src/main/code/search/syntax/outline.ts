import type { SgNode } from '@ast-grep/napi';
import type { SyntaxLanguage } from './languages.ts';
import { parse } from './parse.ts';

/** Lines and columns count from 1. `line` and `column` are those of the name. */
export interface OutlineSymbol {
  name: string;
  kind: string;
  line: number;
  column: number;
  endLine: number;
  /** How many symbols enclose it. */
  depth: number;
}

const callable = /function|method|constructor|lambda|func_literal|closure/;

export function outlineOf(language: SyntaxLanguage, text: string): OutlineSymbol[] {
  const any = Object.keys(language.symbols).map((kind) => ({ kind }));
  if (any.length === 0) return [];
  const symbols: OutlineSymbol[] = [];
  let enclosing: { kind: string; end: number }[] = [];
  for (const node of parse(language, text).findAll({ rule: { any } })) {
    const { start, end } = node.range();
    enclosing = enclosing.filter((outer) => outer.end > start.index);
    const name = nameOf(node);
    const kind = kindOf(node, language, enclosing.at(-1)?.kind);
    if (!name || !kind) continue;
    const at = name.range().start;
    const place = { line: at.line + 1, column: at.column + 1, endLine: end.line + (end.column > 0 ? 1 : 0) };
    symbols.push({ name: name.text(), kind, ...place, depth: enclosing.length });
    enclosing.push({ kind, end: end.index });
  }
  return symbols;
}

/** Nothing for a local variable, or for C's `struct point` where it is only used. */
function kindOf(node: SgNode, language: SyntaxLanguage, outer: string | undefined): string | undefined {
  const kind = language.symbols[String(node.kind())];
  if (String(node.kind()).endsWith('_specifier') && !node.field('body')) return undefined;
  if (kind === 'function' && outer === 'class') return 'method';
  if (kind !== 'variable' && kind !== 'constant') return kind;
  if (callable.test(String(node.field('value')?.kind()))) return 'function';
  return node.ancestors().some((above) => callable.test(String(above.kind()))) ? undefined : kind;
}

/** C wraps a name in declarators, one for each `*`, `&`, `[]` and `()`. */
function nameOf(node: SgNode): SgNode | undefined {
  const reference = node.kind() === 'reference_declarator' ? node.children().at(-1) : undefined;
  const inner = node.field('name') ?? node.field('declarator') ?? node.field('left') ?? reference;
  if (!inner) return undefined;
  return /^(\w*(?<!qualified_)identifier|destructor_name|operator_name)$/.test(String(inner.kind()))
    ? inner
    : nameOf(inner);
}
