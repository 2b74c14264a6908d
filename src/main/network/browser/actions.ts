import type { Locator, Page } from 'playwright-core';
import type { Tab } from './tab.ts';

export const pageActions = [
  ...['click', 'type', 'press', 'select', 'check', 'uncheck', 'hover', 'scroll'],
  ...['wait', 'back', 'reload', 'look'],
] as const;

export interface PageAction {
  action: (typeof pageActions)[number];
  target?: string;
  text?: string;
}

const reference = /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$|\[ref=(\w+)\]/;
const roleAndName = /^([a-z]+) "(.*)"$/;

/** What a target may mean, the most exact first. */
function candidates(page: Page, target: string): Locator[] {
  const [, alone, inLine] = reference.exec(target) ?? [];
  if (alone ?? inLine) return [page.locator(`aria-ref=${alone ?? inLine}`)];
  const [, role, name] = roleAndName.exec(target) ?? [];
  if (role) return [page.getByRole(role as Parameters<Page['getByRole']>[0], { name, exact: true })];
  const named = (exact: boolean) => [
    page.getByRole('button', { name: target, exact }),
    page.getByRole('link', { name: target, exact }),
    page.getByLabel(target, { exact }),
    page.getByPlaceholder(target, { exact }),
    page.getByText(target, { exact }),
  ];
  return [...named(true), page.locator(target), ...named(false)].map((one) => one.filter({ visible: true }));
}

async function find(page: Page, { action, target }: PageAction): Promise<Locator> {
  if (!target) throw new Error(`${action} needs a target: a ref from the outline, such as e5.`);
  for (const locator of candidates(page, target)) {
    // Plain words are not always a valid selector.
    const matches = await locator.count().catch(() => 0);
    if (matches === 1) return locator;
    if (matches > 1) throw new Error(`${matches} elements match ${target}. Give a ref from the outline.`);
  }
  throw new Error(`Nothing on the page matches ${target}. Give a ref from the outline.`);
}

export async function perform(tab: Tab, step: PageAction): Promise<unknown> {
  const { page } = tab;
  const { action, target, text } = step;
  const needed = (what: string) => {
    if (text === undefined) throw new Error(`${action} needs text: ${what}.`);
    return text;
  };
  switch (action) {
    case 'click':
      // A page that it opens may wait for a card, which must not count as the click's failure.
      return (await find(page, step)).click({ noWaitAfter: true });
    case 'check':
    case 'uncheck':
    case 'hover':
      return (await find(page, step))[action]();
    case 'type':
      return target
        ? (await find(page, step)).fill(needed('what to type'))
        : page.keyboard.type(needed('what to type'));
    case 'select':
      return (await find(page, step)).selectOption(needed('the option'));
    case 'press':
      if (target && text) await (await find(page, step)).focus();
      return page.keyboard.press(text || target || needed('a key, such as Enter'));
    case 'scroll':
      if (target) return (await find(page, step)).scrollIntoViewIfNeeded();
      return page.mouse.wheel(0, (page.viewportSize()?.height ?? 0) * (text === 'up' ? -0.9 : 0.9));
    case 'wait': {
      const awaited = text || target;
      return awaited ? page.getByText(awaited).first().waitFor({ timeout: 15_000 }) : page.waitForTimeout(1000);
    }
    case 'back':
      return page.goBack({ waitUntil: 'commit' });
    case 'reload':
      return tab.load();
    case 'look':
      return undefined;
  }
}
