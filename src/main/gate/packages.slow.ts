import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withGoCache } from '../../../e2e/support/checks.ts';
import { read } from '../../../e2e/support/gate-steps.ts';
import { call } from '../../../e2e/support/model-server.ts';
import { needs } from '../../../e2e/support/needs.ts';
import { tempFolder, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { packagePath } from '../config/paths.ts';

const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, stdio: 'pipe' });
const fromNpm = (spec) => `npm pack --silent ${spec}; tar xzf *.tgz --strip-components=1; rm *.tgz`;

function setScript(root, script) {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeFiles(root, { 'package.json': JSON.stringify({ ...manifest, scripts: { test: script } }) });
}

/** Published packages with their own tests. An edit is [old text, new text]. Each harmless one is followed by a bug. */
const packages = {
  'node:test': {
    fetch(root) {
      sh(root, fromNpm('fast-content-type-parse@3.0.0'));
      setScript(root, 'node --test');
    },
    file: 'index.js',
    harmless: [
      ['const defaultContentType =', '// For a header that cannot be read.\nconst defaultContentType ='],
      ['function safeParse (header) {', 'function safeParse (header = undefined) {'],
    ],
    bugs: [
      ["throw new TypeError('invalid media type')", 'return {}'],
      ["throw new TypeError('argument header is required and must be a string')", "header = 'a/b'"],
    ],
  },
  Jest: {
    program: 'jest',
    fetch(root) {
      sh(root, `${fromNpm('gensync@1.0.0-beta.2')}; rm test/.babelrc`);
      // Today's Jest refuses a suite that is declared by an async function.
      sh(root, "sed -i -E 's/(describe\\(.*, )async /\\1/' test/index.test.js");
      writeFiles(root, { 'node_modules/util.promisify/index.js': "module.exports = require('util').promisify;" });
    },
    file: 'index.js',
    harmless: [
      ['function isIterable(value) {', '// Objects only.\nfunction isIterable(value) {'],
      ['  if (gen.throw) gen.throw(err);', '  if (typeof gen.throw === "function") gen.throw(err);'],
    ],
    bugs: [
      ['throw result.err;', 'return result.err;'],
      ['throw makeError(msg, GENSYNC_OPTIONS_ERROR);', 'return;'],
    ],
  },
  Vitest: {
    fetch(root) {
      sh(root, `${fromNpm('zod@3.25.76')}; rm -r v3 v4 v4-mini src/v4 src/v4-mini`);
      const tests = join(root, 'src/v3/tests');
      for (const name of readdirSync(tests)) if (!/^(number|array)\./.test(name)) rmSync(join(tests, name));
      // The package leaves out the settings of its repository.
      const alias = "{ 'zod/v3': new URL('src/v3/index.ts', import.meta.url).pathname }";
      writeFiles(root, { 'vitest.config.js': `export default { resolve: { alias: ${alias} } };` });
      setScript(root, 'vitest run');
      sh(root, 'mkdir -p node_modules/.bin');
      for (const path of ['node_modules/vitest', 'node_modules/.bin/vitest'])
        symlinkSync(realpathSync(packagePath(path)), join(root, path));
    },
    file: 'src/v3/types.ts',
    harmless: [['ctx.data.length > def.exactLength.value', 'def.exactLength.value < ctx.data.length']],
    bugs: [['ctx.data.length < def.minLength.value', 'ctx.data.length <= def.minLength.value']],
  },
  pytest: {
    program: 'pytest',
    fetch: (root) =>
      sh(
        root,
        'python3 -m pip download -q --no-deps --no-binary inflection inflection==0.5.1; tar xzf *.gz --strip-components=1; rm *.gz',
      ),
    file: 'inflection/__init__.py',
    harmless: [
      ["return word.replace('_', '-')", "return '-'.join(word.split('_'))"],
      ['"{}{}".format(number, ordinal(number))', 'f"{number}{ordinal(number)}"'],
    ],
    bugs: [
      ['return "th"', 'return "st"'],
      ['    return word.lower()', '    return word.upper()'],
    ],
  },
  'go test': {
    program: 'go',
    fetch(root) {
      const { Dir } = JSON.parse(String(sh(root, 'go mod download -json github.com/dustin/go-humanize@v1.0.1')));
      sh(root, `cp -R '${Dir}/.' .; chmod -R u+w .`);
    },
    options: withGoCache,
    file: 'ordinals.go',
    harmless: [
      ['suffix := "th"', 'var suffix = "th"'],
      ['x%100 != 12', '!(x%100 == 12)'],
    ],
    bugs: [
      ['x%100 != 11', 'x%100 != 10'],
      ['suffix = "rd"', 'suffix = "nd"'],
    ],
  },
  'cargo test': {
    program: 'cargo',
    fetch: (root) =>
      sh(root, 'cargo info heck@0.5.0; cp -R "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/heck-0.5.0/. .'),
    file: 'src/kebab.rs',
    harmless: [['write!(f, "-")', 'f.write_str("-")']],
    bugs: [['f.write_str("-")', 'f.write_str("_")']],
  },
};

for (const [runner, { program = 'npm', fetch, options, file, harmless, bugs }] of Object.entries(packages)) {
  test.runIf(needs(program))(`${runner}: harmless edits are green and bugs are red`, { timeout: 600_000 }, async () => {
    const location = tempFolder('package');
    fetch(location);
    const { settings, env } = options?.() ?? {};
    const gate = { enabled: true, checkers: ['test'] };
    const { client, workspace, model } = await startTenon({
      location,
      env,
      settings: { ...settings, disable: ['lsp'], gate },
    });

    /** Each edit has a session of its own, and a bug is undone afterwards. */
    async function verdictAfter([old_string, new_string], undo) {
      const { id: session } = await client.request('sessions/create', { workspace });
      model.push(read(file), call('edit_file', { path: file, old_string, new_string }));
      const before = readFileSync(join(location, file));
      const { end } = await followTurn(client, session, () =>
        client.request('sessions/send', { session, text: 'Go.' }),
      );
      console.log(`${runner}: ${end.verdict}. ${end.evidence?.summary}`);
      if (undo) writeFiles(location, { [file]: before });
      return end;
    }

    for (const [index, edit] of harmless.entries()) {
      expect.soft(await verdictAfter(edit)).toMatchObject({ verdict: 'green' });
      const { verdict, evidence } = await verdictAfter(bugs[index], true);
      expect.soft([verdict, evidence?.totals.broken > 0, evidence?.unknown]).toEqual(['red', true, []]);
    }
  });
}
