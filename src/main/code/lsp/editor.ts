import { fileURLToPath } from 'node:url';
import type { Location } from 'vscode-languageserver-types';
import { messageOf } from '../../../shared/errors.ts';
import type { Definitions, FileProblems } from '../../../shared/protocol/files.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { type Point, pathOf, pointAt, positionAt, readTexts, uriOf } from './client/convert.ts';
import { checkFiles, secondsAllowed, serverInTime } from './diagnose/files.ts';
import { missedNote } from './diagnose/report.ts';
import { wordAt } from './names.ts';
import { searchDefinition } from './navigate/fallback.ts';
import { excerpt, type ServerLocation, serverLocationsOf } from './navigate/locations.ts';
import { askServer } from './navigate/query.ts';
import { serversOf } from './servers.ts';

/** A file as the user's editor has it. The server sees that text only for the one question. */
interface EditedFile {
  path: string;
  text: string;
}

export async function problemsIn(checkout: Checkout, file: EditedFile, signal: AbortSignal): Promise<FileProblems> {
  const [group] = await serversOf(checkout).group([file.path]);
  if (!group || group.language.disabled) return { state: 'none' };
  try {
    const server = await serverInTime(checkout, group, signal);
    const overlay = new Map([[file.path, file.text]]);
    const report = await server.use(signal, () =>
      checkFiles(server, [file.path], { overlay, seconds: secondsAllowed(group.supervisor), signal }),
    );
    const { findings, unchecked } = report;
    if (unchecked[0]) return { state: 'unchecked', reason: unchecked[0].reason };
    return { state: 'checked', findings, missed: missedNote(report) };
  } catch (error) {
    return { state: 'unchecked', reason: messageOf(error) };
  }
}

async function placesOf(checkout: Checkout, file: EditedFile, locations: ServerLocation[]) {
  const inside = locations.flatMap(({ uri }) => pathOf(checkout, uri) ?? []);
  const texts = new Map(await readTexts(checkout, inside)).set(file.path, file.text);
  return locations
    .filter(({ uri }) => uri.startsWith('file:'))
    .map(({ uri, position }) => {
      const inner = pathOf(checkout, uri);
      const path = inner ?? fileURLToPath(uri, { windows: checkout.host.machine.platform === 'win32' });
      const lines = texts.get(path)?.split('\n') ?? [];
      return { path, ...pointAt(lines, position), text: excerpt(lines[position.line]) };
    });
}

/** Asks the language server, or without one searches for a declaration of that name. */
export async function definitionsAt(
  checkout: Checkout,
  file: EditedFile & Point,
  signal: AbortSignal,
  useServer: boolean,
): Promise<Definitions> {
  const { path, text } = file;
  const lines = text.split('\n');
  const position = positionAt(lines, file);
  const ask = () =>
    askServer(checkout, path, signal, async ({ server, signal }) => {
      await server.documents.show([path], new Map([[path, text]]));
      const params = { textDocument: { uri: uriOf(checkout, path) }, position };
      return serverLocationsOf(await server.ask<Location[]>('textDocument/definition', params, signal));
    });
  const answer = useServer ? await ask().catch(() => undefined) : undefined;
  if (answer) return { places: await placesOf(checkout, file, answer.value), guessed: false };
  const name = wordAt(lines, position);
  const found = name
    ? await searchDefinition(checkout, { path, text, name, candidates: [position] }, signal)
    : undefined;
  return { places: found?.items ?? [], guessed: true };
}
