import { posix } from 'node:path';

/** A command that runs all the tests of a folder, in its usual spelling. */
export interface TestLine {
  folder: string;
  line: string;
}

const spellings = {
  'npm test': /^(npm|pnpm|yarn)( run)? (test|t)$/,
  'node --test': /^node --test$/,
  jest: /^(npx |node_modules\/\.bin\/)?jest$/,
  vitest: /^(npx |node_modules\/\.bin\/)?vitest( run| --run)?$/,
  pytest: /^((uv|poetry) run )?(python3? -m )?pytest$/,
  'go test ./...': /^go test \.\/\.\.\.$/,
  'cargo test': /^cargo test( --no-fail-fast)?$/,
};

/** Nothing for a line that picks some tests, or whose exit code is another program's, as in a pipe. */
export function testLineOf(text: string, from = '.'): TestLine | undefined {
  if (text.length > 200) return undefined;
  const [, folder = '.', command = ''] = /^(?:cd ([\w./@-]+) && )?(?:CI=\w+ )?(.*?)(?: 2>&1)?$/.exec(text.trim()) ?? [];
  const bare = command.replace(/ (-[qv]+|--silent|--verbose|--quiet|-count=1)(?= |$)/g, '');
  const line = Object.entries(spellings).find(([, spelling]) => spelling.test(bare))?.[0];
  const path = posix.join(from, folder).replace(/\/$/, '');
  return line && !/^\/|^\.\./.test(folder) && !path.startsWith('..') ? { folder: path, line } : undefined;
}
