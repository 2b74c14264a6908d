import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Browser, BrowserContext, Page, Request } from 'playwright-core';
import { messageOf } from '../../../shared/errors.ts';
import { authorityOf, type Destination, destinationOf } from '../destination.ts';
import { elementsShowing } from './covered.ts';

const usualSize = { width: 1280, height: 800 };
const elementMs = 5000;
const settling = { quietMs: 250, mostMs: 3000 };
const mostProblems = 20;
const isNoise = (url: string) => url.endsWith('/favicon.ico');

/** Playwright's message without its prefix. The last line of its call log says what was in the way. */
export function plainFailure(error: unknown): string {
  const [first = '', ...log] = stripVTControlCharacters(messageOf(error)).trim().split('\n');
  const obstacle = log.findLast((line) => /intercepts|is not |outside of/.test(line))?.replace(/^[\s-]+/, '');
  return [first.replace(/^\w+\.\w+: (Error: )?/, ''), obstacle].filter(Boolean).join(' ');
}

/** One page in a profile of its own, with what has gone wrong on it. A popup takes its place until that closes. */
export class Tab {
  /** By text, with how often each happened since the last report. */
  private readonly problems = new Map<string, number>();
  private readonly pending = new Set<Request>();
  private readonly requested = new Set<string>();
  private lastActive = 0;

  /** All that the page sends goes through the proxy on this port, also to `localhost`. */
  static async open(browser: Browser, proxyPort: number): Promise<Tab> {
    const context = await browser.newContext({
      proxy: { server: `http://127.0.0.1:${proxyPort}`, bypass: '<-loopback>' },
      viewport: usualSize,
      acceptDownloads: false,
    });
    context.setDefaultTimeout(elementMs);
    context.setDefaultNavigationTimeout(0);
    const tab = new Tab(context);
    const page = await context.newPage();
    // Playwright reports a WebSocket only once it is connected, which is too late to ask about its host.
    const devTools = await context.newCDPSession(page);
    devTools.on('Network.webSocketCreated', ({ url }) => tab.addRequested(url));
    await devTools.send('Network.enable');
    return tab;
  }

  private constructor(private readonly context: BrowserContext) {
    const finished = (request: Request) => {
      this.pending.delete(request);
      this.lastActive = performance.now();
    };
    const failed = (request: Request, why: string) =>
      isNoise(request.url()) || this.note(`Failed request: ${request.method()} ${request.url()} (${why})`);
    context.on('request', (request) => {
      if (request.resourceType() !== 'eventsource') this.pending.add(request);
      this.addRequested(request.url());
    });
    context.on('requestfinished', finished);
    context.on('requestfailed', (request) => {
      finished(request);
      const why = request.failure()?.errorText ?? '';
      if (!why.includes('ERR_ABORTED')) failed(request, why);
    });
    context.on(
      'response',
      (response) => response.status() >= 400 && failed(response.request(), `${response.status()}`),
    );
    context.on('console', (message) => {
      if (!/^(error|assert)$/.test(message.type()) || message.text().startsWith('Failed to load resource')) return;
      const { url, lineNumber } = message.location();
      this.note(`Console error: ${message.text()}${url && ` (${url}:${lineNumber + 1})`}`);
    });
    context.on('weberror', (failure) => {
      const { name, message, stack = '' } = failure.error();
      const frames = stack.split('\n').filter((line) => /^\s+at /.test(line));
      this.note([`Console error: Uncaught ${name && `${name}: `}${message}`, ...frames.slice(0, 3)].join('\n'));
    });
    context.on('dialog', (dialog) => {
      this.note(`A dialog was accepted: ${dialog.message() || dialog.type()}`);
      dialog.accept().catch(() => {});
    });
  }

  get isOpen(): boolean {
    return this.context.pages().length > 0;
  }

  get page(): Page {
    const page = this.context.pages().at(-1);
    if (!page) throw new Error('The page has closed. Open it again with page_open.');
    return page;
  }

  /** Whether a page asked for this host. The browser also makes connections of its own, which nobody should be asked about. */
  async hasRequested(destination: Destination): Promise<boolean> {
    const name = authorityOf(destination);
    // The connection can arrive just before the page's report of it.
    for (let waited = 0; waited < 1000 && !this.requested.has(name); waited += 25) await delay(25);
    return this.requested.has(name);
  }

  /** Loads an address, or the open one again. What went wrong before belongs to the old page. */
  async load(url = this.page.url()): Promise<void> {
    for (let tries = 1; ; tries++) {
      this.problems.clear();
      try {
        const options = { waitUntil: 'commit' } as const;
        return void (await (url === this.page.url() ? this.page.reload(options) : this.page.goto(url, options)));
      } catch (error) {
        // After an edit, a dev server makes the page reload by itself, which ends any other navigation.
        if (tries === 3 || !/ERR_ABORTED|interrupted by another|detached|Not attached/.test(messageOf(error)))
          throw error;
        await delay(settling.quietMs);
      }
    }
  }

  note(problem: string): void {
    const text = problem.slice(0, 1000);
    const key = this.problems.size < mostProblems || this.problems.has(text) ? text : 'Other problems';
    this.problems.set(key, (this.problems.get(key) ?? 0) + 1);
  }

  /** Waits until the page has loaded and its requests have paused, but not for one that never ends. */
  async settle(isAsking: () => boolean, signal: AbortSignal): Promise<void> {
    this.lastActive = performance.now();
    const isLoading = () => [...this.pending].some((request) => /^(document|script)$/.test(request.resourceType()));
    const isQuiet = () => this.pending.size === 0 && performance.now() - this.lastActive > settling.quietMs;
    for (let waited = 0; isAsking() || (!isQuiet() && waited < settling.mostMs * (isLoading() ? 5 : 1)); ) {
      await delay(50, undefined, { signal });
      waited = isAsking() ? 0 : waited + 50;
    }
    this.pending.clear();
  }

  /** The page's title and address, and the problems since the last report. */
  async report(): Promise<{ text: string; problems: number }> {
    const { page } = this;
    const heading = `${await page.title()}\n${page.url()}`.trim();
    const problems = [...this.problems].map(([text, times]) => (times > 1 ? `${text} [${times} times]` : text));
    this.problems.clear();
    const lines = problems.length > 0 ? problems : ['No new errors.'];
    return { text: [heading, '', ...lines].join('\n'), problems: problems.length };
  }

  async outline(): Promise<string> {
    return (await this.page.ariaSnapshot({ mode: 'ai', timeout: 0 })) || '(The page is empty.)';
  }

  resize({ width = usualSize.width, height = usualSize.height }): Promise<void> {
    return this.page.setViewportSize({ width, height });
  }

  /** Each element that shows what `findSecrets` finds is covered. */
  async screenshot(findSecrets: (text: string) => string[]): Promise<{ png: Buffer; isCovered: boolean }> {
    const mask = await elementsShowing(this.page, findSecrets);
    return { png: await this.page.screenshot({ timeout: 0, mask }), isCovered: mask.length > 0 };
  }

  close(): Promise<void> {
    return this.context.close().catch(() => {});
  }

  private addRequested(address: string): void {
    const url = URL.parse(address);
    if (url) this.requested.add(authorityOf(destinationOf(url)));
  }
}
