import { Diagnostic, Range } from 'vscode-languageserver-types';
import type { Finding } from '../../../../shared/views.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline } from '../../../concurrency/timing.ts';
import { searchOf } from '../../search/search.ts';
import { notSourceReason, pointAt, type Texts, uriOf, withoutRoot } from '../client/convert.ts';
import type { LanguageServer } from '../client/server.ts';
import { Unsupported } from '../client/unsupported.ts';
import { type ServerGroup, serversOf } from '../servers.ts';
import { Unavailable } from '../setup/language.ts';
import { languageOf } from '../setup/table.ts';
import type { Supervisor } from '../supervisor.ts';
import { type DiagnosticsReport, mergeReports, unchecked } from './report.ts';

const answerSeconds = 5;
const startSeconds = 15;
const othersSeconds = 2;

/** How long the server may take from now on. One that is still starting gets longer. */
export function secondsAllowed({ running, since }: Supervisor): number {
  return Math.max(answerSeconds, running?.warm ? 0 : startSeconds - (performance.now() - since) / 1000);
}

/** The server, unless it is still being installed or started when its time is up. That work continues. */
export async function serverInTime(
  { host }: Pick<Checkout, 'host'>,
  { language, supervisor }: ServerGroup,
  signal: AbortSignal,
) {
  const [{ name, checksWith }] = language.servers;
  if (checksWith && !(await host.which([checksWith]))[0]) {
    throw new Unavailable('missing', `${name} finds errors only with ${checksWith}.`, 'Put that on the PATH.');
  }
  const server = supervisor.server();
  const seconds = supervisor.running
    ? answerSeconds
    : Math.max(0, startSeconds - (performance.now() - supervisor.since) / 1000);
  return new Deadline(seconds, 'the language server is still being installed or started', signal).within(server);
}

export interface CheckOptions {
  /** More files, which are left out if the server needs much longer for them. */
  others?: string[];
  overlay?: Texts;
  seconds: number;
  signal: AbortSignal;
}

export async function checkFiles(
  server: LanguageServer,
  paths: string[],
  options: CheckOptions,
): Promise<DiagnosticsReport> {
  const { overlay = new Map(), seconds, signal } = options;
  const others = (!server.plan.server.canary && options.others) || [];
  if (paths.length + others.length === 0) return mergeReports([]);
  const late = `${server.name} has not answered`;
  const each = (files: string[], limit: Deadline) =>
    Promise.all(
      files.map((path) =>
        findingsIn(server, path, limit.signal).then(
          (findings): DiagnosticsReport => ({ findings, checked: [path], unchecked: [] }),
          (error) => unchecked([path], error),
        ),
      ),
    );
  const limit = new Deadline(seconds, late, signal);
  await sendFiles(server, [...paths, ...others], overlay, limit.signal);
  const { echo, misses } = server.plan.server;
  const report = { ...mergeReports(await each(paths, limit)), missed: misses ? [misses] : [] };
  if (limit.signal.aborted) return report;
  const more = mergeReports(await each(others, paths.length > 0 ? new Deadline(othersSeconds, late, signal) : limit));
  const findings = more.findings.filter(({ message }) => !echo || !message.startsWith(echo));
  return mergeReports([report, { findings, checked: more.checked, unchecked: [] }]);
}

/** Gives the server these files to check, with the texts of `overlay` in place of the real ones. */
async function sendFiles(server: LanguageServer, paths: string[], overlay: Texts, signal: AbortSignal): Promise<void> {
  const { documents } = server;
  const unanswered = () =>
    !server.pulls && [...paths, ...overlay.keys()].some((path) => documents.published.awaitsAnswer(path));
  await server.until(() => server.state.ready && !unanswered(), signal);
  await documents.show(paths, overlay);
  if (server.pulls) return;
  const { canary } = server.plan.server;
  for (const path of paths) {
    const text = documents.textOf(path);
    if (!canary || text === undefined) documents.republish(path);
    else {
      await documents.show([path], new Map(overlay).set(path, `${text}\n${canary}`));
      await server.until(() => documents.published.answer(path)?.length, signal);
      await documents.show([path], overlay);
    }
  }
}

