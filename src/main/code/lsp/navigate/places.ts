import { unescape as unescapeUri } from 'node:querystring';
import type { Location, LocationLink, Position } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isSecretFile } from '../../../checkout/files/secret-files.ts';
import { type Point, pointAt } from '../client/positions.ts';
import { readTexts } from '../client/texts.ts';
import { pathOf } from '../client/uris.ts';

const longestLine = 200;
/** More than any result shows. */
const mostRead = 300;

export interface Place extends Point {
  /** For a place outside the project, only the end of its path. */
  path: string;
  outside?: boolean;
  /** The line, if it may be shown. */
  text?: string;
  /** What is there, such as "function total". */
  label?: string;
  /** How many symbols enclose it. */
  depth?: number;
}

/** A place as a server gives it. */
export interface Spot extends Pick<Place, 'label' | 'depth'> {
  uri: string;
  position: Position;
}

export function spotsOf(found: Location | (Location | LocationLink)[] | null): Spot[] {
  return [found ?? []]
    .flat()
    .map((each) =>
      'targetUri' in each
        ? { uri: each.targetUri, position: each.targetSelectionRange.start }
        : { uri: each.uri, position: each.range.start },
    );
}

export const excerpt = (line: string | undefined) => line?.trim().slice(0, longestLine);

/** Adds each line's text. A file outside the project, or a secret one, is never read. */
export async function placesOf(checkout: Checkout, spots: Spot[]): Promise<Place[]> {
  const paths = spots.map(({ uri }) => pathOf(checkout, uri));
  const readable = new Set(paths.flatMap((path) => (path && !isSecretFile(path) ? path : [])));
  const texts = await readTexts(checkout, [...readable].slice(0, mostRead));
  const linesOf = new Map([...texts].map(([path, text]) => [path, text.split('\n')]));
  const places = spots.map(({ uri, position, ...rest }, index): Place => {
    const path = paths[index];
    const lines = linesOf.get(path ?? '') ?? [];
    const place = { ...rest, ...pointAt(lines, position), text: excerpt(lines[position.line]) };
    return path ? { ...place, path } : { ...place, path: tailOf(uri), outside: true };
  });
  return [...new Map(places.map((place) => [JSON.stringify(place), place])).values()];
}

function tailOf(uri: string): string {
  return unescapeUri(uri.replace(/\?.*/, '')).split('/').slice(-3).join('/');
}

export const inOrder = (spots: Spot[]) =>
  spots.toSorted(
    (a, b) =>
      a.uri.localeCompare(b.uri) || a.position.line - b.position.line || a.position.character - b.position.character,
  );
