import type { Checkout } from '../../../checkout/checkout.ts';
import { searchOf } from '../../search/search.ts';
import { serversOf } from '../servers.ts';
import { languageOf } from '../setup/table.ts';
import { checkFiles, patience, serverInTime } from './check.ts';
import { joined, type Report, unchecked } from './report.ts';

/** The errors and warnings that files have now. */
export async function currentFindings(checkout: Checkout, paths: string[], signal: AbortSignal): Promise<Report> {
  const reports = (await serversOf(checkout).group(paths)).map(async (group) => {
    const { keeper, paths } = group;
    try {
      const server = await serverInTime(checkout, group, signal);
      const seconds = () => patience(keeper) + (paths.length - 1) / 2;
      return await server.use(signal, () => checkFiles(server, paths, { seconds: seconds(), signal }));
    } catch (error) {
      return unchecked(paths, error);
    }
  });
  return joined(await Promise.all(reports));
}

/** The files under a folder that are in a known language, the most recently changed first. */
export async function sourcesUnder(checkout: Checkout, path: string, signal: AbortSignal): Promise<string[]> {
  const table = await serversOf(checkout).table();
  const { results } = await searchOf(checkout).glob({ path, signal });
  const sources = results.filter((file) => languageOf(table, file)?.disabled === false);
  const stamps = await checkout.host.stamps(checkout.root, sources);
  return sources
    .map((file, index) => ({ file, time: stamps[index]?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}
