import type { FileChange } from '../checkout/changes/change.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { filesOf } from '../checkout/files/files.ts';

export async function writeAsUser(checkout: Checkout, title: string, changes: FileChange[]): Promise<string> {
  await filesOf(checkout).write(changes);
  return title;
}
