import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
  Hover,
  Location,
} from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { searchDefinition, searchReferences } from './fallback.ts';
import { inOrder, readLocations, serverLocationsOf } from './locations.ts';
import { askServer, withoutFallback, withTextSearchFallback } from './query.ts';
import { openFilesWithName, positionParams, type SymbolTarget } from './target.ts';

const longestHover = 4000;

function askLocations(
  checkout: Checkout,
  target: SymbolTarget,
  signal: AbortSignal,
  kind: 'definition' | 'references',
  more = {},
) {
  return askServer(checkout, target.path, signal, async (context) => {
    await openFilesWithName(context, target, kind === 'references' ? 'every' : 'some');
    const params = { ...(await positionParams(context, target)), ...more };
    return readLocations(
      checkout,
      inOrder(serverLocationsOf(await context.server.ask<Location[]>(`textDocument/${kind}`, params, context.signal))),
    );
  });
}

export function definition(checkout: Checkout, target: SymbolTarget, signal: AbortSignal) {
  const asked = askLocations(checkout, target, signal, 'definition');
  return withTextSearchFallback(asked, signal, () => searchDefinition(checkout, target, signal));
}

export function references(checkout: Checkout, target: SymbolTarget, signal: AbortSignal) {
  const asked = askLocations(checkout, target, signal, 'references', { context: { includeDeclaration: true } });
  return withTextSearchFallback(asked, signal, () => searchReferences(checkout, target, signal));
}

export function hover(checkout: Checkout, target: SymbolTarget, signal: AbortSignal) {
  const asked = askServer(checkout, target.path, signal, async (context) => {
    const found = await context.server.ask<Hover>(
      'textDocument/hover',
      await positionParams(context, target),
      context.signal,
    );
    const parts = [found?.contents ?? []].flat().map((part) => (typeof part === 'string' ? part : part.value));
    return parts
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim()
      .slice(0, longestHover);
  });
  return withoutFallback(asked, 'Use lsp_definition and read the code there.');
}

/** A direction that the server cannot follow is absent. */
export function calls(checkout: Checkout, target: SymbolTarget, signal: AbortSignal) {
  const asked = askServer(checkout, target.path, signal, async (context) => {
    const ask = <Result>(method: string, params: object) =>
      context.server.ask<Result[]>(method, params, context.signal);
    await openFilesWithName(context, target, 'every');
    const [item] =
      (await ask<CallHierarchyItem>('textDocument/prepareCallHierarchy', await positionParams(context, target))) ?? [];
    if (!item) return undefined;
    const incoming = await ask<CallHierarchyIncomingCall>('callHierarchy/incomingCalls', { item });
    const outgoing = await ask<CallHierarchyOutgoingCall>('callHierarchy/outgoingCalls', { item }).then(
      (found) => found ?? [],
      () => undefined,
    );
    const callers = (incoming ?? []).flatMap(({ from, fromRanges }) =>
      (fromRanges.length > 0 ? fromRanges : [from.selectionRange]).map(({ start }) => ({
        uri: from.uri,
        position: start,
        label: `in ${from.name}`,
      })),
    );
    const callees = outgoing?.map(({ to }) => ({ uri: to.uri, position: to.selectionRange.start, label: to.name }));
    return {
      callers: await readLocations(checkout, inOrder(callers)),
      callees: callees && (await readLocations(checkout, inOrder(callees))),
    };
  });
  return withoutFallback(asked, 'Use lsp_references.');
}
