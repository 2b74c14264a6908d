import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import type { Citation } from '../../../shared/views.ts';
import { vendorSearch } from '../../models/web-search.ts';
import { hostnameOf } from '../../network/address.ts';
import { download } from '../../network/download.ts';
import { bestResults, type SearchProvider, searchRequest } from '../../network/search.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { approveRequests } from './approval.ts';

interface Search {
  url: URL;
  run(): Promise<{ citations: Citation[]; summary?: string }>;
}

const choose =
  'The user can choose Brave or SearXNG in Settings, under Extensions, or with the setting webSearch.provider.';

function byVendor(query: string, context: ToolContext): Search {
  const vendor = vendorSearch(context.settings, context.checkout.config);
  if (!vendor) throw new Error(`No web search is set up, as this model's server has none of its own. ${choose}`);
  return {
    url: vendor.url,
    async run() {
      const { searches, usage, ...found } = await vendor.search(query, context.signal).catch((error) => {
        throw new Error(`The search of ${vendor.url.host} failed. ${messageOf(error).slice(0, 600)} ${choose}`);
      });
      context.spent(usage);
      if (searches === 0) throw new Error(`${vendor.url.host} answered without searching. ${choose}`);
      return found;
    },
  };
}

function byProvider(provider: SearchProvider, query: string, context: ToolContext): Search {
  const { env } = context.checkout.config;
  const { url, headers, parse } = searchRequest(query, provider, context.settings.webSearch.url, env);
  return {
    url,
    async run() {
      // The user chose the provider's address, so it may be a private one.
      const approve = approveRequests(url, { asPrivate: true, composed: false }, context);
      const { bytes } = await download(url, { signal: context.signal, headers, approve, env });
      return { citations: await parse(new TextDecoder().decode(bytes)) };
    },
  };
}

export const webSearch = defineTool({
  name: 'web_search',
  description: 'Search the web. Gives the title, URL and snippet of each result.',
  schema: z.object({ query: z.string().trim().min(1).max(400) }),
  parallel: true,
  prepare({ query }, context) {
    const { url: address, provider = address ? 'bing' : 'model' } = context.settings.webSearch;
    const { url, run } = provider === 'model' ? byVendor(query, context) : byProvider(provider, query, context);
    return {
      proposal: { kind: 'outside', service: 'web', target: hostnameOf(url), summary: 'Search the web', detail: query },
      async apply() {
        const { summary, ...found } = await run();
        const citations = bestResults(found.citations);
        if (citations.length === 0) return { text: 'No results. Try other words.' };
        const results = citations.map((one, at) => `${at + 1}. ${one.title}\n${one.url}\n${one.snippet}`.trimEnd());
        return {
          text: [summary?.trim(), ...results].filter(Boolean).join('\n\n'),
          view: { kind: 'citations', citations },
        };
      },
    };
  },
});
