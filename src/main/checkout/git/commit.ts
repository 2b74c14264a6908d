import type { Host } from '../../host/host.ts';
import { findRepository } from './repository.ts';

/** Names the commit that is checked out, without running git. Nothing outside a repository or before its first commit. */
export async function currentCommit(host: Host, root: string): Promise<string | undefined> {
  const repository = await findRepository(host, root);
  if (!repository) return undefined;
  const { gitFolder, commonFolder } = repository;
  const read = async (path: string) => (await host.read([{ path }]))[0]?.bytes?.toString().trim();
  const head = await read(`${gitFolder}/HEAD`);
  const ref = /^ref: (refs\/\S+)$/.exec(head ?? '')?.[1];
  if (!ref) return head;
  // A reftable is binary, but its list of tables changes with every reference that moves.
  if (ref === 'refs/heads/.invalid') return read(`${commonFolder}/reftable/tables.list`);
  const loose = await read(`${commonFolder}/${ref}`);
  if (loose) return loose;
  const packed = (await read(`${commonFolder}/packed-refs`))?.split('\n');
  return packed?.find((line) => line.endsWith(` ${ref}`))?.split(' ')[0];
}
