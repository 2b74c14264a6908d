import { z } from 'zod';
import { parseJson } from '../../shared/json.ts';
import type { Usage } from '../../shared/messages.ts';
import { isLocal } from '../../shared/presets.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Citation } from '../../shared/views.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { failureFrom } from './failure.ts';
import { readText, send } from './http.ts';
import { apiKeyOf, endpoint, headersFor, type ModelServer, resolveModel, serverLabel, signInFor } from './server.ts';

export interface VendorResults {
  citations: Citation[];
  /** What the vendor's model made of the pages. */
  summary: string;
  usage: Usage;
}

/** One request in which the model has the vendor's search as its only tool. */
interface SearchFormat {
  path: string;
  request(model: string, query: string): object;
  parse(body: string): VendorResults & { searches: number };
}

const instructions =
  'Search the web once for the query. Say in a few sentences what the best pages say, and cite them.';
const searchSeconds = 120;
/** What Anthropic and OpenAI charge for a search, on top of its tokens. */
const dollarsPerSearch = 0.01;

const text = z.string().catch('');
const amount = z.number().catch(0);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).catch([]);
const page = z.object({ url: text, title: text });
const tokens = z.object({ input_tokens: amount, output_tokens: amount }).catch({ input_tokens: 0, output_tokens: 0 });
const usageOf = ({ input_tokens: input, output_tokens: output }: z.output<typeof tokens>) => ({
  input,
  output,
  cached: 0,
});

const message = z.object({
  content: z.array(
    z.object({ type: text, text, content: listOf(page), citations: listOf(page.extend({ cited_text: text })) }),
  ),
  usage: tokens,
});

const anthropic: SearchFormat = {
  path: 'messages',
  request: (model, query) => ({
    model,
    max_tokens: 2048,
    system: instructions,
    messages: [{ role: 'user', content: query }],
    tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 2 }],
  }),
  parse(body) {
    const { content, usage } = message.parse(JSON.parse(body));
    const quoted = content.flatMap(({ citations }) => citations.map((one) => ({ ...one, snippet: one.cited_text })));
    const searches = content.filter(({ type }) => type === 'web_search_tool_result');
    return {
      citations: [...quoted, ...searches.flatMap((search) => search.content)],
      summary: content.map((block) => block.text).join(''),
      usage: usageOf(usage),
      searches: searches.length,
    };
  },
};

const outputItem = z.object({
  type: text,
  action: z
    .object({ sources: listOf(page) })
    .optional()
    .catch(undefined),
  content: listOf(z.object({ text, annotations: listOf(page) })),
});
const responseEvent = z.object({
  type: text,
  item: outputItem.optional(),
  response: z.object({ usage: tokens }).optional(),
});

const responses: SearchFormat = {
  path: 'responses',
  // A ChatGPT plan takes only requests that stream and are not stored.
  request: (model, query) => ({
    model,
    instructions,
    input: [{ role: 'user', content: query }],
    tools: [{ type: 'web_search' }],
    include: ['web_search_call.action.sources'],
    stream: true,
    store: false,
  }),
  parse(body) {
    const events = body.split('\n').flatMap((line) => responseEvent.safeParse(parseJson(line.slice(5))).data ?? []);
    const items = events.flatMap(({ type, item }) => (type === 'response.output_item.done' && item) || []);
    const parts = items.flatMap(({ type, content }) => (type === 'message' ? content : []));
    const searches = items.filter(({ type }) => type === 'web_search_call');
    return {
      citations: [
        ...parts.flatMap((part) => part.annotations),
        ...searches.flatMap((one) => one.action?.sources ?? []),
      ],
      summary: parts.map((part) => part.text).join(''),
      usage: usageOf(tokens.parse(events.findLast(({ response }) => response)?.response?.usage)),
      searches: searches.length,
    };
  },
};

const annotation = z.object({ url_citation: page.extend({ content: text }) });
const completion = z.object({
  choices: z.array(z.object({ message: z.object({ content: text, annotations: listOf(annotation) }) })),
  usage: z.object({ prompt_tokens: amount, completion_tokens: amount, cost: z.number().optional() }),
});

const openRouter: SearchFormat = {
  path: 'chat/completions',
  request: (model, query) => ({
    model,
    messages: [
      { role: 'system', content: instructions },
      { role: 'user', content: query },
    ],
    tools: [{ type: 'openrouter:web_search' }],
  }),
  parse(body) {
    const { choices, usage } = completion.parse(JSON.parse(body));
    const { content = '', annotations = [] } = choices[0]?.message ?? {};
    return {
      citations: annotations.map(({ url_citation: cited }) => ({ ...cited, snippet: cited.content })),
      summary: content,
      usage: { input: usage.prompt_tokens, output: usage.completion_tokens, cached: 0, cost: usage.cost },
      searches: Math.sign(annotations.length),
    };
  },
};

function formatFor({ vendor, api }: ModelServer): SearchFormat | undefined {
  if (vendor?.name === 'openrouter') return openRouter;
  if (api === 'anthropic') return anthropic;
  return api === 'responses' || vendor?.name === 'openai' ? responses : undefined;
}

async function listPrice({ catalogue }: ModelServer, id: string, usage: Usage, searches: number) {
  const published = catalogue ? await (await import('./hosted/catalogue.ts')).published(catalogue, id) : undefined;
  const forTokens = published?.cost(usage, 0);
  return forTokens === undefined ? undefined : forTokens + searches * dollarsPerSearch;
}

/** The search of the session's own vendor, if it has one. The query goes where the conversation already does. */
export function vendorSearch(settings: Settings, config: HomeAndEnv) {
  const { model = '', baseUrl } = settings;
  if (isLocal(model) || !(model || baseUrl)) return undefined;
  const { server, id } = resolveModel(model, settings, config.env);
  const format = formatFor(server);
  if (!format) return undefined;
  const url = endpoint(server, format.path);
  return {
    url,
    async search(query: string, stop: AbortSignal): Promise<VendorResults & { searches: number }> {
      const credential = (await signInFor(server, config)) ?? { key: await apiKeyOf(server, config) };
      const response = await send(url, {
        headers: headersFor(server, credential.key),
        body: JSON.stringify(format.request(id, query)),
        env: config.env,
        signal: AbortSignal.any([stop, AbortSignal.timeout(searchSeconds * 1000)]),
      });
      const body = await readText(response);
      if (response.status >= 300) throw failureFrom({ ...response, text: body }, server, credential);
      if (!body.trim()) throw new Error(`${serverLabel(server)} gave an empty answer.`);
      const found = format.parse(body);
      const listed = credential.signedIn ? undefined : await listPrice(server, id, found.usage, found.searches);
      return { ...found, usage: { ...found.usage, cost: found.usage.cost ?? listed } };
    },
  };
}
