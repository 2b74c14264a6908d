import { posix } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import { type LanguageStatus, type LanguagesStatus, sourceNames } from '../../../shared/lsp.ts';
import type { Health } from '../../../shared/status.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { searchOf } from '../search/search.ts';
import { serversOf } from './servers.ts';
import { chooseServer, whyUnavailable } from './setup/choose.ts';
import { installationsOf, installerFor } from './setup/install.ts';
import { extensionOf, type Language } from './setup/language.ts';
import { rootOf } from './setup/roots.ts';

const mostListed = 20_000;

/** A file of the project for each extension. */
async function samples(checkout: Checkout): Promise<Map<string, string>> {
  const { results } = await searchOf(checkout).glob({ limit: mostListed });
  return new Map(results.map((path) => [extensionOf(path), path]));
}

/** The server that the project's files in a language would get. */
export async function choiceFor(checkout: Checkout, language: Language, known?: Map<string, string>) {
  const files = known ?? (await samples(checkout));
  const [sample] = Object.keys(language.extensions).flatMap((extension) => files.get(extension) ?? []);
  const root = sample ? await rootOf(checkout, language, posix.dirname(sample)) : '.';
  return { ...(await chooseServer(checkout, language, root)), used: sample !== undefined };
}

async function statusOf(checkout: Checkout, language: Language, files: Map<string, string>): Promise<LanguageStatus> {
  const { id, title, disabled } = language;
  const supervisors = serversOf(checkout).supervisors(id);
  const roots = supervisors.filter(({ running }) => running).map(({ root }) => root);
  const choice = await choiceFor(checkout, language, files);
  const { server, program, used } = choice;
  const installable = !program && (await installerFor(checkout.host, server)) !== undefined;
  const status = { id, title, used, roots, installable, server: server.name, source: program?.source };
  if (disabled) return { ...status, state: 'disabled' };
  if (installationsOf(checkout).isRunning(server)) return { ...status, state: 'installing' };
  const unavailable = await whyUnavailable(checkout, choice);
  if (unavailable)
    return { ...status, state: unavailable.state, problem: unavailable.cause, remedy: unavailable.remedy };
  const failure = supervisors.find((supervisor) => supervisor.failure)?.failure;
  if (failure) return { ...status, state: 'failed', problem: `${failure}.` };
  if (roots.length > 0) return { ...status, state: 'running' };
  return {
    ...status,
    state: !program ? 'available' : supervisors.some(({ starting }) => starting) ? 'starting' : 'installed',
  };
}

export async function status(checkout: Checkout): Promise<LanguagesStatus> {
  const [{ languages, problems }, files] = await Promise.all([serversOf(checkout).table(), samples(checkout)]);
  const each = languages.map((language) =>
    statusOf(checkout, language, files).catch((error): LanguageStatus => {
      const { id, title, servers } = language;
      return {
        id,
        title,
        server: servers[0].name,
        used: true,
        roots: [],
        installable: false,
        state: 'failed',
        problem: messageOf(error),
      };
    }),
  );
  return { languages: await Promise.all(each), problems };
}

function healthOf({ title: name, state, server, source, problem, remedy }: LanguageStatus): Health {
  if (state === 'disabled') return { name, state: 'ok', detail: 'switched off' };
  if (state === 'failed') return { name, state: 'broken', detail: problem ?? server };
  if (problem) return { name, state: 'missing', detail: problem, remedy };
  return { name, state: 'ok', detail: `${server}, ${source ? sourceNames[source] : 'to be installed on first need'}` };
}

/** A line for each language that the project uses. One line names the other servers that are installed. */
export async function health(checkout: Checkout): Promise<Health[]> {
  if (checkout.config.settings.disable.includes('lsp')) return [{ name: 'lsp', state: 'ok', detail: 'switched off' }];
  const { languages, problems } = await status(checkout);
  const others = languages.filter(({ used, source }) => source && !used).map(({ server }) => server);
  const lines = [
    ...problems.map((detail): Health => ({ name: 'Settings', state: 'broken', detail })),
    ...languages.filter(({ used }) => used).map(healthOf),
  ];
  if (lines.length === 0)
    lines.push({ name: 'Languages', state: 'ok', detail: 'no file here is in one that has a server' });
  return others.length > 0 ? [...lines, { name: 'also installed', state: 'ok', detail: others.join(', ') }] : lines;
}
