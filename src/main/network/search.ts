import { z } from 'zod';
import type { Settings } from '../../shared/settings/index.ts';
import type { Citation } from '../../shared/views.ts';

/** One search, ready to be sent. */
export interface SearchRequest {
  url: URL;
  headers?: Record<string, string>;
  parse(body: string): Promise<Citation[]>;
}

export type SearchProvider = Exclude<Settings['webSearch']['provider'], 'model' | undefined>;

type Provider = (query: string, address: string | undefined, env: NodeJS.ProcessEnv) => SearchRequest;

const text = z.string().catch('');

const bingFeed = z.object({
  rss: z.object({
    channel: z.object({ item: z.array(z.object({ title: text, link: text, description: text })).default([]) }),
  }),
});
const searxngAnswer = z.object({ results: z.array(z.object({ title: text, url: text, content: text })) });
const braveAnswer = z.object({
  web: z.object({ results: z.array(z.object({ title: text, url: text, description: text })) }).optional(),
});

const providers: Record<SearchProvider, Provider> = {
  bing: (query, address = 'https://www.bing.com/search') => ({
    url: withQuery(address, { format: 'rss', q: query }),
    async parse(body) {
      const { XMLParser } = await import('fast-xml-parser');
      const parser = new XMLParser({ parseTagValue: false, htmlEntities: true, isArray: (tag) => tag === 'item' });
      const { item } = bingFeed.parse(parser.parse(body)).rss.channel;
      return item.map(({ title, link, description }) => ({ title, url: link, snippet: description }));
    },
  }),

  searxng(query, address) {
    if (!address) throw new Error('Searching with SearXNG needs its address in the setting webSearch.url.');
    const url = withQuery(address, { format: 'json', q: query });
    url.pathname = url.pathname.replace(/(\/search)?\/?$/, '/search');
    return {
      url,
      parse: async (body) =>
        searxngAnswer.parse(JSON.parse(body)).results.map(({ content, ...page }) => ({ ...page, snippet: content })),
    };
  },

  brave(query, address = 'https://api.search.brave.com/res/v1/web/search', env) {
    const key = env.BRAVE_API_KEY?.trim();
    if (!key) throw new Error('Searching with Brave needs a key in the environment variable BRAVE_API_KEY.');
    return {
      url: withQuery(address, { q: query, text_decorations: 'false' }),
      headers: { accept: 'application/json', 'x-subscription-token': key },
      async parse(body) {
        const results = braveAnswer.parse(JSON.parse(body)).web?.results ?? [];
        return results.map(({ description, ...page }) => ({ ...page, snippet: description }));
      },
    };
  },
};

function withQuery(address: string, query: Record<string, string>): URL {
  const url = new URL(address);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
  return url;
}

const mostResults = 10;
const oneLine = (value = '') => value.replace(/\s+/g, ' ').trim().slice(0, 500);

export function searchRequest(
  query: string,
  provider: SearchProvider,
  address: string | undefined,
  env: NodeJS.ProcessEnv,
): SearchRequest {
  const request = providers[provider](query, address, env);
  return {
    ...request,
    parse: (body) =>
      request.parse(body).catch(() => {
        throw new Error(`${request.url.host} did not answer with search results. See the setting webSearch.`);
      }),
  };
}

/** The first few web pages, each once. */
export function bestResults(results: Citation[]): Citation[] {
  return results
    .filter(({ url }, at) => /^https?:\/\/\S+$/i.test(url) && results.findIndex((other) => other.url === url) === at)
    .slice(0, mostResults)
    .map(({ title, url, snippet }) => ({ title: oneLine(title) || url, url, snippet: oneLine(snippet) }));
}
