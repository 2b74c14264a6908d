import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call, type ModelServer } from './model-server.ts';
import { brokenMinimist } from './project.ts';

/** A real bug, and the steps that fix it. Two commands and one edit among them need approval. */
export function bugFix() {
  const { root, source, good, bad, testCommand } = brokenMinimist();
  const runTests = call('run_command', { command: testCommand });
  const edit = call('edit_file', { path: 'index.js', old_string: bad, new_string: good });
  const look = [call('grep', { pattern: '0x\\[' }), call('read_file', { path: 'index.js' })];
  return {
    root,
    script: [runTests, ...look, edit, runTests, 'Fixed.'],
    expectFixed(model: ModelServer) {
      expect(readFileSync(join(root, 'index.js'), 'utf8')).toBe(source);
      expect(model.results()[0]).toMatch(/# fail +\d/);
      expect(model.results()[4]).toMatch(/# ok/);
    },
  };
}
