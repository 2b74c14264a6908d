import type { Location, WorkspaceEdit } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { pathOf, sourceText } from '../client/convert.ts';
import { wordAt } from '../names.ts';
import { serverLocationsOf } from './locations.ts';
import { askServer, type QueryContext, withoutFallback } from './query.ts';
import { openFilesWithName, positionParams, type SymbolTarget } from './target.ts';
import { changesOf, documentChangesOf, isTextEdit } from './workspace-edit.ts';

const mostFiles = 500;

/** Renaming a symbol where it is imported would only give it an alias, so the declaration is renamed. */
async function atItsDeclaration(context: QueryContext, target: SymbolTarget) {
  const { server, signal } = context;
  const given = await positionParams(context, target);
  const [found, second] = serverLocationsOf(
    await server.ask<Location[]>('textDocument/definition', given, signal).catch(() => null),
  );
  const text = found && server.documents.textOf(pathOf(server.checkout, found.uri) ?? '');
  const isSame = text && !second && wordAt(text.split('\n'), found.position) === target.name;
  return isSame ? { textDocument: { uri: found.uri }, position: found.position } : given;
}

/** The changes that rename a symbol, and the files that have the name and were left alone. Nothing is written. */
export function rename(checkout: Checkout, target: SymbolTarget, newName: string, outer: AbortSignal) {
  const asked = askServer(checkout, target.path, outer, async (context) => {
    const { server, signal } = context;
    const withName = await openFilesWithName(context, target, 'every');
    const params = { ...(await atItsDeclaration(context, target)), newName };
    const ask = async () =>
      documentChangesOf((await server.ask<WorkspaceEdit>('textDocument/rename', params, signal)) ?? {});
    let steps = await ask();
    if (steps.length > mostFiles)
      throw new Error(`It would change ${steps.length} files, and the limit is ${mostFiles}`);

    // A server reads a closed file in its own way, and may count a byte order mark or another encoding differently.
    const paths = steps.filter(isTextEdit).flatMap(({ textDocument }) => pathOf(checkout, textDocument.uri) ?? []);
    if (paths.some((path) => server.documents.textOf(path) === undefined)) {
      await server.documents.show(paths);
      steps = await ask();
    }
    const changes = await changesOf(checkout, steps);
    if (changes.length === 0) throw new Error(`${server.name} found nothing to rename there`);
    const stale = changes.find(({ path, before }) => {
      const known = server.documents.textOf(path);
      return before && known !== undefined && known !== sourceText(before);
    });
    if (stale) throw new Error(`${stale.path} changed in the meantime`);
    const places = steps.filter(isTextEdit).reduce((sum, { edits }) => sum + edits.length, 0);
    return { changes, places, unchanged: withName.filter((path) => !changes.some((change) => change.path === path)) };
  });
  return withoutFallback(asked, 'Nothing was renamed. lsp_references finds the places to edit.');
}
