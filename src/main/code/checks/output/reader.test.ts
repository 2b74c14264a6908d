import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readPrinted } from '../linters/printed.ts';
import { frameworks, linters } from '../plan.ts';
import { readSemgrep } from '../semgrep.ts';
import { readOutput } from './reader.ts';
import { Tally } from './tally.ts';

const folder = { path: '.', names: [], manifest: () => 'module shop' };
const readers = {
  ...Object.fromEntries([...frameworks, ...linters].map(({ name, read }) => [name, (tally) => read(tally, folder)])),
  semgrep: readSemgrep,
  printed: (tally) => ({ line: readPrinted(tally) }),
};

function read(name, chunks) {
  const tally = new Tally('/p', '.');
  const output = readOutput(readers[name](tally), tally);
  for (const chunk of chunks) output.write(chunk, 'stdout');
  output.end();
  return tally;
}

const json = (...values) => values.map((value) => JSON.stringify(value)).join('\n');
const goEvent = (Action, Output) => ({ Action, Package: 'shop', Test: 'TestA', Output });
const jestFile = { title: 'a', status: 'failed', failureMessages: ['Error: né\n    at f (/p/a.js:7:1)'] };
const jestReport = json({ numTotalTestSuites: 1, testResults: [{ assertionResults: [jestFile], name: '/p/a.js' }] });
const span = { file_name: 'a.rs', line_start: 7, column_start: 1, is_primary: true };

/** For each program, the least output that names one fault on line 7. */
const samples = {
  go: json(goEvent('output', '    a_test.go:7: né\n'), goEvent('fail')),
  pytest: '=== FAILURES ===\n___ test_a ___\na.py:7: in test_a\nE   né\n1 failed in 0.1s',
  cargo:
    "---- a stdout ----\nthread 'a' panicked at a.rs:7:1:\nné\nfailures:\ntest result: FAILED. 0 passed; 1 failed; 0 ignored",
  vitest: `a log line\n${jestReport}`,
  jest: 'FAIL ./a.js\n  ● a\n\n    né\n\n      at f (a.js:7:1)\nTests:  1 failed, 1 total',
  node: "# Subtest: a\nnot ok 1 - a\n  ---\n  location: '/p/a.js:7:1'\n  error: 'né'\n  ...\n# fail 1",
  'golangci-lint': json({ Issues: [{ FromLinter: 'a', Text: 'né', Pos: { Filename: 'a.go', Line: 7, Column: 1 } }] }),
  eslint: json([{ filePath: '/p/a.js', messages: [{ ruleId: 'a', severity: 2, message: 'né', line: 7 }] }]),
  biome: '::error title=a,file=a.js,line=7,endLine=7,col=1,endColumn=2::né',
  ruff: json({ filename: '/p/a.py', code: 'F1', message: 'né', location: { row: 7, column: 1 } }),
  clippy: json({ message: { level: 'error', message: 'né', code: null, spans: [span] } }),
  semgrep: json({
    results: [{ check_id: 'a', path: 'a.py', start: { line: 7, col: 1 }, extra: { message: 'né', severity: 'HIGH' } }],
  }),
  printed: 'warning: né\n --> a.rs:7:1',
};

const options = { seed: 7, numRuns: 100 };

describe.each(Object.entries(samples))('the output of %s', (name, sample) => {
  test('reads the same however it is cut, and with CRLF', () => {
    const { findings, tests } = read(name, [sample]);
    expect(findings).toMatchObject([{ line: 7, message: expect.stringContaining('né') }]);
    const property = fc.property(fc.integer({ min: 1, max: 90 }), fc.constantFrom('\n', '\r\n'), (size, ending) => {
      const chunks = sample.replaceAll('\n', ending).match(new RegExp(`.{1,${size}}`, 'gs'));
      expect(read(name, chunks)).toMatchObject({ findings, tests });
    });
    fc.assert(property, options);
  });

  test('may be damaged anywhere, and still gives only bounded findings inside the project', () => {
    const pieces = Object.values(samples).flatMap((text) => text.split(/(?<=[\n,:])/));
    const awkward = [
      '../../etc/a.py',
      '/etc/a.go:1:1: x\n',
      '%E0%',
      'file://[',
      '\0',
      '\x1b[31m',
      'null',
      '1e999',
      '-1',
    ];
    const noise = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...awkward), fc.string({ unit: 'grapheme' }));
    const damage = fc.tuple(fc.nat(sample.length), fc.nat(12), noise);
    const property = fc.property(fc.array(damage, { maxLength: 4 }), (edits) => {
      let text = sample;
      for (const [at, removed, added] of edits) text = text.slice(0, at) + added + text.slice(at + removed);
      for (const { file, line, message } of read(name, [text, `\n${text}`]).findings) {
        expect(file).not.toMatch(/^(\/|\.\.\/)/);
        expect(Number.isSafeInteger(line) && line >= 0).toBe(true);
        expect(message.length).toBeLessThan(600);
      }
    });
    fc.assert(property, { ...options, numRuns: 300 });
  });
});

test('a report that was cut off keeps the failures that came before the cut', () => {
  expect(read('jest', [jestReport.slice(0, jestReport.indexOf('"name"'))]).tests).toMatchObject({ failed: 1 });
});
