import { expect, test } from 'vitest';
import { startTenon } from '../../../../e2e/support/tenon.ts';

test.runIf(process.platform !== 'win32')(
  'a command is run apart from a half-typed line and from a running program',
  async () => {
    const { client, workspace, read, exists } = await startTenon({ env: { SHELL: '/bin/sh' } });
    let shown = '';
    client.on('shell/terminalOutput', ({ text }) => {
      shown += text;
    });
    const type = (text) => client.request('shell/type', { workspace, text });
    const run = (command) => client.request('shell/run', { workspace, command });
    /** The shell's last line is shown again once the command has ended. */
    const isBack = (pattern) => expect.poll(() => shown).toMatch(pattern);

    await expect(run('touch never')).rejects.toThrow('not open');
    await client.request('shell/openTerminal', { workspace, columns: 80, rows: 24 });
    await type('echo half');
    await isBack(/echo half/);
    await run('read line; echo "$line" > own');
    await expect(run('touch never')).rejects.toThrow('still running');
    await type('typed\r');
    await isBack(/typed.*echo half/s);
    await type(' written > line; cat > program\r');
    await expect.poll(() => exists('program')).toBe(true);
    await run('touch made');
    await expect.poll(() => exists('made')).toBe(true);
    expect([read('own'), read('line'), read('program'), exists('never')]).toEqual([
      'typed\n',
      'half written\n',
      '',
      false,
    ]);
  },
);
