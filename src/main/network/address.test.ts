import { expect, test } from 'vitest';
import { hostnameOf, isPrivateAddress, looksPrivate, parseWebUrl } from './address.ts';

test.each([
  '127.0.0.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '169.254.1.1',
  '100.64.0.1',
  '224.0.0.1',
  '255.255.255.255',
  '::',
  '::1',
  'fe80::1',
  'fd00::1',
  'fec0::1',
  '::ffff:10.0.0.1',
  '::7f00:1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
])('%s is private', (address) => expect(isPrivateAddress(address)).toBe(true));

test.each(['93.184.216.34', '172.32.0.1', '2606:2800:220:1::1', '::ffff:93.184.216.34'])('%s is public', (address) =>
  expect(isPrivateAddress(address)).toBe(false),
);

test.each(['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '[::ffff:127.0.0.1]', 'LOCALHOST.', 'app.localhost:3000'])(
  'the spelling %s does not hide loopback',
  (host) => expect(looksPrivate(parseWebUrl(`http://${host}/`))).toBe(true),
);

test('a rule sees one spelling of a host', () => {
  expect(hostnameOf(parseWebUrl('https://Docs.Example.com.:8443/a'))).toBe('docs.example.com');
  expect(looksPrivate(parseWebUrl('https://localhost.example.com'))).toBe(false);
});

test.each([
  ['file:///etc/hosts', /Only http and https/],
  ['example.com/page', /is not a URL/],
  ['https://me:secret@example.com', /user name or password/],
])('%s is refused', (url, message) => expect(() => parseWebUrl(url)).toThrow(message));
