import { expect, test } from 'vitest';
import { builtInKey, builtInKeys, inUserWords, resultInUserWords, toolLabel } from './tool-labels.ts';

test('each label leads back to its key', () => {
  expect(builtInKeys.map((key) => builtInKey(toolLabel(key)))).toEqual(builtInKeys);
});

test.for([
  ['Correct the address (--base-url).', 'Correct the address.'],
  ['@reviewer must ask before it uses test_run.', '@reviewer must ask before it uses “Run the tests”.'],
  ['The rule "run_command": "git push *" asks first.', 'The rule “Run a command”: "git push *" asks first.'],
  ['src/read_file.ts and my_edit_file (see above)', 'src/read_file.ts and my_edit_file (see above)'],
])('the window words %j for the user', ([message, shown]) => {
  expect(inUserWords(message)).toBe(shown);
});

test('in a result, only what Tenon says is reworded', () => {
  const quoted = ['12\tread_file(path) # Like read_file.', '  def test_run():', '["read_file"]', 'FAILED in test_run.'];
  const text = ['Error: a is a folder. Use list_files.', ...quoted, '[3 more. Use lsp_diagnostics.]'].join('\n');
  expect(resultInUserWords({ text, view: { kind: 'command', output: 'FAILED in test_run.' } }).split('\n')).toEqual([
    'Error: a is a folder. Use “List files”.',
    ...quoted,
    '[3 more. Use “List errors”.]',
  ]);
});
