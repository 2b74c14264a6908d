import type { TextDocumentEdit, TextEdit, WorkspaceEdit } from 'vscode-languageserver-types';
import type { FileChange } from '../../../checkout/changes/change.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { inFile, textFileAt } from '../../../checkout/files/edit/guard.ts';
import { filesOf } from '../../../checkout/files/files.ts';
import { withLineFeeds } from '../../../checkout/files/text-file.ts';
import { dependencyFolders } from '../../search/generated-folders.ts';
import { pathOf } from '../client/convert.ts';

type DocumentChange = NonNullable<WorkspaceEdit['documentChanges']>[number];

export function documentChangesOf({ documentChanges, changes }: WorkspaceEdit): DocumentChange[] {
  return (
    documentChanges ??
    Object.entries(changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri, version: null }, edits }))
  );
}

export const isTextEdit = (step: DocumentChange): step is TextDocumentEdit => 'textDocument' in step;

/** Ranges refer to the text before any of the edits. Those at one position keep their order. */
function edited(path: string, bytes: Buffer, edits: TextEdit[]): Buffer {
  const file = textFileAt(path, bytes);
  const starts = [0, ...[...file.text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const offset = ({ line, character }: TextEdit['range']['start']) =>
    Math.min((starts[line] ?? Infinity) + character, (starts[line + 1] ?? file.text.length + 1) - 1);
  const spans = edits
    .map(({ range, newText }) => ({ start: offset(range.start), end: offset(range.end), text: withLineFeeds(newText) }))
    .sort((a, b) => a.start - b.start);
  if (spans.some(({ start, end }, index) => end < start || start < (spans[index - 1]?.end ?? 0))) {
    throw new Error(`The language server's edits to ${path} overlap`);
  }
  return inFile(path, () => file.splice(spans));
}

/** Applies a server's edit in memory. Rejects if any of its steps is not possible. */
export async function changesOf(checkout: Checkout, steps: DocumentChange[]): Promise<FileChange[]> {
  const files = new Map<string, FileChange & { mode?: number }>();
  async function fileAt(uri: string) {
    const inside = pathOf(checkout, uri);
    if (!inside) throw new Error('It would change a file outside the project');
    const { path, bytes = null, stat } = await filesOf(checkout).load(inside, { exact: true });
    if (path.split('/').some((name) => dependencyFolders.includes(name)))
      throw new Error(`It would change ${path}, which is a dependency's`);
    const file = files.get(path) ?? { path, before: bytes, after: bytes, mode: stat?.mode };
    files.set(path, file);
    return file;
  }

  for (const step of steps) {
    if (isTextEdit(step)) {
      const file = await fileAt(step.textDocument.uri);
      if (!file.after) throw new Error(`${file.path} does not exist`);
      file.after = edited(file.path, file.after, step.edits as TextEdit[]);
    } else if (step.kind === 'delete') {
      const file = await fileAt(step.uri);
      Object.assign(file, { after: null, beforeMode: file.mode });
    } else {
      const from = step.kind === 'rename' ? await fileAt(step.oldUri) : undefined;
      const to = await fileAt(step.kind === 'rename' ? step.newUri : step.uri);
      if (to.after && step.options?.ignoreIfExists) continue;
      if (to.after) throw new Error(`It would overwrite ${to.path}`);
      Object.assign(to, { after: from?.after ?? Buffer.alloc(0), afterMode: from?.mode, movedFrom: from?.path });
      if (from) Object.assign(from, { after: null, beforeMode: from.mode });
    }
  }
  return [...files.values()]
    .filter(({ before, after }) => (before && after ? !before.equals(after) : before !== after))
    .map(({ mode, ...change }) => change)
    .sort((a, b) => a.path.localeCompare(b.path));
}
