import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from './model-server.ts';
import { tempFolder } from './project.ts';
import { sums } from './sums.ts';

export const read = (path: string) => call('read_file', { path });
export const write = (path: string, content: string) => call('write_file', { path, content });
export const readSum = read('sum.js');
export const writeSum = (operator: string) => write('sum.js', sums.source(operator));
export const breakSum = [readSum, writeSum('-')];

/** The sums project, whose test also notes where it ran: in the project or in the copy. It needs `shell: 'unsafe'`. */
export function countedSums() {
  const log = join(tempFolder(), 'runs.txt');
  const note = `import { appendFileSync } from 'node:fs';
appendFileSync(${JSON.stringify(log)}, process.cwd().includes('/copies/') ? 'copy ' : 'project ');\n`;
  return {
    files: { ...sums.files, 'sum.test.js': note + sums.files['sum.test.js'] },
    runs: () => (existsSync(log) ? readFileSync(log, 'utf8').trim() : ''),
  };
}

export const run = (command: string) => call('run_command', { command });
export const harmless = [readSum, write('sum.js', `// Adds.\n${sums.source('+')}`)];
export const sumTest = sums.files['sum.test.js'];
export const rewriteTest = (text: string) => [read('sum.test.js'), write('sum.test.js', text)];
export const testFile = (body: string) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\n${body}\n`;
export const withOther = { ...sums.files, 'other.test.js': testFile("test('other', () => {});") };
