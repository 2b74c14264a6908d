import { type DocumentSymbol, type Position, type SymbolInformation, SymbolKind } from 'vscode-languageserver-types';
import { outline } from '../../search/syntax/syntax.ts';
import { positionAt, uriOf } from '../client/convert.ts';
import { occurrences, qualifiedParts } from '../names.ts';
import type { QueryContext } from './query.ts';

/** A symbol that a file defines. `position` is that of its name. */
export interface Declaration {
  name: string;
  kind: string;
  position: Position;
  /** The names of the symbols around it, outermost first. */
  within: string[];
  /** It is inside a function. */
  local?: boolean;
}

const kindNames = new Map<number, string>(
  Object.entries(SymbolKind).map(([name, kind]) => [kind, name.replace(/\B[A-Z]/g, ' $&').toLowerCase()]),
);

export const kindName = (kind: number) => kindNames.get(kind) ?? 'symbol';

/** Some servers point at the start of the whole declaration, or at the comment above it. */
function nameFrom(lines: string[], name: string, start: Position): Position {
  const found = occurrences(lines.slice(start.line, start.line + 10), qualifiedParts(name).at(-1) ?? name);
  const next = found.find(({ line, character }) => line > 0 || character >= start.character);
  return next ? { line: start.line + next.line, character: next.character } : start;
}

export async function askDeclarations({ server, signal }: QueryContext, path: string): Promise<Declaration[]> {
  const lines = server.documents.textOf(path)?.split('\n') ?? [];
  const flatten = (symbols: (DocumentSymbol | SymbolInformation)[], within: string[], local: boolean): Declaration[] =>
    symbols.flatMap((symbol) => {
      const [name, kind] = [symbol.name, kindName(symbol.kind)];
      if ('location' in symbol) {
        const position = nameFrom(lines, name, symbol.location.range.start);
        return { name, kind, position, within: symbol.containerName ? [symbol.containerName] : [] };
      }
      const inner = flatten(
        symbol.children ?? [],
        [...within, name],
        local || /function|method|constructor/.test(kind),
      );
      return [{ name, kind, position: nameFrom(lines, name, symbol.selectionRange.start), within, local }, ...inner];
    });
  const textDocument = { uri: uriOf(server.checkout, path) };
  const symbols = await server.ask<DocumentSymbol[] | SymbolInformation[]>(
    'textDocument/documentSymbol',
    { textDocument },
    signal,
  );
  return flatten(symbols ?? [], [], false).sort(
    (a, b) => a.position.line - b.position.line || a.position.character - b.position.character,
  );
}

const declaring =
  /^\s*(?:[\w@]+\s+){0,4}?(class|struct|enum|interface|trait|module|defmodule|object|type|data|record|function|func|fun|fn|defn|defp|def|sub|proc)[!*-]?\s+(?:[\w]+[.:])*([\p{L}_$][\p{L}\p{N}_$-]*[?!]?)|^\s*([\w-]+)\s*\(\)\s*\{/u;

/** Without a server: from the syntax tree, or in a language that has no grammar here, by matching each line. */
export async function guessDeclarations(path: string, text: string): Promise<{ items: Declaration[]; method: string }> {
  const lines = text.split('\n');
  const symbols = await outline(path, text);
  if (symbols) {
    const around: string[] = [];
    const items = symbols.map(({ name, kind, depth, ...point }) => {
      around.splice(depth, around.length, name);
      return { name, kind, position: positionAt(lines, point), within: around.slice(0, depth) };
    });
    return { items, method: 'syntax search' };
  }
  const items = lines.flatMap((content, line) => {
    const [, kind = 'function', afterKeyword, shellFunction] = declaring.exec(content.slice(0, 500)) ?? [];
    const name = afterKeyword ?? shellFunction;
    return name ? { name, kind, position: nameFrom(lines, name, { line, character: 0 }), within: [] } : [];
  });
  return { items, method: 'text search' };
}

/** Those that `symbol` names, which may be qualified as in `Cart.total`. */
export function named(declarations: Declaration[], symbol: string): Declaration[] {
  const wanted = `.${qualifiedParts(symbol).join('.')}`;
  const fitting = declarations.filter(({ name, within }) =>
    `.${[...within, name].flatMap(qualifiedParts).join('.')}`.endsWith(wanted),
  );
  const outer = fitting.filter(({ local }) => !local);
  return outer.length > 0 ? outer : fitting;
}
