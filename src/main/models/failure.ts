import type { IncomingHttpHeaders } from 'node:http';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { parseJson } from '../../shared/json.ts';
import { isRecord } from '../config/jsonc.ts';
import { isLoopback } from '../network/proxy.ts';
import { ModelError } from './model.ts';
import { type Credential, type ModelServer, serverLabel, workspaceHeader } from './server.ts';
import { signInAgain } from './tokens.ts';

interface Details {
  /** What the server said, with its error code, for telling what it objects to. */
  said?: string;
  /** The HTTP status of a request that the server rejected. */
  status?: number;
  /** Present when asking again may work. `after` is in milliseconds; `most` lowers the number of retries. */
  retry?: { reason: string; after?: number; most?: number };
  /** The context size that an overflow error named. */
  window?: number;
}

/** A failed request to a server. */
export class Failure extends ModelError {
  constructor(
    kind: ModelError['kind'],
    message: string,
    readonly details: Details = {},
  ) {
    super(kind, message);
  }
}

/** An error that arrives in place of an event, after the status said 200. */
export class StreamError extends Error {
  constructor(readonly body: unknown) {
    super('The server sent an error in its stream');
  }
}

const overflowMarkers =
  /context_length_exceeded|exceed_context_size|exceeds? (the )?(available )?context|prompt is too long|input token count|context (length|window|limit)|maximum prompt length|request_too_large|input is too long/i;