/** A bare number says nothing, so it gets its source: `ts2304`. */
const ruleOf = ({ code, source = '' }: Diagnostic) => (typeof code === 'number' ? `${source}${code}` : code || source);

/** The errors and warnings of a file as it was last sent. Rejects if the signal aborts before the server answers. */
async function findingsIn(server: LanguageServer, path: string, signal: AbortSignal): Promise<Finding[]> {
  const lines = server.documents.textOf(path)?.split('\n');
  if (!lines) throw new Error(notSourceReason);
  const diagnostics = await diagnosticsOf(server, path, signal);
  server.warm = true;
  return diagnostics
    .filter(({ severity }) => (severity ?? 1) <= 2)
    .map(
      (diagnostic): Finding => ({
        file: path,
        ...pointAt(lines, diagnostic.range.start),
        rule: ruleOf(diagnostic) || server.name,
        severity: diagnostic.severity === 2 ? 'warning' : 'error',
        message: withoutRoot(server.checkout, Diagnostic.getMessageString(diagnostic)).slice(0, 1000),
      }),
    )
    .sort((a, b) => a.line - b.line);
}

async function diagnosticsOf(server: LanguageServer, path: string, signal: AbortSignal): Promise<Diagnostic[]> {
  const { published } = server.documents;
  const uri = uriOf(server.checkout, path);
  if (server.plan.server.diagnostics === 'tsserver') return tsserverDiagnostics(server, uri, signal);
  for (;;) {
    // A server can register pull diagnostics at any time, and then refuse the request.
    await server.until(() => server.pulls || published.answer(path), signal);
    if (!server.pulls) return published.answer(path) ?? [];
    try {
      const report = await server.ask<{ items?: Diagnostic[] }>(
        'textDocument/diagnostic',
        { textDocument: { uri } },
        signal,
      );
      if (!report?.items) throw new Error(`${server.name} gave no diagnostics`);
      return report.items;
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  }
}

type TsserverPoint = { line: number; offset: number };
type TsserverReply = {
  body?: { start: TsserverPoint; end: TsserverPoint; text: string; code?: number; category: string }[];
};

/** Asks the TypeScript behind typescript-language-server directly. */
async function tsserverDiagnostics(server: LanguageServer, uri: string, signal: AbortSignal): Promise<Diagnostic[]> {
  const replies = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map(async (kind) => {
    const command = { command: 'typescript.tsserverRequest', arguments: [kind, { file: uri }] };
    const reply = await server.ask<TsserverReply>('workspace/executeCommand', command, signal);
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

/** The errors and warnings that files have now. */
export async function currentFindings(
  checkout: Checkout,
  paths: string[],
  signal: AbortSignal,
): Promise<DiagnosticsReport> {
  const reports = (await serversOf(checkout).group(paths)).map(async (group) => {
    const { supervisor, paths } = group;
    try {
      const server = await serverInTime(checkout, group, signal);
      const seconds = () => secondsAllowed(supervisor) + (paths.length - 1) / 2;
      return await server.use(signal, () => checkFiles(server, paths, { seconds: seconds(), signal }));
    } catch (error) {
      return unchecked(paths, error);
    }
  });
  return mergeReports(await Promise.all(reports));
}

/** The files under a folder that are in a known language, the most recently changed first. */
export async function sourcesUnder(checkout: Checkout, path: string, signal: AbortSignal): Promise<string[]> {
  const table = await serversOf(checkout).table();
  const { results } = await searchOf(checkout).glob({ path, signal });
  const sources = results.filter((file) => languageOf(table, file)?.disabled === false);
  const stamps = await checkout.host.stamps(checkout.root, sources);
  return sources
    .map((file, index) => ({ file, time: stamps[index]?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}
