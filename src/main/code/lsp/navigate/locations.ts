import { unescape as unescapeUri } from 'node:querystring';
import type { Location, LocationLink, Position } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isSecretFile } from '../../../checkout/files/secret-files.ts';
import { type Point, pathOf, pointAt, readTexts } from '../client/convert.ts';

const longestLine = 200;
/** More files than any result shows. */
const mostRead = 300;

export interface CodeLocation extends Point {
  /** For a location outside the project, its whole path, which `read_file` opens. */
  path: string;
  outside?: boolean;
  /** The line, if it may be shown. */
  text?: string;
  /** What is there, such as "function total". */
  label?: string;
  /** How many symbols enclose it. */
  depth?: number;
}

/** A location as a server gives it. */
export interface ServerLocation extends Pick<CodeLocation, 'label' | 'depth'> {
  uri: string;
  position: Position;
}

export function serverLocationsOf(found: Location | (Location | LocationLink)[] | null): ServerLocation[] {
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
export async function readLocations(checkout: Checkout, serverLocations: ServerLocation[]): Promise<CodeLocation[]> {
  const paths = serverLocations.map(({ uri }) => pathOf(checkout, uri));
  const readable = new Set(paths.flatMap((path) => (path && !isSecretFile(path) ? path : [])));
  const texts = await readTexts(checkout, [...readable].slice(0, mostRead));
  const linesOf = new Map([...texts].map(([path, text]) => [path, text.split('\n')]));
  const locations = serverLocations.map(({ uri, position, ...rest }, index): CodeLocation => {
    const path = paths[index];
    const lines = linesOf.get(path ?? '') ?? [];
    const location = { ...rest, ...pointAt(lines, position), text: excerpt(lines[position.line]) };
    return path ? { ...location, path } : { ...location, path: wholePath(uri), outside: true };
  });
  return [...new Map(locations.map((location) => [JSON.stringify(location), location])).values()];
}

function wholePath(uri: string): string {
  return unescapeUri(uri.replace(/^file:\/\/|\?.*/g, ''));
}

export const inOrder = (serverLocations: ServerLocation[]) =>
  serverLocations.toSorted(
    (a, b) =>
      a.uri.localeCompare(b.uri) || a.position.line - b.position.line || a.position.character - b.position.character,
  );
