import type { Location, WorkspaceEdit } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { sourceText } from '../client/texts.ts';
import { pathOf } from '../client/uris.ts';
import { spotsOf } from './places.ts';
import { type Asking, askServer, orFail } from './query.ts';
import { openCompanions, pinpoint, type Target } from './target.ts';
import { wordAt } from './words.ts';
import { changesOf, isTextEdit, stepsOf } from './workspace-edit.ts';

const mostFiles = 500;

/** Renamed where it is imported, a symbol would only get an alias there. */
async function atItsDeclaration(asking: Asking, target: Target) {
  const { server, signal } = asking;
  const given = await pinpoint(asking, target);
  const [spot, second] = spotsOf(
    await server.ask<Location[]>('textDocument/definition', given, signal).catch(() => null),
  );
  const text = spot && server.documents.textOf(pathOf(server.checkout, spot.uri) ?? '');
  const isSame = text && !second && wordAt(text.split('\n'), spot.position) === target.name;
  return isSame ? { textDocument: { uri: spot.uri }, position: spot.position } : given;
}

/** The changes that rename a symbol, and the files that have the name and were left alone. Nothing is written. */
export function rename(checkout: Checkout, target: Target, newName: string, outer: AbortSignal) {
  const asked = askServer(checkout, target.path, outer, async (asking) => {
    const { server, signal } = asking;
    const mentions = await openCompanions(asking, target);
    const params = { ...(await atItsDeclaration(asking, target)), newName };
    const ask = async () => stepsOf((await server.ask<WorkspaceEdit>('textDocument/rename', params, signal)) ?? {});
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
    const moved = changes.find(({ path, before }) => {
      const known = server.documents.textOf(path);
      return before && known !== undefined && known !== sourceText(before);
    });
    if (moved) throw new Error(`${moved.path} changed in the meantime`);
    const places = steps.filter(isTextEdit).reduce((sum, { edits }) => sum + edits.length, 0);
    return { changes, places, spared: mentions.filter((path) => !changes.some((change) => change.path === path)) };
  });
  return orFail(asked, 'Nothing was renamed. lsp_references finds the places to edit.');
}
