import { expect, test } from 'vitest';
import { arrange, type Layout } from './layout.ts';
import { seatbeltArguments } from './seatbelt.ts';

const root = '/Users/ada/shop") (allow default';
const layout: Layout = {
  rules: arrange([
    { path: `${root}/.git/hooks`, access: 'read', folder: true },
    { path: root, access: 'write', folder: true },
    { path: '/Users/ada/.ssh', access: 'hidden', folder: true },
  ]),
  ...{ temporary: '/private/t', network: false, cwd: root },
};

test('the Seatbelt profile denies by default, takes paths as parameters, and puts the deepest rule last', () => {
  const [flag, profile = '', ...rest] = seatbeltArguments(layout);
  expect([flag, ...rest]).toEqual(['-p', '-DP0=/Users/ada/.ssh', `-DP1=${root}`, `-DP2=${root}/.git/hooks`, '--']);
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)\n/);
  expect(profile).not.toContain('ada');
  expect(profile.split('(').length).toBe(profile.split(')').length);
  expect(profile.match(/\((?:allow|deny) [^(]*file-write\*[^(]*\(subpath \(param "P\d"/g)).toEqual([
    '(deny file-read-data file-write* network-outbound (subpath (param "P0"',
    '(allow file-read* file-write* network-bind network-outbound (subpath (param "P1"',
    '(deny file-write* (subpath (param "P2"',
  ]);
});

test('it opens only loopback, until the network is approved', () => {
  const remotes = (args: string[]) => args[1]?.match(/(?<=remote ip ")[^"]+/g);
  expect(remotes(seatbeltArguments(layout))).toEqual(['localhost:*']);
  const open = seatbeltArguments({ ...layout, network: true, agent: '/private/agent' });
  expect(remotes(open)).toEqual(['*:*']);
  expect(open).toContain('-DAGENT=/private/agent');
});
