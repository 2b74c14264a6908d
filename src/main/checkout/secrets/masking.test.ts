import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { git, makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { Masker } from './masker.ts';
import { secretValues } from './values.ts';

const key = 'sk_live_9fJ2kLq7Xw4Rt8Zb3Nc6Vd1M';
const mask = ['[masked', 'value: API_KEY in .env]'].join(' ');
const found = (text, path = '.env') => [...new Set(secretValues(path, text).map(({ value }) => value))];

describe('which values are secret', () => {
  test.each([
    [`export API_KEY = "${key}" # live\r\n`, [key]],
    [`# OLD_KEY=${key}`, [key]],
    [`STRIPE=${key}`, [key]],
    ["DB_PASSWORD='correct horse battery'", ['correct horse battery']],
    ['SESSION_SECRET=hunter2!x', ['hunter2!x']],
    ['DATABASE_URL=postgres://app:Tr0ub4dor-3@db.internal/shop', ['Tr0ub4dor-3']],
    ['DATABASE_URL=postgres://app:Tr0ub%40dor-3@db.internal/shop', ['Tr0ub%40dor-3', 'Tr0ub@dor-3']],
    ['DATABASE_URL=postgres://app:hunter@db.internal/shop', ['app:hunter@']],
    ['HOOK=https://hooks.example.org/services/T01/aB3dE5fG7hJ9kL1mN3pQ5rS7', ['aB3dE5fG7hJ9kL1mN3pQ5rS7']],
    ['machine example.org login me password Tr0ub4dor-3', ['Tr0ub4dor-3']],
    ['https://me:Tr0ub4dor-3@example.org', ['Tr0ub4dor-3']],
    ['PORT=3000\nNODE_ENV=development\nDEBUG=true\nDB_PASSWORD=postgres\nTOKEN_STORAGE=local-storage', []],
    ['DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development', []],
    ['AUTH_URL=https://auth.example.org/login\nTLS_KEY=./certs/server-2024.key\nAPI_KEY=your-api-key-here', []],
    ['MODEL=claude-3-5-sonnet-20241022\nBUCKET=shop-uploads-production-eu-west-1\nMAX_TOKENS=100000', []],
  ])('%s', (text, values) => expect(found(text)).toEqual(values));

  test.each([
    [
      '.bundle/config',
      `BUNDLE_GEMS__SHOP__TEST: "me:${key}"\r\nBUNDLE_BUILD__PG: "--with-pg=/opt/pg16"`,
      [`me:${key}`, key],
    ],
    ['.bundle/config', `BUNDLE_HTTPS://GEMS__SHOP__TEST/A/: "${key}:x-oauth-basic"`, [`${key}:x-oauth-basic`, key]],
    ['auth.json', `{"github-oauth": {"github.com": "${key}"}}`, [key]],
    ['auth.json', `{"http-basic": {"a.test": {"username": "ada@example.org", "password": "${key}"}}}`, [key]],
    ['locales/de/auth.json', '{"password": "Passwortänderung"}', []],
    [
      'NuGet.Config',
      `<add key="ClearTextPassword" value="${key}" /><add key="Password" value="%FEED_PASSWORD%" />`,
      [key],
    ],
    ['.mcp.json', `{"headers": {"Authorization": "Bearer ${key}"}, "env": {"API_KEY": "\${SHOP_API_KEY}"}}`, [key]],
  ])('%s: %s', (path, text, values) => expect(found(text, path)).toEqual(values));

  test("a private key's lines are, also in a variable, and a certificate's are not", () => {
    const lines = [
      'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj',
      'MzEfYyjiWA4R4/M2bS1GB4t7NXp9==',
    ];
    const block = (kind, end = '\n') => [`-----BEGIN ${kind}-----`, ...lines, `-----END ${kind}-----`].join(end);
    expect(found(block('PRIVATE KEY'), 'a.pem')).toEqual(lines);
    expect(found(`PRIVATE_KEY="${block('PRIVATE KEY', '\\n')}"`)).toEqual(lines);
    expect(found(block('CERTIFICATE'), 'a.pem')).toEqual([]);
    expect(found('db:5432:shop:app:Tr0ub4dor-3', '.pgpass')).toEqual(['Tr0ub4dor-3']);
  });
});

describe('a masker', () => {
  const masker = new Masker([{ value: key, label: 'API_KEY in .env' }]);

  test('masks a value that a cut has left in part, and no other value that starts alike', () => {
    expect(masker.text(`a=${key.slice(0, 20)}\n[…]\n${key.slice(-14)} b`)).toBe(`a=${mask}\n[…]\n${mask} b`);
    expect(masker.text(`${key.slice(0, 14)}other`)).toBe(`${key.slice(0, 14)}other`);
  });

  test('gives the same text however a stream is split', () => {
    const text = `s sk_ ${key}${key} sk_live ${key}\n`;
    fc.assert(
      fc.property(fc.uniqueArray(fc.nat(text.length)), (cuts) => {
        const ends = [...cuts.sort((a, b) => a - b), text.length];
        let [whole, held] = ['', ''];
        for (const [index, end] of ends.entries()) {
          const piece = masker.piece(held + text.slice(ends[index - 1] ?? 0, end));
          [whole, held] = [whole + piece.shown, piece.held];
        }
        expect(whole).toBe(`s sk_ ${mask}${mask} sk_live ${mask}\n`);
      }),
      { seed: 1 },
    );
  });
});

describe('in a session', () => {
  const files = { '.env': `\uFEFFPORT=3000\r\nAPI_KEY=${key}\r\n`, '.gitignore': '.env\n', 'show.sh': 'cat .env\n' };
  const show = { command: 'sh show.sh' };

  test('a value reaches neither the model, the log, the live output nor a saved output', async () => {
    const long = { command: 'seq 1 9000; sh show.sh; seq 1 9000' };
    const script = [
      call('run_command', show),
      call('run_command', long),
      call('delete_file', { path: '.env' }),
      'Done.',
    ];
    const tenon = await startTenon({ files, script, settings: { debug: true } });
    let live = '';
    tenon.client.on('sessions/output', ({ text }) => {
      live += text;
    });
    await tenon.turn();
    const [first, second] = tenon.results();
    expect(first.text).toContain(`PORT=3000\nAPI_KEY=${mask}\n`);
    const logs = join(tenon.env.TENON_HOME, 'logs');
    const stored = [/Saved in (\S+)/.exec(second.text)[1], join(logs, readdirSync(logs)[0])];
    const everywhere = [JSON.stringify(tenon.model.requests), JSON.stringify(tenon.events), live];
    for (const text of [...everywhere, ...stored.map((path) => readFileSync(path, 'utf8'))]) {
      expect([text.includes(key), text.includes(mask)]).toEqual([false, true]);
    }
  });

  test('a copy, a new file deep in a large project, and attached text are masked', async () => {
    const many = Object.fromEntries(Array.from({ length: 320 }, (_, index) => [`a/${index}.txt`, '']));
    const other = 'Zx81mQ4vB7nK2pL9wE5rT3yU';
    const deep = { 'b/c/d/.env.local': `TOKEN=${other}`, 'deep.sh': 'cat b/c/d/.env.local' };
    const tenon = await startTenon({
      files: { ...files, ...many, ...deep, 'app.log': `key ${key}\n` },
      script: ['Ok.'],
    });
    await tenon.turn('See @app.log');
    expect(JSON.stringify(tenon.model.requests)).toContain(`key ${mask}`);
    expect((await tenon.tool('grep', { pattern: 'key' })).view.matches).toMatchObject([{ text: `key ${mask}` }]);
    expect((await tenon.tool('run_command', { command: 'sh deep.sh' })).text).toContain('TOKEN in b/c/d/.env.local]');
    const made = { command: `echo ${other} | rev | sed s/^/SECRET=/ > b/c/new.env; sh -c "$(echo cat) b/c/new.e*"` };
    writeFiles(tenon.root, { 'make.sh': made.command });
    expect((await tenon.tool('run_command', { command: 'sh make.sh' })).text).toContain('SECRET in b/c/new.env]');
  });

  test('a value from deep in a large project is masked before any command has run', async () => {
    const many = Object.fromEntries(Array.from({ length: 320 }, (_, index) => [`a/${index}.txt`, '']));
    const location = makeProject({ ...many, 'b/c/d/.env': `TOKEN=${key}`, 'app.log': `sent ${key}` });
    const [typing, reading] = [await startTenon({ location, script: ['Ok.'] }), await startTenon({ location })];
    await typing.turn(`Why is ${key} refused?`);
    expect(JSON.stringify(typing.model.requests)).toContain('TOKEN in b/c/d/.env] refused?');
    expect((await reading.tool('read_file', { path: 'app.log' })).text).toContain('TOKEN in b/c/d/.env]');
  });

  test("a Worker's variables and the tokens in npm's settings are masked, the user's own too", async () => {
    const npmrc = (token) => `save-exact=true\n//npm.test/:_authToken=${token}\n//other.test/:_authToken=\${TOKEN}\n`;
    const { call, env } = await startCalls({
      files: { '.dev.vars': `TOKEN=a${key}`, '.npmrc': npmrc(`b${key}`), 'show.sh': 'cat .dev.vars .npmrc ~/.npmrc' },
      env: { npm_config_userconfig: '', NPM_CONFIG_USERCONFIG: '' },
    });
    writeFiles(env.HOME, { '.npmrc': npmrc(`c${key}`) });
    expect((await call('read_file', { path: '.npmrc' })).text).toMatch(/exact=true.*value: .npmrc].*{TOKEN}/s);
    const { text } = await call('run_command', { ...show, network: true });
    expect([text.includes(key), text.match(/masked value/g).length]).toEqual([false, 3]);
  });

  test("a password or a token in a git remote's address is masked", async () => {
    const location = makeProject({ 'a.txt': 'a' }, { commit: true });
    const token = 'k3'.repeat(20);
    git(location, 'remote', 'add', 'one', `https://me:${key}@git.test/a`);
    git(location, 'remote', 'add', 'two', `https://${token}@git.test/a`);
    const { tool } = await startTenon({ location });
    const { text } = await tool('read_file', { path: '.git/config' });
    expect([text.includes(key), text.includes(token), text.match(/masked value/g).length]).toEqual([false, false, 2]);
  });

  test("the repository's .env above the project, and the logins that package managers need, are masked", async () => {
    const top = makeProject({ '.env': `TOKEN=a${key}`, 'web/show.sh': 'cat ../.env' }, { commit: true });
    const homeFiles = {
      '.m2/settings.xml': `<server><id>company-releases</id><password>b${key}</password></server>`,
      '.gradle/gradle.properties': `repoPassword=c${key}\n`,
      '.config/pip/pip.conf': `[global]\nindex-url = https://me:d${key}@pypi.test/simple\n`,
    };
    const env = { HOME: makeProject(homeFiles), PIP_INDEX_URL: `https://me:e${key}@pypi.test` };
    const { tool } = await startTenon({ location: join(top, 'web'), env });
    const command = `sh show.sh; cd; cat ${Object.keys(homeFiles).join(' ')}; echo $PIP_INDEX_URL`;
    const { text } = await tool('run_command', { command });
    expect([text.includes(key), text.match(/masked value/g).length]).toEqual([false, 5]);
    expect(text).toMatch(/TOKEN in \.\.\/\.env.*company-releases/s);
  });

  test("Bundler's and Composer's logins, and the keys that the user's shell sets, are masked", async () => {
    const homeFiles = {
      '.bundle/config': `---\nBUNDLE_GEMS__SHOP__TEST: "me:a${key}"\n`,
      '.config/composer/auth.json': `\uFEFF{"bearer": {"php.test": "b${key}"}}`,
      '.zshrc': `export SHOP_API_KEY="c${key}"\nexport OTHER_TOKEN=$(pass show other/token)\nexport PATH=/opt/Zx81mQ4vB7nK2pL9wE5rT3yU`,
      '.config/fish/config.fish': `set -gx SHOP_TOKEN d${key}\n`,
      sourced: `export LATE_TOKEN=e${key}\n`,
    };
    const env = { HOME: makeProject(homeFiles), LATE_TOKEN: `e${key}`, BUNDLE_GEMS__OTHER__TEST: `f${key}` };
    const { tool } = await startTenon({ env });
    const command = `cd; cat ${Object.keys(homeFiles).join(' ')}; echo $BUNDLE_GEMS__OTHER__TEST`;
    const { text } = await tool('run_command', { command });
    expect([text.includes(key), text.match(/masked value/g).length]).toEqual([false, 6]);
    expect(text).toContain('SHOP_API_KEY in ~/.zshrc');
  });

  test("a typed message, the instructions and an MCP server's log are masked, and the user is told", async () => {
    const own = 'Zx81mQ4vB7nK2pL9wE5rT3yU';
    const loud = { command: 'sh', args: ['-c', 'cat .env >&2; echo $SHOP_TOKEN >&2'], env: { SHOP_TOKEN: own } };
    const tenon = await startCalls({
      files: { ...files, 'AGENTS.md': `Test with ${key}.` },
      settings: { mcpServers: { loud } },
      script: ['Ok.'],
    });
    const log = async () => (await tenon.status()).servers[0].log.join('\n');
    await tenon.turn(`Is ${key} wrong?`);
    await expect.poll(log).toContain('SHOP_TOKEN of an MCP server');
    const sent = JSON.stringify(tenon.model.requests);
    expect([sent.includes(`Test with ${mask}.`), sent.includes(`Is ${mask} wrong?`)]).toEqual([true, true]);
    expect(tenon.events.find(({ type }) => type === 'notice').text).toMatch(/^Your message holds a secret value/);
    const { title } = tenon.engine.store.sessions.get(tenon.session);
    expect([sent, JSON.stringify(tenon.events), title, await log()].join()).not.toMatch(new RegExp(`${key}|${own}`));
  });

  test('a card shows the file to that one call, and a rule to all', async () => {
    const tenon = await startCalls({ files, settings: { approval: 'auto' } });
    expect((await tenon.call('read_file', { path: '.env' })).text).toContain(key);
    expect((await tenon.call('run_command', { command: 'cat .env' })).text).toContain(key);
    expect((await tenon.call('run_command', show)).text).toContain(mask);
    expect(tenon.cards).toHaveLength(2);
    writeFiles(tenon.env.TENON_HOME, { 'permissions.json': '{"protected": {".env": "allow"}}' });
    expect((await tenon.call('run_command', show)).text).toContain(key);
  });

  test('an edit or a command that holds a mask is refused, and an edit beside one keeps the value', async () => {
    const tenon = await startTenon({ files: { ...files, 'a.js': `use('${key}');\nport(1);\n` } });
    expect((await tenon.tool('read_file', { path: 'a.js' })).text).toContain(`use('${mask}')`);
    for (const [name, args] of [
      ['write_file', { path: 'a.js', content: `use('${mask}');\n` }],
      ['edit_file', { path: 'a.js', old_string: mask, new_string: 'x' }],
      ['bash', { command: `echo '${mask}' > a.js` }],
    ]) {
      expect((await tenon.tool(name, args)).text).toMatch(/^Error: .* is a mask/);
    }
    await tenon.tool('edit_file', { path: 'a.js', old_string: 'port(1)', new_string: 'port(2)' });
    expect(tenon.read('a.js')).toBe(`use('${key}');\nport(2);\n`);
    expect(JSON.stringify(tenon.events)).not.toContain(key);
  });
});
