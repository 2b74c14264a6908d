import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { arrange, type Layout } from './layout.ts';
import { seatbeltLine } from './seatbelt.ts';

const root = `/Users/ada/[shop]'") (allow default`;
const own = '/Users/ada/.tenon/sandbox/1';
const layout: Layout = {
  rules: arrange(
    Object.entries({
      '/Users/ada/.tenon': 'hidden',
      '/Users/ada/.ssh': 'hidden',
      [`${own}/tmp`]: 'write',
      [`${own}/cache`]: 'write',
      [root]: 'write',
      [`${root}/.git/hooks`]: 'read',
      [`${root}/.env`]: 'locked',
    }).map(([path, access]) => ({ path, access, folder: true })),
  ),
  ...{ temporary: `${own}/tmp`, network: false, cwd: root },
};

function wordsOf(line: string) {
  return execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' }).split('\0');
}

function profileOf(more = {}) {
  const words = wordsOf(seatbeltLine({ ...layout, ...more }, ['true']));
  return words[words.indexOf('-p') + 1];
}

/** Of the rules for an operation that match a path, Seatbelt follows the last. */
function allows(operation: string, path: string) {
  const rules = profileOf().split(/\n(?=\()/);
  const matching = rules.filter((rule) => {
    const folders = [...rule.matchAll(/\(subpath (".*")\)/g)].map(([, text]) => JSON.parse(text));
    const covers =
      rule.startsWith(`(allow ${operation})`) || folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
    return rule.split(/[\s)]/)[1] === operation && covers;
  });
  return matching.at(-1)?.startsWith('(allow') ?? false;
}

test.each([
  [`${own}/tmp/a`, true, true],
  [`${own}/cache/npm/a`, true, true],
  [`${root}/a`, true, true],
  [`${root}/.git/hooks/a`, true, false],
  ['/Users/ada/notes', true, false],
  [`${root}/.env`, false, false],
  ['/Users/ada/.tenon/keys', false, false],
  ['/Users/ada/.ssh/id', false, false],
])('under Seatbelt, %s can be read: %s, and written: %s', (path, read, written) => {
  expect([allows('file-read*', path), allows('file-write*', path)]).toEqual([read, written]);
});

test('under Seatbelt, the network is the loopback until more is approved, and nothing for a read-only command', () => {
  const remotes = (profile: string) => profile.match(/(?<=remote ip ")[^"]+|allow network\*/g);
  expect(remotes(profileOf())).toEqual(['localhost:*']);
  expect(remotes(profileOf({ network: true }))).toEqual(['allow network*']);
  expect(remotes(profileOf({ restricted: true }))).toBeNull();
});

test('under Seatbelt, a command keeps its words and gets its own temporary folder', () => {
  const inner = wordsOf(seatbeltLine(layout, ['sh', '-c', 'echo "$TMPDIR $0"', `it's $a!`])).at(-2);
  expect(execFileSync('sh', ['-c', inner], { encoding: 'utf8' })).toBe(`${own}/tmp it's $a!\n`);
});