const windowMarkers =
  /(?:"n_ctx":|context length (?:is|of only|of)|tokens >|tokens allowed \(|prompt length is) ?(\d{3,})/i;
const quotaMarkers =
  /insufficient[_ ](quota|balance|credits)|credit balance is too low|billing_hard_limit|usage_limit_(reached|exceeded)|"quotaId":\s*"\w+PerDay/i;
const policyCodes = /policy|content_?filter|moderation|invalid_prompt|data_?inspection/i;
const temporaryCodes =
  /server|api_error|overload|time(d_?)?out|unavailable|internal|upstream|capacity|slow_down|^error$/i;
const badKeyMarkers =
  /invalid_api_key|API_KEY_INVALID|authentication_error|API key not valid|pass a valid API key|incorrect API key/i;
const longestWait = 120_000;

/** Servers nest their error in an object or an array, or give a bare string, or a page of HTML. */
function unwrap(body: unknown): { message: string; code?: unknown } {
  if (Array.isArray(body)) return unwrap(body[0]);
  if (typeof body === 'string') return { message: /^\s*</.test(body) ? '' : body };
  if (!isRecord(body)) return { message: '' };
  if (body.error) return unwrap(body.error);
  const message = body.message ?? body.detail ?? body.code ?? '';
  return { message: typeof message === 'string' ? message : JSON.stringify(message), code: body.code ?? body.type };
}

/** In milliseconds. Google gives it in the body, and so does OpenAI in the middle of a stream. */
function retryAfter({ headers, text: body }: ErrorResponse): number | undefined {
  const [, amount, unit] = /(?:"retryDelay":\s*"|(?:try again|retry) in )([\d.]+)(m?s)\b/.exec(body) ?? [];
  const text = headers['retry-after'] ?? '';
  const waits = [
    Number.parseFloat(String(headers['retry-after-ms'])),
    Number(text || Number.NaN) * 1000,
    Date.parse(text) - Date.now(),
    Number(amount) * (unit === 's' ? 1000 : 1),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

function roughly(milliseconds: number): string {
  const minutes = Math.round(milliseconds / 60_000);
  return minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
}

export interface ErrorResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

function statusFor(code: unknown): number {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (typeof code !== 'string' || Number(code)) return 500;
  if (/rate.?limit|too_many_requests|throttl/i.test(code)) return 429;
  return temporaryCodes.test(code) ? 500 : 400;
}

/** An error in a stream has no status. One with a name is retried only if the name says that the fault is temporary. */
export function errorResponseOf(body: unknown): ErrorResponse {
  return { status: statusFor(unwrap(body).code), headers: {}, text: JSON.stringify(body) };
}

function keyRemedy(server: ModelServer): string {
  const [variable] = server.keyVariables;
  return `Give its key in the app's model settings${variable ? ` or in ${variable}` : ''}.`;
}

function remedyFor(said: string, status: number): string {
  if (/--jinja/.test(said)) return 'Start llama-server with --jinja.';
  if (/enable-auto-tool-choice/.test(said)) return 'Start vLLM with --enable-auto-tool-choice and --tool-call-parser.';
  if (/image input is not supported/.test(said)) return 'Choose a model that can see images.';
  if (/not support tools/.test(said)) return 'Choose a model that can call tools.';
  if (/model/i.test(said) && /not.found|not exist|invalid model/i.test(said))
    return 'Check the model setting (--model).';
  return status === 404 || status === 405 ? 'Check the address (--base-url) and the API format (--api).' : '';
}

/** Says what an error answer means. Servers quote a wrong key, so it is cut out. */
export function failureFrom(response: ErrorResponse, server: ModelServer, { key, signedIn }: Credential): Failure {
  const { status, headers, text } = response;
  const host = serverLabel(server);
  const said = key && key.length >= 8 ? text.replaceAll(key, '[key]') : text;
  const error = unwrap(parseJson(said) ?? said);
  const message = error.message.trim().slice(0, 500);
  const quoted = message ? `: ${message.replace(/[^.!?]$/, '$&.')}` : '.';
  const after = retryAfter(response);

  if (policyCodes.test(String(error.code))) {
    return new Failure('declined', `${host} blocked the request under its usage policy (${error.code})${quoted}`);
  }
  if (said.includes(workspaceHeader)) {
    const remedy = `Give the workspace ID in the app's model settings, or in ANTHROPIC_WORKSPACE_ID. The Claude Console shows it under Settings → Workspaces.`;
    return new Failure('auth', `${host} needs to know which workspace the key is for${quoted} ${remedy}`);
  }
  if (status === 402 || quotaMarkers.test(said)) {
    return new Failure('quota', `The quota at ${host} is spent${quoted} Add credit there, or switch to another model.`);
  }
  if (status === 413 || (status !== 429 && overflowMarkers.test(said))) {
    const window = Number(windowMarkers.exec(said)?.[1]) || undefined;
    return new Failure('overflow', `The conversation is too long for the model${quoted}`, { window });
  }
  if (status === 401 || status === 403 || badKeyMarkers.test(said)) {
    if (signedIn) return new Failure('auth', `${host} refused the sign-in (${status})${quoted} ${signInAgain(server)}`);
    return new Failure(
      'auth',
      `${host} ${key ? 'refused the key' : 'needs a key'} (${status})${quoted} ${keyRemedy(server)}`,
    );
  }
  if (status >= 300 && status < 400) {
    return new Failure(
      'rejected',
      `${host} redirects to ${headers.location}. If you trust that, make it the server address.`,
    );
  }

  const remedy = remedyFor(said, status);
  const advice = headers['x-should-retry'];
  const temporary = advice ? advice === 'true' : !remedy && ([408, 409, 429].includes(status) || status >= 500);
  if (!temporary)
    return new Failure('rejected', `${host} refused the request (${status})${quoted} ${remedy}`.trim(), {
      said,
      status,
    });
  if (after && after > longestWait) {
    return new Failure(
      'quota',
      `${host} asks to wait ${roughly(after)}${quoted} Try again then, or switch to another model.`,
    );
  }
  return status === 429
    ? new Failure('quota', `${host} is limiting requests (429)${quoted}`, { retry: { reason: 'Rate limited', after } })
    : new Failure('unreachable', `${host} failed (${status})${quoted}`, {
        retry: { reason: `The server failed (${status})`, after },
      });
}

export function notAModelServer({ baseUrl }: ModelServer): Failure {
  return new Failure(
    'rejected',
    `${baseUrl} does not answer as a model server does. Check the address (--base-url) and the API format (--api).`,
  );
}

const declines: [RegExp, string][] = [
  [/refusal/i, 'The model declined to go on'],
  [
    /malformed|unexpected_tool_call|too_many_tool_calls/i,
    'The model wrote a tool call that its server could not accept',
  ],
  [
    /filter|safety|sensitive|recitation|blocklist|prohibited|spii|guardrail/i,
    "The server's content filter stopped the reply",
  ],
];

/** What a reason for stopping means, if it says that the reply must not be used. */
export function whyDeclined(reason = ''): string | undefined {
  const meaning = declines.find(([pattern]) => pattern.test(reason))?.[1];
  return meaning && `${meaning} (${reason}).`;
}

/** Says what an error of the connection means. */
export function disconnected(error: unknown, server: ModelServer): Failure {
  const host = serverLabel(server);
  const code = String(codeOf(error) ?? '');
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|EPROTO|ERR_SSL/.test(code)) {
    const remedy =
      "Check whether the address should start with http://, or name your authority's certificate in NODE_EXTRA_CA_CERTS.";
    return new Failure('unreachable', `No secure connection to ${host} (${code}). ${remedy}`);
  }
  if (/ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN/.test(code)) {
    const check = isLoopback(new URL(server.baseUrl)) ? 'Start the model server' : 'Check the network and any proxy';
    const message = `Cannot connect to ${server.baseUrl} (${code}). ${check}, or correct the address (--base-url).`;
    return new Failure('unreachable', message, { retry: { reason: `Cannot connect to ${host}`, most: 2 } });
  }
  const retry = { reason: 'The connection dropped' };
  return new Failure(
    'unreachable',
    `The connection to ${host} failed before the reply was complete: ${messageOf(error)}.`,
    { retry },
  );
}
