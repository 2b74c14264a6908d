import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCli } from './support/cli.ts';
import { makeProject, testEnv } from './support/project.ts';

const abort =
  '[1:FATAL:setuid_sandbox_host.cc(163)] The SUID sandbox helper binary was found, but is not configured correctly.';

test.runIf(process.platform === 'linux')(
  'where Electron aborts over its sandbox helper, Tenon says how to fix that and opens the browser',
  async () => {
    const programs = makeProject({
      electron: `#!/bin/sh\necho '${abort}' >&2\nkill -TERM $$\n`,
      'xdg-open': '#!/bin/sh\nprintf %s "$1" > "$0.part" && mv "$0.part" "$0.url"\n',
    });
    for (const name of ['electron', 'xdg-open']) chmodSync(join(programs, name), 0o755);
    const PATH = programs + delimiter + process.env.PATH;
    const env = testEnv({ DISPLAY: ':none', ELECTRON_OVERRIDE_DIST_PATH: programs, PATH });
    const { child, printed, printing, done } = startCli([], { cwd: makeProject(), env });
    onTestFinished(async () => void (child.kill() && (await done)));

    const url = await printing(/http\S+(?=\n)/);
    await expect.poll(() => existsSync(join(programs, 'xdg-open.url'))).toBe(true);
    expect(readFileSync(join(programs, 'xdg-open.url'), 'utf8')).toBe(url);
    expect(printed.stderr).toContain(`sudo chmod 4755 '${programs}/chrome-sandbox'`);
    expect((await fetch(url)).status).not.toBe(401);
  },
);
