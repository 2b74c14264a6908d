import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/main/config/paths.ts';
import { imagesIn, pdf, png } from './documents.ts';
import { serve } from './loopback.ts';
import { call, startModelServer } from './model-server.ts';
import { makeProject, testEnv, writeFiles } from './project.ts';

const files = {
  'sum.py': 'def add(a, b):\n    return a - b\n',
  'old.txt': Buffer.from('Le café est très chaud, et le thé est déjà prêt.\n', 'latin1'),
  'manual.pdf': pdf([['First page']]),
  'logo.png': png(3000, 20),
};

/**
 * One job that needs the libraries which are shipped in a special way: bundled, copied in part, or native.
 * Tests from source cannot show that those load in a build. The model ends it with "Fixed."
 */
export async function startTour(extraEnv: NodeJS.ProcessEnv = {}, node = process.execPath) {
  const page = await serve((_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end('<canvas></canvas><article><h2>Sums</h2><p>Add <b>both</b>.</p></article>'),
  );
  const cwd = makeProject(files);
  const outside = join(dirname(cwd), 'outside.txt');
  const steps = [
    [call('grep', { pattern: 'def add' }), 'sum.py:1'],
    [call('ast_grep_search', { pattern: 'return $A - $B' }), 'A = a'],
    [call('code_search', { query: 'add' }), 'sum.py:1'],
    [call('read_file', { path: 'old.txt' }), 'déjà prêt'],
    [call('read_file', { path: 'manual.pdf' }), 'First page'],
    [call('read_file', { path: 'logo.png' }), 'logo.png'],
    [call('write_file', { path: 'new.yml', content: 'steps: [one\n' }), 'Syntax error in new.yml'],
    [call('edit_file', { path: 'sum.py', old_string: 'a - b', new_string: 'a + b' }), 'Edited'],
    [call('run_command', { command: `awk 'BEGIN { print 1 > "${outside}" }'; awk 1 sum.py` }), 'a + b'],
    [call('web_fetch', { url: page.url }), 'Add **both**.'],
    [call('mcp__shop__fail'), 'The disk is on fire.'],
  ] as const;
  const model = await startModelServer([...steps.map(([reply]) => reply), 'Fixed.']);
  onTestFinished(model.close);

  const env = testEnv({ ...model.env, TENON_APPROVAL_MODE: 'auto', TENON_SHELL: 'sandboxed', ...extraEnv });
  writeFiles(cwd, { 'mcp.mjs': readFileSync(packagePath('e2e/fixtures/mcp/server.mjs')) });
  writeFiles(env.TENON_HOME as string, {
    'config.json': JSON.stringify({
      mcpServers: { shop: { command: node, args: [join(cwd, 'mcp.mjs')] } },
    }),
    'permissions.json': JSON.stringify({ hosts: { [`127.0.0.1:${page.port}`]: 'allow' } }),
  });

  function expectDone() {
    expect(model.results()).toEqual(steps.map(([, result]) => expect.stringContaining(result)));
    expect(imagesIn(model.requests.at(-1))).toHaveLength(1);
    expect(readFileSync(join(cwd, 'sum.py'), 'utf8')).toContain('a + b');
    expect(existsSync(outside), 'the command wrote outside its sandbox').toBe(false);
  }
  return { cwd, env, model, page, expectDone };
}
