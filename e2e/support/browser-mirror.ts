import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from './loopback.ts';
import { makeProject } from './project.ts';

/** For `PLAYWRIGHT_DOWNLOAD_HOST`. The browser that it serves is a script that starts this computer's Chromium. */
export function startBrowserMirror() {
  const program = 'chrome-headless-shell-linux64/chrome-headless-shell';
  const folder = makeProject({ [program]: `#!/bin/sh\nPATH='${process.env.PATH}' exec chromium "$@"\n` });
  chmodSync(join(folder, program), 0o755);
  execFileSync('zip', ['-r', 'browser.zip', '.'], { cwd: folder });
  return serve((_, response) => response.end(readFileSync(join(folder, 'browser.zip'))));
}
