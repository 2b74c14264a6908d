import { chmodSync, linkSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { makeProject, testEnv } from '../../../../e2e/support/project.ts';
import { confinedSessions, hasSshd, startSshd } from '../../../../e2e/support/sshd.ts';
import { sha256 } from '../../store/hash.ts';
import { sshHost } from './index.ts';

const old = sha256(Buffer.from('old'));

async function hostWith(mounts = '') {
  const server = await startSshd({ server: [confinedSessions(mounts)] });
  const host = await sshHost({ name: 'box', host: 'box' }, testEnv(server.env), {});
  onTestFinished(() => host.close().finally(server.close));
  return host;
}

describe.runIf(hasSshd() && needs('bwrap'))('a remote write that fails', () => {
  it('names a full disk, and leaves the old file', async () => {
    const root = makeProject();
    const host = await hostWith(`--size 200000 --tmpfs ${root}`);
    const path = join(root, 'a');
    await host.write([{ path, bytes: Buffer.from('old'), expected: null }]);
    const writing = host.write([{ path, bytes: Buffer.alloc(400_000, 'x'), expected: old }]);
    await expect(writing).rejects.toMatchObject({ code: 'ENOSPC' });
    expect((await host.scan(root)).map((entry) => entry.path)).toEqual(['a']);
    expect(String((await host.read([{ path }]))[0]?.bytes)).toBe('old');
  });

  it('puts back the files that were swapped before it', async () => {
    const root = makeProject({ changed: 'old', deleted: 'old', linked: 'old', mounted: 'old' });
    const at = (name: string) => join(root, name);
    linkSync(at('linked'), at('twin'));
    // Nothing can be renamed onto a mount point.
    const host = await hostWith(`--bind ${at('mounted')} ${at('mounted')}`);
    const writes = ['added', 'changed', 'deleted', 'linked', 'mounted'].map((name) => ({
      path: at(name),
      bytes: name === 'deleted' ? null : Buffer.from('new'),
      expected: name === 'added' ? null : old,
    }));
    await expect(host.write(writes)).rejects.toMatchObject({ path: at('mounted') });
    const after = readdirSync(root).map((name) => `${name} ${readFileSync(at(name))}`);
    expect(after).toEqual(['changed old', 'deleted old', 'linked old', 'mounted old', 'twin old']);
  });

  it('names what is forbidden, as a read does', async () => {
    const root = makeProject({ secret: 'old', 'closed/a': 'old', 'fixed/a': 'old' });
    const modes = { secret: 0o200, closed: 0o600, fixed: 0o500 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(join(root, name), mode);
    onTestFinished(() => {
      for (const name of Object.keys(modes)) chmodSync(join(root, name), 0o700);
    });
    const host = await hostWith();
    const reads = await host.read(['secret', 'closed/a'].map((name) => ({ path: join(root, name) })));
    expect(reads.map(({ error }) => error)).toEqual(['EACCES', 'EACCES']);
    for (const name of ['secret', 'fixed/a']) {
      const writing = host.write([{ path: join(root, name), bytes: Buffer.from('new'), expected: old }]);
      await expect(writing).rejects.toMatchObject({ code: 'EACCES' });
    }
  });
});
