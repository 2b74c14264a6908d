import { describe, expect, test } from 'vitest';
import { policyOf } from '../../../../e2e/support/policy.ts';

describe('chains, with only ls allowed', () => {
  const { of } = policyOf({ user: { run_command: { 'ls *': 'allow' } } });

  test.each([
    ...['ls . && touch m', 'ls .; touch m', 'ls . | tee m', 'ls .\ntouch m', 'ls $(touch m)', 'ls `touch m`'],
    ...[
      'ls || touch m',
      'ls & touch m',
      'ls <(touch m)',
      'ls "a$(touch m)"',
      'ls ${x:-$(touch m)}',
      'ls <<< $(touch m)',
    ],
    ...['ls <<E\n$(touch m)\nE', 'ls <<E\n`touch m`\nE', 'ls <<E && touch m\nE', 'ls $((a[`touch m`]))'],
    ...[
      "ls <<'E'; touch m\nE",
      "ls <<'E' 2>&1 | ls\n\\a\nE\ntouch m",
      'ls <<E; ls\n$(touch m)\nE',
      "ls <<'E'; ls > m\nE",
    ],
    ...["ls # <<'E'; ls\ntouch m\nE", 'ls "<<\'E\'"; ls\ntouch m\nE', 'ls $((1<<2)); ls\ntouch m\n2'],
    ...[
      'PATH=.; ls',
      'PATH=. ls',
      'export LD_PRELOAD=x; ls',
      'ls() { touch m; }; ls',
      './ls',
      'lsof',
      '$x .',
      "'ls .'",
    ],
    ...['ls (', 'ls "', 'ls &&', 'ls\rtouch m', 'ls a#b; touch m'],
  ])('%j asks', async (line) => {
    expect(await of(line)).toBe('ask');
  });

  test.each([
    ...['ls', 'ls . && ls src', "ls 'a && b'", 'ls "a; b"', String.raw`ls a\;b`, 'ls | ls', 'ls # && touch m'],
    ...['ls $(ls)', 'ls *.ts "$HOME"', 'TZ=UTC ls', 'ls \\\n  -la', 'ls café', "ls <<'E'\n$(touch m)\nE"],
  ])('%j does not', async (line) => {
    expect(await of(line)).toBe('allow');
  });
});

describe.each(['ask', 'deny'])('other spellings, with a rule to %s git tag', (policy) => {
  const { of } = policyOf({ approval: 'auto', user: { run_command: { '*': 'allow', 'git tag *': policy } } });

  test.each([
    ...['git tag', 'TZ=UTC git tag t', 'git -C . tag t', 'cd src && git tag t', 'env git tag t', '/usr/bin/git tag t'],
    ...['git --no-pager -c a.b=c tag t', `"git" 't'ag t`, 'git   tag t', 'sh -c "git tag t"', 'GIT.EXE tag t'],
    ...['echo t | xargs git tag', 'timeout 5 nice git tag t', 'git 2>/dev/null tag t', 'poetry run git tag t'],
    ...['env -S "git tag t"', 'git \\\ntag t', "trap 'git tag t' EXIT", 'find . -exec git tag t \\;'],
  ])('%j is caught', async (line) => {
    expect(await of(line)).toBe(policy);
  });

  test.each(['git $verb t', 'git t?g t', '$(which git) tag t', 'eval "$line"', 'echo tag | xargs git'])(
    '%j might be, so it asks',
    async (line) => {
      expect(await of(line)).toBe('ask');
    },
  );

  test.each(['git log tag', 'git -C tag log', 'echo git tag', 'git tags', 'git log $range'])(
    '%j is not',
    async (line) => {
      expect(await of(line)).toBe('allow');
    },
  );
});

