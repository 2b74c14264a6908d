import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { word } from '../../../shared/settings/word.ts';
import { perCheckout } from '../../checkout/checkout.ts';
import { jobPort } from '../../checkout/page-proxy.ts';
import { looksPrivate, parseWebUrl } from '../../network/address.ts';
import { destinationOf } from '../../network/destination.ts';
import { download } from '../../network/download.ts';
import { pageFormats, readPage, splitIntoParts } from '../../network/page.ts';
import { defineTool, type Outcome } from '../tool.ts';
import { approveRequests, fetchProposal } from './approval.ts';
import { wasGiven } from './given-addresses.ts';

interface Fetched {
  url: string;
  title: string;
  parts: string[];
  fromJob: boolean;
}

const partCharacters = 24_000;
const pagesKept = 8;

/** The latest long pages, so that their later parts come from the same copy and need no second request. */
const longPagesOf = perCheckout(() => new Map<string, Fetched>());

export const webFetch = defineTool({
  name: 'web_fetch',
  description: "Fetch a URL and return the page's main content. A long page comes in parts.",
  schema: z.object({
    url: z.string().trim().max(8000),
    format: word(pageFormats).optional(),
    part: z.number().int().positive().optional(),
  }),
  parallel: true,
  prepare({ url: address, format = 'markdown', part = 1 }, context) {
    const url = parseWebUrl(address);
    const longPages = longPagesOf(context.checkout);
    const key = [context.session, format, url].join(' ');
    const kept = part > 1 && longPages.get(key);
    if (kept) {
      return {
        proposal: { kind: 'read', activity: 'other', summary: `Read part ${part} of ${url}` },
        apply: async () => outcomeOf(kept, part),
      };
    }
    const composed = !wasGiven(url, context.events);
    return {
      proposal: fetchProposal(url, looksPrivate(url), composed),
      async apply() {
        const { signal } = context;
        const approve = approveRequests(url, { asPrivate: looksPrivate(url), composed }, context);
        const answer = await download(url, { signal, approve, env: context.checkout.config.env });
        const { title, content } = await readPage(answer, format, signal);
        const { host, port } = destinationOf(answer.url);
        const page = {
          fromJob: host === 'localhost' && (await jobPort(context.checkout, port)) !== undefined,
          url: answer.url.href,
          title: title.slice(0, 200),
          parts: splitIntoParts(content, partCharacters),
        };
        longPages.delete(key);
        if (page.parts.length > 1) longPages.set(key, page);
        for (const old of [...longPages.keys()].slice(0, -pagesKept)) longPages.delete(old);
        return outcomeOf(page, part);
      },
    };
  },
});

function outcomeOf({ url, title, parts, fromJob }: Fetched, part: number): Outcome {
  const content = parts[part - 1];
  if (content === undefined) throw new Error(`There is no part ${part}: the page has ${count(parts.length, 'part')}.`);
  const next = part < parts.length ? ` Call web_fetch with part=${part + 1} for the next.` : '';
  const position = parts.length > 1 ? `\n\n[Part ${part} of ${parts.length}.${next}]` : '';
  const heading = `${title}\n${url}`.trim();
  const snippet = content.slice(0, 240).replace(/\s+/g, ' ').trim();
  return {
    text: `${heading}\n\n${content || '(The page has no text. It may need JavaScript.)'}${position}`,
    view: { kind: 'citations', citations: [{ title: title || url, url, snippet }], ...(fromJob && { fromJob }) },
  };
}
