import { expect, test } from 'vitest';
import { todoWrite } from '../tools/agents/todo-write.ts';
import { declaredTool } from '../tools/declaration.ts';
import { editFile } from '../tools/edit/edit-file.ts';
import { listFiles } from '../tools/files/list-files.ts';
import { readFile } from '../tools/files/read-file.ts';
import { gitDiff } from '../tools/git/reads.ts';
import { gitStage } from '../tools/git/writes.ts';
import { grep } from '../tools/search/grep.ts';
import { runCommand } from '../tools/shell/run-command.ts';
import { parseArguments } from './validate.ts';

const parse = (tool, args) => parseArguments(tool, JSON.stringify(args)).args;
const edit = { path: '1', old_string: 'true', new_string: '' };

test.for([
  [readFile, { file_path: 'a', offset: ' 2', limit: '', byte_limit: null }, { path: 'a', offset: 2 }],
  [listFiles, { directory: 'src', recursive: 'False', sort: 'Time' }, { path: 'src', recursive: false, sort: 'time' }],
  [editFile, { ...edit, replace_all: 'true', expected_hash: '' }, { ...edit, replace_all: true }],
  [gitDiff, { path: '', ref: '' }, {}],
  [gitStage, { paths: 'a b.txt' }, { paths: ['a b.txt'] }],
  [grep, { query: 'x', include: '*.ts' }, { pattern: 'x', glob: '*.ts' }],
  [runCommand, { cmd: 'ls', workdir: '.', description: 'Lists' }, { command: 'ls' }],
  [todoWrite, { todos: '[{"content":"a","status":"Pending"}]' }, { todos: [{ content: 'a', status: 'pending' }] }],
])('sloppy arguments are read as they were meant (%#)', ([tool, given, meant]) => {
  expect(parse(tool, given)).toEqual(meant);
});

test.for([
  [readFile, { path: 'a', offset: 'two' }, /offset: .*expected number/],
  [editFile, { ...edit, new_string: null }, /new_string: .*expected string/],
  [editFile, { ...edit, new_string: 1.1 }, /new_string: .*expected string/],
  [todoWrite, { todos: '[{"content":"a"' }, /todos: .*expected array/],
  [runCommand, { command: 'make clean', workdir: 'docs' }, /run_command takes no workdir/],
])('what would be a guess is refused (%#)', ([tool, given, message]) => {
  expect(() => parse(tool, given)).toThrow(message);
});

test('a tool from elsewhere keeps the empty values that it accepts', () => {
  const properties = { note: { type: 'string' }, count: { type: 'integer' } };
  const tool = declaredTool({ name: 'label', description: 'Labels.', parameters: { type: 'object', properties } });
  expect(parse(tool, { note: '' })).toEqual({ note: '' });
  expect(parse(tool, { count: '3' })).toEqual({ count: 3 });
});
