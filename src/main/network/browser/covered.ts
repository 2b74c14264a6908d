import type { Frame, Locator, Page } from 'playwright-core';

/** What the function below uses of an element. The engine is compiled without the browser's types. */
interface Element {
  localName: string;
  textContent: string | null;
  shadowRoot: { textContent: string | null } | null;
  value?: unknown;
  placeholder?: string;
}

const fields = 'input, textarea, select';

async function inFrame(frame: Frame, find: (text: string) => string[]): Promise<Locator[]> {
  const [texts, values] = await Promise.all([
    frame
      .locator('*')
      .evaluateAll((all: Element[]) =>
        all.flatMap((one) => (one.localName === 'html' ? one : one.shadowRoot)?.textContent ?? []),
      ),
    frame
      .locator(fields)
      .evaluateAll((all: Element[]) => all.map((one) => [one.value, one.placeholder, one.textContent].join('\n'))),
  ]);
  return [
    ...[...new Set(texts.flatMap(find))].map((secret) => frame.getByText(secret)),
    ...values.flatMap((value, at) => (find(value)[0] ? frame.locator(fields).nth(at) : [])),
  ];
}

/** The elements that show what `find` finds. It runs here, so a page is given no secret that it does not have already. */
export async function elementsShowing(page: Page, find: (text: string) => string[]): Promise<Locator[]> {
  const found = page
    .frames()
    .map((frame) => inFrame(frame, find).catch((error) => (frame.isDetached() ? [] : Promise.reject(error))));
  const locators = (await Promise.all(found)).flat().map((locator) => locator.filter({ visible: true }));
  const counts = await Promise.all(locators.map((locator) => locator.count()));
  return locators.filter((_, at) => counts[at]);
}
