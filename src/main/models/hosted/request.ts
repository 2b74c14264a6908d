import type { StreamOptions } from '@earendil-works/pi-ai';
import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';
import { isLoopback } from '../../network/proxy.ts';
import { errorResponseOf, Failure, failureFrom, notAModelServer } from '../failure.ts';
import { type HttpResponse, isStream, readText, release, send } from '../http.ts';
import { endpoint, headersFor } from '../server.ts';
import type { Exchange } from '../wire/wire.ts';

/** The vendors' SDKs add keys, account ids and custom headers from the environment, whatever the address. */
const harmlessHeaders =
  /^(accept|content-type|anthropic-(version|beta)|session.id|x-(session-id|session-affinity|affinity|client-request-id))$/;
const bedrockHosts = /(^|\.)bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d\.(vpce\.)?amazonaws\.com$/;
const googleLoginHeaders = /^(authorization|x-goog-user-project)$/;

/**
 * One request of the library's, made with our own HTTP code. So it follows no redirect, takes the proxy, carries no key
 * but this address's own, and its error is known as the server sent it.
 */
export class HostedRequest {
  /** Why the request failed, if it did so below the library. */
  error?: unknown;
  started = false;
  private response?: HttpResponse;
  private readonly received: Buffer[] = [];
  /** What the library gets in place of the key. It tells OpenAI's keys from ChatGPT's tokens by how they start. */
  private readonly placeholder: string;

  /** `path` replaces the library's, for a server whose address may have any shape. */
  constructor(
    private readonly exchange: Exchange,
    private readonly path?: string,
  ) {
    this.placeholder = exchange.signedIn ? 'placeholder-token' : 'sk-placeholder';
  }

  /** Without a key, Vertex takes the login of Google Cloud's own tools. */
  private get usesGoogleLogin(): boolean {
    const { server, key } = this.exchange;
    return server.api === 'vertex' && server.native && !key;
  }

  options(): StreamOptions {
    const { server, key } = this.exchange;
    const env = Object.fromEntries(
      Object.entries(this.exchange.env).filter((entry): entry is [string, string] => Boolean(entry[1])),
    );
    if (server.api !== 'bedrock') {
      return {
        apiKey: this.usesGoogleLogin ? undefined : this.placeholder,
        env: { GOOGLE_CLOUD_LOCATION: 'global', ...env, AZURE_OPENAI_BASE_URL: server.baseUrl },
        fetch: (input, init) =>
          this.fetch(new URL(input instanceof Request ? input.url : input), init).catch((error) => {
            this.error = error;
            throw error;
          }),
      };
    }
    // AWS's SDK makes its own connections, and would send the credentials that it finds to any address.
    const url = new URL(server.baseUrl);
    if (!server.native) env.AWS_BEDROCK_FORCE_HTTP1 = '1';
    if (isLoopback(url)) env.no_proxy = '*';
    if (server.native && server.baseUrl !== server.vendor?.baseUrl) env.AWS_REGION = url.hostname.split('.')[1] ?? '';
    const onResponse = () => {
      this.started = true;
    };
    return {
      apiKey: key ?? (bedrockHosts.test(url.hostname) ? undefined : 'none'),
      env,
      headers: server.headers,
      onResponse,
    };
  }

  private headersFrom(given: Headers): Record<string, string> {
    const { server, key } = this.exchange;
    const kept = [...given].flatMap(([name, value]) => {
      // Gateways refuse the names of beta features that they do not know.
      if (name === 'anthropic-beta' && !server.native) return [];
      if (value.includes(this.placeholder))
        return key && server.native ? [[name, value.replace(this.placeholder, () => key)]] : [];
      return harmlessHeaders.test(name) || (this.usesGoogleLogin && googleLoginHeaders.test(name))
        ? [[name, value]]
        : [];
    });
    const own = Object.entries((server.native ? server.headers : headersFor(server, key)) ?? {});
    return Object.fromEntries([...kept, ...own.map(([name, value]) => [name.toLowerCase(), value])]);
  }

  private async fetch(asked: URL, init: RequestInit = {}): Promise<Response> {
    const { server, env, signal, heard } = this.exchange;
    const url = this.path ? endpoint(server, this.path) : asked;
    // GOOGLE_GENAI_USE_VERTEXAI, when set for another program, makes Google's SDK write Vertex's paths.
    if (server.api === 'gemini') url.pathname = url.pathname.replace('/publishers/google/', '/');
    const isVertexRegion =
      this.usesGoogleLogin && /^https:\/\/[\w.-]*aiplatform[\w.-]*\.googleapis\.com$/.test(url.origin);
    if (url.origin !== new URL(server.baseUrl).origin && !isVertexRegion) {
      const message = `The environment sends requests for ${server.baseUrl} to ${url.origin}. If you trust that, make it the server address.`;
      throw new Failure('unconfigured', message);
    }
    this.started = true;
    const response = await send(url, {
      headers: this.headersFrom(new Headers(init.headers)),
      body: String(init.body),
      env,
      signal,
    });
    this.response = response;
    if (response.status >= 300)
      throw failureFrom({ ...response, text: await readText(response) }, server, this.exchange);
    if (!isStream(response)) {
      const error = errorIn(await readText(response));
      throw error ? failureFrom(errorResponseOf(error), server, this.exchange) : notAModelServer(server);
    }
    const chunks = response.body.iterator({ destroyOnReturn: false });
    const body = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        const { done, value } = await chunks.next().catch((error) => {
          this.error = error;
          throw error;
        });
        if (done) return controller.close();
        heard();
        this.received.push(value);
        controller.enqueue(value);
      },
    });
    return new Response(body, { headers: { 'content-type': 'text/event-stream' } });
  }

  /** The error that the stream carried, of which the library keeps only the words. */
  streamFailure(): Failure | undefined {
    const lines = Buffer.concat(this.received).toString().split('\n');
    const error = lines.map((line) => errorIn(line.replace(/^data:/, ''))).find(Boolean);
    return error ? failureFrom(errorResponseOf(error), this.exchange.server, this.exchange) : undefined;
  }

  close(): void {
    if (this.response) release(this.response);
  }
}

function errorIn(json: string): unknown {
  const event = json.includes('"error"') && parseJson(json);
  if (!isRecord(event)) return undefined;
  return event.error || event.type === 'error' ? event : isRecord(event.response) && event.response.error;
}
