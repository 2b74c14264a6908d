import { expect, test } from 'vitest';
import { policyOf } from '../../../../e2e/support/policy.ts';
import { analyse } from './analyse.ts';
import { readingOf } from './read-only.ts';

const lines = (text: string) => text.trim().split(/\n\s*/);

test.each(
  lines(`
    ls -la src && pwd
    cat a.txt 2>/dev/null | head -20
    grep -rn 'a$' src --include=*.ts | sort | uniq -c | wc -l
    find . -name '*.ts' -not -path './node_modules/*' | xargs wc -l
    find src -type f -exec cat {} +
    sed -n '10,20p;/^x/,$p' a.txt
    cd web && LC_ALL=C ls *.js
    git status --short; git --no-pager log --oneline --all -5
    git diff HEAD~1 --stat && git show HEAD@{1}
    git blame -L 1,5 a.txt
    git branch -a; git branch --contains main; git tag -l 'v*'; git stash list; git remote -v; git rev-parse --verify HEAD`),
)('%s only reads', async (line) => {
  expect(readingOf(await analyse(line))).toBeDefined();
});

test.each(
  lines(`
    ls; touch a
    ls > list
    ./ls
    PATH=. ls
    cat $(echo a)
    cat $HOME/a
    diff <(ls) a
    for f in *; do cat $f; done
    find . -delete
    find . -exec rm {} +
    ls | xargs rm
    sed -i s/a/b/ a
    sed -n 'w out' a
    sed 's/a/b/e' a
    sort -ro a a
    uniq a b
    tail -f log
    rg --pre ./x a
    git branch topic
    git branch -D topic
    git tag v1
    git tag -a -l v1
    git stash
    git reflog expire --all
    git -c core.pager=x log
    git config user.name
    git diff --output=a
    git log -pa
    git diff --tex
    git status -v
    git show HEAD:.{e,}nv
    git cat-file -p HEAD:a
    echo HEAD | xargs git show`),
)('%s is not known to only read', async (line) => {
  expect(readingOf(await analyse(line))).toBeUndefined();
});

test('rules still bind a command that only reads, those for reading files too', async () => {
  const of = (user: object | string, line: string, mode = 'build') =>
    policyOf({ user, mode }).of(line, { readOnly: true });
  expect([await of({}, 'ls'), await of({}, 'git blame a', 'plan')]).toEqual(['allow', 'allow']);
  expect([await of({ run_command: 'ask' }, 'ls'), await of({ shell: { 'cat *': 'deny' } }, 'cat a')]).toEqual([
    'ask',
    'deny',
  ]);
  const noNotes = { read_file: { 'notes/**': 'deny' } };
  expect([await of(noNotes, 'grep -r a'), await of(noNotes, 'cat a', 'plan'), await of(noNotes, 'ls')]).toEqual([
    'ask',
    'deny',
    'allow',
  ]);
  expect([await of('{', 'ls'), await of({}, 'rm a')]).toEqual(['ask', 'ask']);
});
