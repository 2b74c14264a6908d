import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeProject } from '../../../../e2e/support/project.ts';
import { UsageError } from '../../../shared/errors.ts';
import { readSuite } from './suite.ts';
import { readCsvTable } from './table.ts';

const read = (content, warn = () => {}) => readSuite(join(makeProject({ 's.csv': content }), 's.csv'), warn);

const clean =
  'id,name,prompts,expected_tools,forbidden_tools\na,Café,"Say ""hi"", then\nstop","bash,grep",\nb,,Go,,ls\n';
const cases = [
  { id: 'a', name: 'Café', prompts: ['Say "hi", then\nstop'], expected: ['run_command', 'grep'], forbidden: [] },
  { id: 'b', name: '', prompts: ['Go'], expected: [], forbidden: ['list_files'] },
];

test.each(
  Object.entries({
    clean,
    'a BOM and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'UTF-16': Buffer.from(`\uFEFF${clean}`, 'utf16le'),
    'Windows-1252': Buffer.from(clean, 'latin1'),
    'title and blank rows': `Tool tests; "May",,,,\n,,,,\n\n${clean.replace('\nb', '\n,,,,\n\nb')}\n\n`,
    'semicolons and other spellings':
      'sep=;\nForbidden Tools;ID;Name; Prompt ;expected-tools\n; a ;Café;"Say ""hi"", then\nstop";Bash, GREP\nLS;b;;Go\n',
  }),
)('%s gives the same rows', (_, content) => expect(read(content)).toEqual(cases));

test('a list of prompts may have curly quotes, and a prompt may begin with a bracket', () => {
  const rows = read('id,prompts\na,"[""x"", ""y""]"\nb,"[“x”, “y”]"\nc,[urgent] fix it\n');
  expect(rows.map(({ prompts }) => prompts)).toEqual([['x', 'y'], ['x', 'y'], ['[urgent] fix it']]);
});

test('a column of notes is ignored with a warning', () => {
  const warnings = [];
  read('id,prompts,expected_answer\na,Go,42\n', (warning) => warnings.push(warning));
  expect(warnings).toEqual([expect.stringContaining('"expected_answer" is ignored')]);
});

test.each([
  ['', 'no header row'],
  ['id,prompts\n', 'no rows'],
  ['id,prompts,forbiden_tools\na,Go,ls\n', 'Did you mean forbidden_tools?'],
  ['id,prompts,Forbidden\na,Go,ls\n', 'Did you mean forbidden_tools?'],
  ['id,prompts,expected_tools,banned tools\na,Go,,ls\n', 'Did you mean forbidden_tools?'],
  ['id,prompts,fixture\na,Go,demo\n', 'Did you mean workspace_fixture?'],
  ['id,prompts,Prompts\na,b,c', 'two prompts columns'],
  ['id,prompts\n\na,"x\ny"\nA,z', 'line 5: the id A is used on line 3'],
  ['id,prompts\na,\n', 'line 2: it has no prompt'],
  ['id,prompts\n,Go\n', 'line 2: it has no id'],
  ['id,prompts\na,Read it, then stop\n', 'line 2: "then stop" is under no column'],
  ['id,prompts\na,Go\nb,"Go\nc,Go\n', 'line 3: its quotes do not pair up'],
  ['id,prompts\na,"[""x"", 3]"\n', 'not a JSON list'],
  ['id,prompts,expected_tools,forbidden_tools\na,Go,bash,run_command', 'both expected and forbidden'],
  ['id,prompts,workspace_fixture\na,Go,nowhere', 'no fixture folder'],
])('refuses %j', (content, cause) => expect(() => read(content)).toThrow(cause));

test('any text under a header is read or refused with a reason', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ',', ';', '"', '\n', '\r', ' ', '\t') });
  const readsOrRefuses = (body) => {
    try {
      return Array.isArray(readCsvTable(`id,prompts\n${body}`, 's.csv', () => {}));
    } catch (error) {
      return error instanceof UsageError;
    }
  };
  fc.assert(fc.property(text, readsOrRefuses), { seed: 9, numRuns: 300 });
});
