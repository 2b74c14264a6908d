import type { Browser } from 'playwright-core';
import { messageOf } from '../../../shared/errors.ts';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { pageProxy } from '../../checkout/page-proxy.ts';
import { Memo } from '../../concurrency/memo.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { downloadAddress, downloadBrowser, launchBrowser } from '../../network/browser/launch.ts';
import { plainFailure, Tab } from '../../network/browser/tab.ts';
import { authorityOf, destinationOf, type HostRequest, nameOfDestination } from '../../network/destination.ts';
import type { HostProxy } from '../../network/host-proxy.ts';
import type { Outcome, ToolContext } from '../tool.ts';

const callSeconds = 45;
const idleMs = 10 * 60_000;

/** A call that is using the page. Its cards go away when it ends. */
interface Use {
  deadline: Deadline;
  over: AbortSignal;
  cards: number;
}

/** A session's page, and the decisions on what it connects to. */
export class SessionPage {
  private tab?: Tab;
  private use?: Use;
  private readonly proxy: HostProxy;
  private readonly proxyPort = new Memo(() => this.proxy.listen());
  /** What the user answered on a card. It holds until the turn ends. */
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(
    private context: ToolContext,
    private readonly browser: (context: ToolContext) => Promise<Browser>,
  ) {
    this.proxy = pageProxy(context.checkout, {
      authorize: (request) => this.authorize(request),
      onFailure: (message) => this.tab?.note(message),
    });
  }

  /** Absent until a page has been opened. */
  get url(): URL | undefined {
    return (this.tab?.isOpen && URL.parse(this.tab.page.url())) || undefined;
  }

  /** Has a host judged before the browser starts, so that a denial is the call's own. */
  async authorizeFirst(request: HostRequest, context: ToolContext): Promise<void> {
    this.follow(context);
    await this.answers.get(authorityOf(request))?.catch(() => this.answers.delete(authorityOf(request)));
    await this.ask(request);
  }

  /** Does something on the page, waits for it to settle, and reports. `show` adds the outline or a picture. */
  async run(context: ToolContext, act: (tab: Tab) => Promise<unknown>, show: (tab: Tab) => Promise<Outcome>) {
    this.follow(context);
    if (!this.tab?.isOpen) {
      await this.tab?.close();
      this.tab = await Tab.open(await this.browser(context), await this.proxyPort.get());
    }
    const { tab } = this;
    const over = new AbortController();
    const late = `The page did not answer within ${callSeconds} s, and was closed. Open it again with page_open.`;
    const use = { deadline: new Deadline(callSeconds, late, context.signal), over: over.signal, cards: 0 };
    const work = async (): Promise<Outcome> => {
      const failure = await act(tab).then(() => undefined, plainFailure);
      await tab.settle(() => use.cards > 0, use.deadline.signal);
      const shown = await show(tab);
      const { text, problems } = await tab.report();
      return {
        ...shown,
        text: [failure, text, shown.text].filter(Boolean).join('\n\n'),
        view: { kind: 'page', problems },
        failed: failure !== undefined,
      };
    };
    this.use = use;
    try {
      return await use.deadline.within(work());
    } catch (error) {
      // Closing the page is the only way to end what it is doing.
      if (use.deadline.signal.aborted) await tab.close();
      throw new Error(plainFailure(error));
    } finally {
      this.use = undefined;
      over.abort();
    }
  }

  async close(): Promise<void> {
    this.proxy.close();
    await this.tab?.close();
  }

  private follow(context: ToolContext): void {
    if (context.signal !== this.context.signal) this.answers.clear();
    this.context = context;
  }

  /** A card is shown only during a call, and for what the page asked for. At other times the rules decide alone. */
  private async authorize(request: HostRequest): Promise<void> {
    const byRules = this.answers.get(authorityOf(request)) ?? this.context.authorizeHost(request, { rulesOnly: true });
    if (await byRules.then(() => true).catch(() => false)) return;
    const { tab, use } = this;
    const name = nameOfDestination(request);
    const isWanted = Boolean(request.resolvedFrom) || (await tab?.hasRequested(request));
    try {
      if (isWanted && use && !use.over.aborted) return await this.ask(request, use);
      throw new Error(`No hosts rule allows ${name}. Reload the page to have the user asked.`);
    } catch (error) {
      if (isWanted) tab?.note(`Blocked ${name}: ${messageOf(error)}`);
      throw error;
    }
  }

  private async ask(request: HostRequest, use?: Use): Promise<void> {
    const name = authorityOf(request);
    const onWait = (answer: Promise<unknown>) => {
      this.answers.set(name, answer);
      if (!use) return;
      use.cards++;
      void Promise.allSettled([use.deadline.excluding(answer)]).then(() => use.cards--);
    };
    const by = request.by ?? `The page ${this.url?.href ?? ''}`;
    await (this.answers.get(name) ?? this.context.authorizeHost({ ...request, by }, { signal: use?.over, onWait }));
  }
}

/** A checkout's browser. It starts on first use, and ends when it has been idle for a while. */
class Browsing {
  private readonly pages = new Map<string, SessionPage>();
  private started?: Promise<Browser>;
  private idle?: NodeJS.Timeout;

  constructor(checkout: Checkout) {
    checkout.onClose(() => this.close());
  }

  pageFor(context: ToolContext): SessionPage {
    clearTimeout(this.idle);
    this.idle = setTimeout(() => void this.close(), idleMs).unref();
    const page = this.pages.get(context.session) ?? new SessionPage(context, (user) => this.browser(user));
    this.pages.set(context.session, page);
    return page;
  }

  private async browser(context: ToolContext): Promise<Browser> {
    const earlier = this.started;
    const running = await earlier?.catch(() => undefined);
    if (running?.isConnected()) return running;
    if (!this.started || this.started === earlier) this.started = start(context);
    return this.started;
  }

  private async close(): Promise<void> {
    const { started } = this;
    const pages = [...this.pages.values()];
    this.started = undefined;
    this.pages.clear();
    clearTimeout(this.idle);
    await Promise.all(pages.map((page) => page.close()));
    await started?.then((browser) => browser.close()).catch(() => {});
  }
}

async function start({ checkout: { config, root }, settings, signal, ...context }: ToolContext): Promise<Browser> {
  const missing = 'No Chrome, Edge or Chromium is installed. Ask the user to install one';
  const installed = await launchBrowser(config, root);
  if (installed) return installed;
  if (!settings.download) throw new Error(`${missing}, or to switch downloads on.`);
  const by = 'No Chrome, Edge or Chromium is installed. Download Chromium for the browser tools (about 120 MB).';
  await context.authorizeHost({ ...destinationOf(downloadAddress(config.env)), by });
  context.output('Downloading Chromium…\n');
  await downloadBrowser(config, signal);
  return (await launchBrowser(config, root)) ?? Promise.reject(new Error(`${missing}.`));
}

export const browsingOf = perCheckout((checkout) => new Browsing(checkout));
