import { posix } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Checkout } from '../../../checkout/checkout.ts';
import { filesOf } from '../../../checkout/files/files.ts';

const style = ({ host }: Checkout) => ({ windows: host.machine.platform === 'win32' });

export function uriOf(checkout: Checkout, path: string): string {
  return pathToFileURL(posix.join(checkout.root, path), style(checkout)).href;
}

/** A server's words, with the paths in them relative to the project. */
export function withoutRoot(checkout: Checkout, text: string): string {
  return text.replaceAll(`${uriOf(checkout, '.')}/`, '').replaceAll(`${checkout.root}/`, '');
}

/** The project's name for a URI, however the server spelled it. Nothing for one outside the project. */
export function pathOf(checkout: Checkout, uri: string): string | undefined {
  try {
    return filesOf(checkout).relative(fileURLToPath(uri, style(checkout)));
  } catch {
    return undefined;
  }
}
