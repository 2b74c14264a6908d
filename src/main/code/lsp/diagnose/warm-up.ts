import type { Checkout } from '../../../checkout/checkout.ts';
import { outline } from '../../search/syntax/syntax.ts';
import { serversOf } from '../servers.ts';
import { chooseServer, whyUnavailable } from '../setup/choose.ts';
import { currentFindings } from './files.ts';

/**
 * Starts the server that would check an edit of these files, and has it load their project. Says whether it started one.
 * No edit may follow, so nothing is downloaded for this, and the user hears of no missing server.
 */
export async function startServerFor(checkout: Checkout, paths: string[], signal: AbortSignal): Promise<boolean> {
  const [group] = await serversOf(checkout).group(paths);
  const path = group?.paths[0];
  if (!group || !path) return false;
  const { language, supervisor } = group;
  if (language.disabled || supervisor.running || supervisor.starting || supervisor.failure) return false;
  const chosen = await chooseServer(checkout, language, supervisor.root);
  if (!chosen.program || (await whyUnavailable(checkout, chosen))) return false;
  // An edit also needs the language's grammar, to find the files that use what it changed.
  await Promise.all([currentFindings(checkout, [path], signal), outline(path, '')]);
  return true;
}