describe('redirects, with cat allowed', () => {
  const run_command = { 'cat *': 'allow', 'cd *': 'allow' };
  const { of, verdict } = policyOf({ approval: 'scoped', user: { run_command, edit: 'ask' } });

  test.each(['>', '>>', '2>', '&>', '>|', '>&', '1<>'])('%s b.txt asks', async (operator) => {
    expect(await of(`cat a.txt ${operator} b.txt`)).toBe('ask');
  });

  test('the card names the file, and plan mode refuses', async () => {
    expect(await verdict('cat a.txt > b.txt')).toMatchObject({
      reason: expect.stringContaining('It writes to b.txt.'),
    });
    expect(await policyOf({ mode: 'plan', user: { run_command } }).of('cat a.txt > b.txt')).toBe('deny');
  });

  test.each(['2>/dev/null', '2>&1', '>&2', '< b.txt', '>/dev/null 2>&1', '2>&-'])('%s writes nothing', async (rest) => {
    expect(await of(`cat a.txt ${rest}`)).toBe('allow');
  });

  test("an edit rule's paths hold for a redirect, also where its target is uncertain", async () => {
    const { of } = policyOf({ user: { run_command, edit: { 'docs/**': 'allow', '*.lock': 'deny' } } });
    expect(await of('cat a > docs/b')).toBe('allow');
    expect(await of('cat a > docs/../b')).toBe('ask');
    expect(await of('cd src && cat a > docs/b')).toBe('ask');
    expect(await of('cat a > docs/$name')).toBe('ask');
    expect(await of('cat a > docs/Cargo.lock')).toBe('deny');
  });

  test('printing a file of secrets asks even in auto', async () => {
    const { of } = policyOf({ approval: 'auto' });
    expect([await of('cat .env'), await of('wc < .env'), await of('cat .env.example')]).toEqual([
      'ask',
      'ask',
      'allow',
    ]);
  });
});

describe('auto approval', () => {
  const { of } = policyOf({ approval: 'auto' });

  test.each([
    'cd web && npm test 2>&1 | tail -20',
    'for f in src/*.py; do python -m py_compile "$f" || echo "bad: $f"; done',
    `python3 - <<'EOF'\nprint("$(x)", \`y\`)\nEOF`,
    "python3 - <<'PY' 2>&1 | tail -1\nprint('it', \"$(x)\")\nPY",
    'python3 - <<PY 2>&1 | tail -1\nprint("$HOME\\n")\nPY',
    "cat > z <<'EOF'; cat z\nhello\nEOF",
    "cat > z.tex <<'EOF'\n\\section{One}\nEOF\n",
    'cd web && cat > a <<\'A\' && cat <<-"B" > b\none\nA\n\ttwo\n\tB\nls',
    "cat <<'EOF' > z\n  EOF\nEOF",
    'cat > notes.md <<EOF\nMade on $(date) in $PWD\nEOF',
    `git commit -m "$(cat <<'EOF'\nMend the parser\n\nIt's done.\nEOF\n)"`,
    'export CI=1; [ -f a ] && [[ $x == y* ]] && echo $((1 + 2)) "${name%.txt}"',
    `find . -name '*.ts' -not -path './node_modules/*' | xargs wc -l | sort -n`,
    `grep -rn "a\\|b" src --include=*.ts; sed -i 's/a/b/g' x; awk '{print $1}' y`,
    'while read -r line; do echo "$line"; done < list.txt',
    'case "$1" in a) echo a ;; *) echo other ;; esac',
    'source .venv/bin/activate && pytest -k "not slow"',
    'npm run dev & sleep 2; curl -s localhost:3000/a?b=c; kill %1',
    'mkdir -p src/{a,b} && "$PWD/bin/tool" --x=$HOME/y',
    'echo "costs 5$"; grep "end$" a; echo "" > b',
  ])('needs no card for the everyday line %j', async (line) => {
    expect(await of(line)).toBe('allow');
  });

  test.each([
    ...['ls \\ #`touch m`', 'ls a\\\n#`touch m`', 'ls `ls \\`touch m\\``', '[ \ntouch m\n ]', '[ a || touch ]'],
    ...[
      'a=\\\n touch m',
      "ls >&'$(touch m)'",
      '[[ a<(touch m) ]]',
      '[ #\\\ntouch ]',
      'ls <<E\n\\\n! #`touch m`\nE',
      'ls <<E\n$ $(touch m)\nE',
      `ls "\${a:-'$(touch m)'}"`,
    ],
  ])('asks about %j, which bash and the grammar read differently', async (line) => {
    expect(await of(line)).toBe('ask');
  });

  test("reads a here-document that is a shell's script, whatever follows its marker", async () => {
    const { of } = policyOf({ approval: 'auto', user: { run_command: { 'git tag *': 'deny' } } });
    expect(await of("bash > log <<'E' 2>&1; cat log\ngit tag t\nE")).toBe('deny');
    expect(await of('bash <<E; ls\n$COMMAND\nE')).not.toBe('allow');
  });

  test('asks about a line that is too deep or too long to follow', async () => {
    expect(await of(`${'echo $('.repeat(3000)}ls${')'.repeat(3000)}`)).toBe('ask');
    expect(await of('ls;'.repeat(20_000))).toBe('ask');
    expect(await of(`${'env '.repeat(20_000)}ls`)).toBe('ask');
    expect(await of(`${'ls|'.repeat(20_000)}ls`)).toBe('ask');
  });

  test('reads PowerShell only as far as plain words', async () => {
    expect(await of('npm test', { powershell: true })).toBe('allow');
    expect(await of('npm test; ls', { powershell: true })).toBe('ask');
    expect(await of('cmd /c del x', { powershell: true })).toBe('ask');
  });
});

