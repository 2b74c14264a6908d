import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
  Hover,
  Location,
} from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { searchDefinition, searchReferences } from './fallback.ts';
import { inOrder, placesOf, spotsOf } from './places.ts';
import { askServer, orElse, orFail } from './query.ts';
import { openCompanions, pinpoint, type Target } from './target.ts';

const longestHover = 4000;

function locations(checkout: Checkout, target: Target, signal: AbortSignal, method: string, more = {}) {
  return askServer(checkout, target.path, signal, async (asking) => {
    await openCompanions(asking, target);
    const params = { ...(await pinpoint(asking, target)), ...more };
    return placesOf(checkout, inOrder(spotsOf(await asking.server.ask<Location[]>(method, params, asking.signal))));
  });
}

export function definition(checkout: Checkout, target: Target, signal: AbortSignal) {
  const asked = locations(checkout, target, signal, 'textDocument/definition');
  return orElse(asked, signal, () => searchDefinition(checkout, target, signal));
}

export function references(checkout: Checkout, target: Target, signal: AbortSignal) {
  const asked = locations(checkout, target, signal, 'textDocument/references', {
    context: { includeDeclaration: true },
  });
  return orElse(asked, signal, () => searchReferences(checkout, target, signal));
}

export function hover(checkout: Checkout, target: Target, signal: AbortSignal) {
  const asked = askServer(checkout, target.path, signal, async (asking) => {
    const found = await asking.server.ask<Hover>('textDocument/hover', await pinpoint(asking, target), asking.signal);
    const parts = [found?.contents ?? []].flat().map((part) => (typeof part === 'string' ? part : part.value));
    return parts
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim()
      .slice(0, longestHover);
  });
  return orFail(asked, 'Use lsp_definition and read the code there.');
}

/** A direction that the server cannot follow is absent. */
export function calls(checkout: Checkout, target: Target, signal: AbortSignal) {
  const asked = askServer(checkout, target.path, signal, async (asking) => {
    const ask = <Result>(method: string, params: object) => asking.server.ask<Result[]>(method, params, asking.signal);
    await openCompanions(asking, target);
    const [item] =
      (await ask<CallHierarchyItem>('textDocument/prepareCallHierarchy', await pinpoint(asking, target))) ?? [];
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
      callers: await placesOf(checkout, inOrder(callers)),
      callees: callees && (await placesOf(checkout, inOrder(callees))),
    };
  });
  return orFail(asked, 'Use lsp_references.');
}
