import { once } from 'node:events';
import { MIMEType } from 'node:util';
import { Worker } from 'node:worker_threads';
import { workerPath } from '../config/paths.ts';
import { type Download, webLimits } from './download.ts';

export const pageFormats = ['markdown', 'text', 'html'] as const;
export type PageFormat = (typeof pageFormats)[number];

export interface WebPage {
  title: string;
  content: string;
}

const textual = /^text\/|[/+](json|xml|yaml|toml)$|\/(x-)?(javascript|typescript|ndjson|yaml|sh)$/;

/** HTML is cut down to its main content. Other text is given as it is. */
export async function readPage(download: Download, format: PageFormat, signal: AbortSignal): Promise<WebPage> {
  const { essence, params } = new MIMEType(download.contentType);
  if (!textual.test(essence)) throw new Error(`${download.url} is ${essence}, which cannot be read as text.`);
  const { decodeBuffer } = await import('encoding-sniffer');
  const text = decodeBuffer(download.bytes, {
    transportLayerEncodingLabel: params.get('charset') ?? undefined,
    defaultEncoding: 'utf-8',
  });
  if (!essence.includes('html')) return { title: '', content: text };

  const worker = new Worker(workerPath('html'), { workerData: [text, download.url.href, format] });
  const timeout = AbortSignal.timeout(webLimits.seconds * 1000);
  try {
    const [page] = await once(worker, 'message', { signal: AbortSignal.any([signal, timeout]) });
    return page;
  } catch (error) {
    throw timeout.aborted ? new Error(`${download.url} is too complex to read within ${webLimits.seconds} s.`) : error;
  } finally {
    await worker.terminate();
  }
}

/** Cuts text into parts of at most `size` characters, at the end of a line where one is near. */
export function splitIntoParts(text: string, size: number): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > size) {
    const whole = rest.slice(0, size).replace(/[\uD800-\uDBFF]$/, '');
    const lines = whole.slice(0, whole.lastIndexOf('\n') + 1);
    const part = lines.length > size / 2 ? lines : whole;
    parts.push(part);
    rest = rest.slice(part.length);
  }
  return [...parts, rest];
}