describe('what a card offers to always allow', () => {
  const offered = async (line: string, more = {}) => {
    const verdict = await policyOf().verdict(line, more);
    return verdict.policy === 'ask' ? verdict.grant : verdict.policy;
  };

  test.each([
    ['npm test -- --watch', 'npm test *'],
    ['npm run build', 'npm run build *'],
    ['git status --short | wc -l', 'git status *', 'wc *'],
    ['python -m pytest -x', 'python -m pytest *'],
    ['node scripts/build.js --fast', 'node scripts/build.js *'],
    ['node -e 1', 'node -e 1'],
    ['npx tsc --noEmit', 'npx tsc *'],
    ['uv run pytest', 'uv run pytest *'],
  ])('%s', async (line, ...patterns) => {
    expect(await offered(line)).toEqual({ key: 'run_command', patterns });
  });

  test.each([
    ...['python', 'python3 -', 'bash', 'node -e "$x"', 'perl5.36 -e 1', 'sh -c ls', 'env ls', 'xargs ls', 'npx node x'],
    ...[
      'uv run python -c 1',
      'poetry run bash',
      'npm exec node',
      'bundle exec ruby -e 1',
      'pypy3 -c 1',
      'ipython -c 1',
    ],
  ])('never an open interpreter for %s', async (line) => {
    expect(JSON.stringify((await offered(line)) ?? '')).not.toMatch(
      /(?:python|pypy|sh|node|perl|ruby|env|xargs)[\d.]* \*/,
    );
  });

  test('the network is granted by pattern, and that covers running the command', async () => {
    expect(await offered('npm install zod', { network: true })).toEqual({
      key: 'network',
      patterns: ['npm install *'],
    });
    const { of } = policyOf({ user: { network: { 'npm install *': 'allow' } } });
    expect(await of('npm install', { network: true })).toBe('allow');
    expect(await of('npm install && curl example.invalid', { network: true })).toBe('ask');
    expect(await of('npm install', { unsandboxed: true })).toBe('ask');
  });

  test.each(['make all && touch m', 'cat a.txt > b.txt'])(
    'the rules that are named for %j do allow it',
    async (line) => {
      const { remedy } = await policyOf().verdict(line);
      expect(await policyOf({ user: /\{.*\}/.exec(remedy)[0] }).of(line)).toBe('allow');
    },
  );

  test('a reason that two commands share is given once', async () => {
    const { reason } = await policyOf({ user: { run_command: { 'git tag *': 'ask' } } }).verdict('make && git tag t');
    expect(reason).toMatch(/^It runs a command\. The rule .* asks first\.$/);
  });

  test('nothing is offered that would not spare the next card', async () => {
    expect(await offered('cat a > b')).toBeUndefined();
    expect(await offered('LD_PRELOAD=x ls')).toBeUndefined();
  });
});
