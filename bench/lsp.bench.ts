/**
 * What diagnostics add to an edit, on real trees: Tenon's own source with TypeScript 7, and Go's `net/http` with gopls.
 * Each edit is a whole call through the engine with the server in the sandbox. It alternately adds and removes an error,
 * and the figure is the median of 5. Needs a fresh build.
 */
import { execFileSync } from 'node:child_process';
import { cpSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { findProgram } from '../e2e/support/needs.ts';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { packagePath } from '../src/main/config/paths.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

async function measure(name: string, location: string, path: string, [good, bad]: [string, string], symbol: string) {
  const engine = await createEngine({
    env: testEnv({ TENON_NO_DIAGNOSTICS: '' }),
    flags: { approval: 'auto' },
    trust: true,
  });
  const client = connect(engine);
  const { id: workspace } = await client.request('workspaces/open', { location });
  const { id: session } = await client.request('sessions/create', { workspace });
  let late = 0;
  async function call(tool: string, args: object, expected: RegExp) {
    const { text } = await client.request('sessions/callTool', {
      session,
      name: tool,
      arguments: JSON.stringify({ path, ...args }),
    });
    if (!expected.test(text)) throw new Error(text);
    if (text.includes('not checked yet')) late++;
  }
  const warmUp = (tries: number): Promise<void> =>
    call('lsp_diagnostics', {}, /lsp_used: true/).catch((error) =>
      tries > 1 ? warmUp(tries - 1) : Promise.reject(error),
    );
  const start = await timed(() => warmUp(20));
  await call('read_file', {}, /./);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const [breaking, fixing, references]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < 5; round++) {
    breaking.push(
      await timed(() => call('edit_file', { old_string: good, new_string: bad }, /\d new error|not checked yet/)),
    );
    fixing.push(
      await timed(() => call('edit_file', { old_string: bad, new_string: good }, /No new errors|not checked yet/)),
    );
    references.push(await timed(() => call('lsp_references', { symbol }, /lsp_used: true/)));
    delay.enable();
  }
  const ms = (values: number[]) => `${median(values).toFixed(0)} ms`;
  console.log(
    `${name}: first diagnostics ${ms([start])}; an edit that breaks ${ms(breaking)}, one that fixes ${ms(fixing)}`,
  );
  console.log(`  references ${ms(references)}; main thread blocked ${ms([delay.max / 1e6])} at most`);
  console.log(`  ${late} of 10 edits were not checked in time`);
  await engine.close();
}

const own = makeProject();
for (const name of ['src', 'package.json', 'tsconfig.json', 'tsconfig.main.json', 'tsconfig.renderer.json']) {
  cpSync(packagePath(name), join(own, name), { recursive: true });
}
symlinkSync(realpathSync(packagePath('node_modules')), join(own, 'node_modules'));
await measure('tsc', own, 'src/shared/errors.ts', ['String(error)', 'String(fault)'], 'messageOf');

if (findProgram('gopls')) {
  const http = makeProject({ 'go.mod': 'module example.test/http\n\ngo 1.25\n' });
  cpSync(join(execFileSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).trim(), 'src/net/http'), http, {
    recursive: true,
  });
  await measure('gopls', http, 'status.go', ['return "Continue"', 'return Continue'], 'StatusText');
}
process.exit();
