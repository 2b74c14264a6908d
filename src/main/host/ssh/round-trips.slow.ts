import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../../../e2e/support/model-server.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { makeProject } from '../../../../e2e/support/project.ts';
import { countRoundTrips } from '../../../../e2e/support/round-trips.ts';
import { hasSshd, startSshd } from '../../../../e2e/support/sshd.ts';
import { nobody, startTenon } from '../../../../e2e/support/tenon.ts';

const rounds = [0, 1, 2, 3];
const calls = {
  read: (round: number) => call('read_file', { path: 'work.sh', limit: round + 1 }),
  readInNewFolder: (round: number) => call('read_file', { path: `src${round}/a.txt` }),
  edit: (round: number) => call('edit_file', { path: `src${round}/a.txt`, old_string: 'old', new_string: 'new' }),
  command: (round: number) => call('run_command', { command: `sh work.sh ${round}` }),
  newPythonFile: (round: number) => call('write_file', { path: `new${round}.py`, content: 'x = 1\n' }),
};

test.runIf(hasSshd() && needs('bwrap', 'python3'))('everyday work takes few round trips', async () => {
  const server = await startSshd({ delayMs: 200 });
  const trips = countRoundTrips();
  onTestFinished(trips.stop);
  onTestFinished(server.close);
  const sources = Object.fromEntries(rounds.map((round) => [`src${round}/a.txt`, 'old\n']));
  const root = makeProject(
    { ...sources, 'work.sh': 'cat .env; echo $1 >> made', '.env': 'KEY=abcdefgh12345678\n' },
    { commit: true },
  );
  const steps = Object.values(calls).flatMap((make) => rounds.map(make));
  const counts: number[] = [];
  const tenon = await startTenon({
    location: server.address(root),
    env: server.env,
    script: () => steps[counts.push(trips.soFar()) - 1] ?? 'Done.',
  });
  const opening = trips.soFar();
  await tenon.turn('Go.', nobody);

  // The first call of a kind has things to find out, and on a busy machine requests overlap less.
  const fewest = Object.keys(calls).map((name, at) => {
    const own = counts.slice(at * rounds.length);
    return [name, Math.min(...rounds.map((round) => own[round + 1] - own[round]))];
  });
  expect(Object.fromEntries(fewest)).toEqual({ read: 1, readInNewFolder: 2, edit: 2, command: 3, newPythonFile: 4 });
  expect(opening).toBeLessThanOrEqual(2);
  const results = tenon.model.results().join('\n');
  expect(results).toMatch(/masked value: KEY in \.env.*Syntax OK: new3\.py/s);
  expect(results).not.toContain('abcdefgh');
  await tenon.client.request('changes/undo', { session: tenon.session });
  expect([tenon.exists('made'), tenon.read('src3/a.txt')]).toEqual([false, 'old\n']);
});
