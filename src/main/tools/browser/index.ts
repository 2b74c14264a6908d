import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import type { OutsideProposal } from '../../../shared/proposal.ts';
import { word } from '../../../shared/settings/word.ts';
import { jobPort } from '../../checkout/page-proxy.ts';
import { jobsOf } from '../../checkout/shell/jobs.ts';
import { hostnameOf, parseWebUrl } from '../../network/address.ts';
import { pageActions, perform } from '../../network/browser/actions.ts';
import type { Tab } from '../../network/browser/tab.ts';
import { destinationOf } from '../../network/destination.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';
import { browsingOf } from './browsing.ts';

const startingMs = 4000;

const outline = async (tab: Tab) => ({ text: await tab.outline() });

function proposalFor(url: URL, summary: string, detail?: string): OutsideProposal {
  return { kind: 'outside', service: 'browser', target: hostnameOf(url), summary, detail };
}

/** A job that does not listen yet gets a moment, since a page is often opened right after its server is started. */
async function isServedByJob(url: URL, { checkout, signal }: ToolContext): Promise<boolean> {
  const { host, port } = destinationOf(url);
  if (host !== 'localhost') return false;
  for (let waited = 0; (await jobPort(checkout, port)) === undefined; waited += 200) {
    const jobs = jobsOf(checkout).list();
    if (waited >= startingMs || !jobs.some(({ state, links }) => state === 'running' && !links[0])) return false;
    await delay(200, undefined, { signal });
  }
  return true;
}

function openPage(context: ToolContext) {
  const page = browsingOf(context.checkout).pageFor(context);
  if (!page.url) throw new Error('No page is open. Open one with page_open.');
  return { page, url: page.url };
}

const pageOpen = defineTool({
  name: 'page_open',
  description: "Open a URL in a real browser, such as a job's dev server. Gives the page's outline and console errors.",
  schema: z.object({ url: z.string().trim().max(8000) }),
  prepare({ url: address }, context) {
    const url = parseWebUrl(address.replace(/^(?=(?:localhost|[\d.]+):\d)/i, 'http://'));
    return {
      proposal: proposalFor(url, `Open ${url.host}${url.pathname.replace(/^\/$/, '')}`, url.href),
      async apply() {
        const page = browsingOf(context.checkout).pageFor(context);
        if (!(await isServedByJob(url, context))) {
          await page.authorizeFirst({ ...destinationOf(url), by: `Open ${url.href} in the browser` }, context);
        }
        return page.run(context, (tab) => tab.load(url.href), outline);
      },
    };
  },
});

const pageAct = defineTool({
  name: 'page_act',
  description: 'Act on the open page. Gives its outline and new console errors.',
  schema: z.object({
    action: z.preprocess((given) => (given === 'fill' ? 'type' : given), word(pageActions)),
    target: z.string().trim().max(1000).optional().describe('A ref from the outline (e5), a label or a CSS selector'),
    text: z.string().max(100_000).optional().describe('What to type, the key, the option, or the text to wait for'),
  }),
  prepare(step, context) {
    const { page, url } = openPage(context);
    const { action, target, text } = step;
    const summary = `${action.charAt(0).toUpperCase()}${action.slice(1)} ${target ? `${target} ` : ''}on ${url.host}`;
    const acts = !['look', 'wait', 'scroll', 'hover', 'back', 'reload'].includes(action);
    return {
      proposal: { ...proposalFor(url, summary, text), ...(acts && { acts }) },
      apply: () => page.run(context, (tab) => perform(tab, step), outline),
    };
  },
});

const pixels = z.number().int().min(100).max(4000).optional();

const pageScreenshot = defineTool({
  name: 'page_screenshot',
  description: 'Take a picture of the open page, in a window of 1280×800 unless you give a size.',
  schema: z.object({ width: pixels, height: pixels }),
  prepare(size, context) {
    const { page, url } = openPage(context);
    const picture = async (tab: Tab) => {
      const masker = await context.masker();
      const { png, isCovered } = await tab.screenshot((text) => masker.find(text));
      const text = isCovered
        ? 'A pink box covers each element that shows a secret value. The page itself has none.'
        : '';
      return { text, images: [{ mediaType: 'image/png', base64: png.toString('base64') }] };
    };
    return {
      proposal: proposalFor(url, `Take a screenshot of ${url.host}`),
      apply: () => page.run(context, (tab) => tab.resize(size), picture),
    };
  },
});

export const tools: Tool[] = [pageOpen, pageAct, pageScreenshot];
