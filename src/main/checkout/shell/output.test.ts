import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { throughOnePipe } from './interpreter.ts';
import { HeadAndTail, plainText } from './output.ts';

test('the start and the end are kept, however the output is cut into chunks', () => {
  const property = fc.property(fc.array(fc.stringMatching(/^[a-z]{0,20}$/)), (chunks) => {
    const kept = new HeadAndTail(5, 7);
    for (const chunk of chunks) kept.add(Buffer.from(chunk));
    const all = chunks.join('');
    expect(kept.dropped).toBe(Math.max(all.length - 12, 0));
    expect(kept.text().replace(/\n.*\n/, '')).toBe(all.length > 12 ? all.slice(0, 5) + all.slice(-7) : all);
  });
  fc.assert(property, { seed: 1 });
});

test('a cut inside a character leaves no half of it', () => {
  const kept = new HeadAndTail(4, 4);
  kept.add(Buffer.from('日本語の出力'));
  expect(kept.text()).toMatch(/^日\n.*\n力$/);
});

test.each([
  ['\x1b[1;31mred\x1b[0m\r\n', 'red\n'],
  ['10%\r50%\r100%\ndone', '100%\ndone'],
  ['\x1b]0;a title\x07text', 'text'],
  ['\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\', 'link'],
  ['ab\bc\x07\0\td', 'ac\td'],
])('%j reads as %j', (printed, plain) => {
  expect(plainText(printed)).toBe(plain);
});

test.runIf(process.platform === 'linux')(
  "a short command's output survives the SIGTERM that follows its exit",
  async () => {
    const bash = { kind: 'bash', program: '/bin/bash', cat: '/bin/cat' } as const;
    const { program, args } = throughOnePipe(bash, { program: '/bin/echo', args: ['x'], cwd: '/' });
    for (let round = 0; round < 30; round++) {
      const child = spawn(program, args, { detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
      const printed = text(child.stdout);
      await once(child, 'exit');
      try {
        process.kill(-child.pid, 'SIGTERM');
      } catch {
        // Nothing was left of its group.
      }
      expect(await printed).toBe('x\n');
    }
  },
);
