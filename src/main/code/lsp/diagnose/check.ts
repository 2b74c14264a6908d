import { Diagnostic } from 'vscode-languageserver-types';
import type { Finding } from '../../../../shared/views.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { Deadline } from '../../../concurrency/timing.ts';
import { pointAt } from '../client/positions.ts';
import type { Server } from '../client/server.ts';
import { Unsupported } from '../client/support.ts';
import { type Texts, unfit } from '../client/texts.ts';
import { uriOf, withoutRoot } from '../client/uris.ts';
import type { Keeper } from '../keeper.ts';
import type { Group } from '../servers.ts';
import { Unavailable } from '../setup/language.ts';
import { joined, type Report, unchecked } from './report.ts';
import { tsserverDiagnostics } from './tsserver.ts';

const answerSeconds = 5;
const startSeconds = 15;
const othersSeconds = 2;

/** How long the server may take from now on. */
export function patience({ running, since }: Keeper): number {
  return Math.max(answerSeconds, running?.warm ? 0 : startSeconds - (performance.now() - since) / 1000);
}

/** The server, unless it is still being installed or started when its time is up. That work goes on. */
export async function serverInTime({ host }: Checkout, { language, keeper }: Group, signal: AbortSignal) {
  const [{ name, checksWith }] = language.servers;
  if (checksWith && !(await host.which([checksWith]))[0]) {
    throw new Unavailable('missing', `${name} finds errors only with ${checksWith}.`, 'Put that on the PATH.');
  }
  const server = keeper.server();
  const seconds = keeper.running
    ? answerSeconds
    : Math.max(0, startSeconds - (performance.now() - keeper.since) / 1000);
  return new Deadline(seconds, 'the language server is still being installed or started', signal).within(server);
}

export interface Check {
  /** More files, which are left out if the server needs much longer for them. */
  others?: string[];
  overlay?: Texts;
  seconds: number;
  signal: AbortSignal;
}

export async function checkFiles(server: Server, paths: string[], check: Check): Promise<Report> {
  const { overlay = new Map(), seconds, signal } = check;
  const others = (!server.plan.server.canary && check.others) || [];
  if (paths.length + others.length === 0) return joined([]);
  const late = `${server.name} has not answered`;
  const each = (files: string[], limit: Deadline) =>
    Promise.all(
      files.map((path) =>
        findingsIn(server, path, limit.signal).then(
          (findings): Report => ({ findings, checked: [path], unchecked: [] }),
          (error) => unchecked([path], error),
        ),
      ),
    );
  const limit = new Deadline(seconds, late, signal);
  await present(server, [...paths, ...others], overlay, limit.signal);
  const report = joined(await each(paths, limit));
  if (limit.signal.aborted) return report;
  const more = joined(await each(others, paths.length > 0 ? new Deadline(othersSeconds, late, signal) : limit));
  const { echo } = server.plan.server;
  const findings = more.findings.filter(({ message }) => !echo || !message.startsWith(echo));
  return joined([report, { findings, checked: more.checked, unchecked: [] }]);
}

/** Gives the server these files to check, with the texts of `overlay` in place of the real ones. */
async function present(server: Server, paths: string[], overlay: Texts, signal: AbortSignal): Promise<void> {
  const { documents } = server;
  const unanswered = () => !server.pulls && [...paths, ...overlay.keys()].some((path) => documents.pushes.isOwed(path));
  await server.until(() => server.signs.ready && !unanswered(), signal);
  await documents.show(paths, overlay);
  if (server.pulls) return;
  const { canary } = server.plan.server;
  for (const path of paths) {
    const text = documents.textOf(path);
    if (!canary || text === undefined) documents.renew(path);
    else {
      await documents.show([path], new Map(overlay).set(path, `${text}\n${canary}`));
      await server.until(() => documents.pushes.answer(path)?.length, signal);
      await documents.show([path], overlay);
    }
  }
}

/** A bare number says nothing, so it gets its source: `ts2304`. */
const ruleOf = ({ code, source = '' }: Diagnostic) => (typeof code === 'number' ? `${source}${code}` : code || source);

/** The errors and warnings of a file as it was last presented. Silence rejects when the signal aborts. */
async function findingsIn(server: Server, path: string, signal: AbortSignal): Promise<Finding[]> {
  const lines = server.documents.textOf(path)?.split('\n');
  if (!lines) throw new Error(unfit);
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

async function diagnosticsOf(server: Server, path: string, signal: AbortSignal): Promise<Diagnostic[]> {
  const { pushes } = server.documents;
  const uri = uriOf(server.checkout, path);
  if (server.plan.server.diagnostics === 'tsserver') return tsserverDiagnostics(server, uri, signal);
  for (;;) {
    // A server can offer to be asked at any time, and turn out not to answer.
    await server.until(() => server.pulls || pushes.answer(path), signal);
    if (!server.pulls) return pushes.answer(path) ?? [];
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
