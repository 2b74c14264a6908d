import { type Diagnostic, Range } from 'vscode-languageserver-types';
import type { Server } from '../client/server.ts';

type Point = { line: number; offset: number };
type Reply = { body?: { start: Point; end: Point; text: string; code?: number; category: string }[] };

/** Asks the TypeScript behind typescript-language-server directly. */
export async function tsserverDiagnostics(server: Server, uri: string, signal: AbortSignal): Promise<Diagnostic[]> {
  const replies = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map(async (kind) => {
    const command = { command: 'typescript.tsserverRequest', arguments: [kind, { file: uri }] };
    const reply = await server.ask<Reply>('workspace/executeCommand', command, signal);
    if (!reply?.body) throw new Error(`${server.name} gave no diagnostics`);
    return reply.body;
  });
  return (await Promise.all(replies)).flat().map(({ start, end, text, code, category }) => ({
    range: Range.create(start.line - 1, start.offset - 1, end.line - 1, end.offset - 1),
    severity: category === 'error' ? 1 : category === 'warning' ? 2 : 4,
    message: text,
    source: 'ts',
    code,
  }));
}
