import { z } from 'zod';
import { hostnameOf } from '../../network/address.ts';
import { download } from '../../network/download.ts';
import { searchRequest } from '../../network/search.ts';
import { defineTool } from '../tool.ts';
import { approveRequests } from './approval.ts';

export const webSearch = defineTool({
  name: 'web_search',
  description: 'Search the web. Gives the title, URL and snippet of each result.',
  schema: z.object({ query: z.string().trim().min(1).max(400) }),
  parallel: true,
  prepare({ query }, context) {
    const { env } = context.checkout.config;
    const { url, headers, parse } = searchRequest(query, context.settings.webSearch, env);
    return {
      proposal: { kind: 'outside', service: 'web', target: hostnameOf(url), summary: 'Search the web', detail: query },
      async apply() {
        // The user chose the provider's address, so it may be a private one.
        const approve = approveRequests(url, true, context);
        const { bytes } = await download(url, { signal: context.signal, headers, approve, env });
        const citations = await parse(new TextDecoder().decode(bytes));
        if (citations.length === 0) return { text: 'No results. Try other words.' };
        const results = citations.map((result, at) => `${at + 1}. ${result.title}\n${result.url}\n${result.snippet}`);
        return { text: results.join('\n\n'), view: { kind: 'citations', citations } };
      },
    };
  },
});
