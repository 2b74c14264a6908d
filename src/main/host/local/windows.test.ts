import { describe, expect, test } from 'vitest';
import { gitBash, lineArguments } from '../../checkout/shell/interpreter.ts';
import { parsePs } from './process-table.ts';
import { members } from './process-tree.ts';
import { executableNames, taskkill, windowsLaunch, withUpperCasePath } from './windows.ts';

const env = { SystemRoot: 'D:\\Win' };

describe('what is generated for Windows', () => {
  test('programs are found by PATHEXT, on a PATH of any spelling', () => {
    expect(executableNames('npm', { PATHEXT: '.EXE;.CMD;' })).toEqual(['npm.exe', 'npm.cmd']);
    expect(executableNames('NPM.CMD', {})).toEqual(['NPM.CMD']);
    expect(executableNames('python3.12', { PATHEXT: '.EXE' })).toEqual(['python3.12.exe']);
    expect(withUpperCasePath({ Path: 'a', Temp: 'b' })).toEqual({ PATH: 'a', Temp: 'b' });
  });

  test('a batch file starts through cmd.exe, with its arguments escaped for both readings', () => {
    expect(windowsLaunch('C:\\git.exe', ['a & b'], env)).toEqual({
      program: 'C:\\git.exe',
      args: ['a & b'],
      verbatim: false,
    });
    expect(windowsLaunch('C:\\My Tools\\npm.cmd', ['a&b', '%X%', 'q"', 'dir\\'], env)).toEqual({
      program: 'D:\\Win\\System32\\cmd.exe',
      args: [
        '/d',
        '/s',
        '/c',
        String.raw`"C:\My^ Tools\npm.cmd ^^^"a^^^&b^^^" ^^^"^^^%X^^^%^^^" ^^^"q\^^^"^^^" ^^^"dir\\^^^""`,
      ],
      verbatim: true,
    });
    expect(() => windowsLaunch('npm.cmd', ['a\nb'], env)).toThrow('line break');
  });

  test("a tree is ended by the system's own taskkill", () => {
    expect(taskkill(42, env)).toEqual({ program: 'D:\\Win\\System32\\taskkill.exe', args: ['/PID', '42', '/T', '/F'] });
  });

  test.each(['cmd', 'bin', 'mingw64\\bin'])("Git's own bash is found from its %s folder", (folder) => {
    expect(gitBash(`C:\\Program Files\\Git\\${folder}\\git.exe`)).toBe('C:\\Program Files\\Git\\bin\\bash.exe');
  });

  test('PowerShell gets its line encoded, so that no quoting can change it', () => {
    const args = lineArguments({ kind: 'powershell', program: 'pwsh' }, `echo "é" 'b'`);
    expect(args).toEqual(expect.arrayContaining(['-NoProfile', '-NonInteractive', '-EncodedCommand']));
    expect(
      Buffer.from(args.at(-1) ?? '', 'base64')
        .toString('utf16le')
        .split('\n')[1],
    ).toBe(`echo "é" 'b'`);
  });
});

test("a tree is found in the listing of macOS's ps by parent, group and mark", () => {
  const table = parsePs(`
     10     1    10 Ss   bash -c x
     11    10    11 S    child in a group of its own
     12     1    10 S    orphan in the group
     13     1    13 Ss   daemon TENON_TREE_a=1
     14    13    14 S    its child with a cleared environment
     15    10    10 Z    (ended)
     20     1    20 S    stranger TENON_TREE_b=1`);
  expect(members(table, 'TENON_TREE_a', [], 10).sort()).toEqual([10, 11, 12, 13, 14]);
});
