import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../../e2e/support/needs.ts';
import { startOnline, startShell } from '../../../../../e2e/support/shell.ts';

const timeout = 600_000;
const pyproject = '[project]\nname = "shop"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = []\n';
const index = 'http://pypi.test/simple';

describe.runIf(needs('bwrap', 'perl'))('with one card, for a registry that the test starts,', { timeout }, () => {
  const pip = { PIP_INDEX_URL: index, PIP_TRUSTED_HOST: 'pypi.test' };
  const source = `[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "test"\nurl = "${index}"\n`;

  test.for([
    [
      'pnpm',
      { 'package.json': '{}' },
      'pnpm add hi --registry http://npm.test',
      `pnpm exec node -p 'require("hi").hi'`,
    ],
    ['python3', {}, 'python3 -m venv .venv && .venv/bin/pip install hi', "python -c 'import hi; print(hi.hi)'"],
    [
      'uv',
      { 'pyproject.toml': pyproject },
      `uv add hi --default-index ${index}`,
      "uv run python -c 'import hi; print(hi.hi)'",
    ],
    ['poetry', { 'pyproject.toml': pyproject + source }, 'poetry add hi', "python -c 'import hi; print(hi.hi)'"],
  ] as const)('%s installs a package and uses it', async ([program, files, install, use], { skip }) => {
    skip(!needs(program));
    const { run, cards, root } = await startOnline({ files, env: pip });
    expect(await run(install)).toMatch(/Exit code 0$/);
    expect(await run(use)).toMatch(/(?:^|\n)hi\nExit code 0$/);
    expect([cards.length, readdirSync(root).includes('.pnpm-store')]).toEqual([1, false]);
  });
});

const junitTest =
  'public class SumTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, 1 + 2); } }';
const projects = {
  cargo: {
    command: 'cargo test --lib',
    passed: /1 passed/,
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
      'src/lib.rs': '#[test]\nfn prints() { assert_eq!(itoa::Buffer::new().format(3), "3"); }\n',
    },
  },
  mvn: {
    command: 'mvn -B test',
    passed: /Tests run: 1, Failures: 0/,
    files: {
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
      'src/test/java/SumTest.java': junitTest,
    },
  },
  gradle: {
    command: 'gradle test',
    passed: /adds PASSED/,
    files: {
      'build.gradle': `plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }
        test { testLogging.events 'passed' }`,
      'src/test/java/SumTest.java': junitTest,
    },
  },
};

describe.runIf(needs('bwrap', 'perl'))("with this computer's own registries,", { timeout }, () => {
  test.for(Object.entries(projects))(
    '%s downloads and tests',
    async ([program, { files, command, passed }], { skip }) => {
      skip(!needs(program));
      const { run, cards } = await startShell({ files, env: { HOME: homedir() } });
      expect(await run(command, { timeout_seconds: 500 })).toMatch(new RegExp(`${passed.source}.*Exit code 0$`, 's'));
      const asked = cards.map(({ proposal }) => (proposal.kind === 'outside' ? proposal.target : proposal.kind));
      expect(asked).toEqual([...new Set(asked)].filter((target) => target !== 'command'));
    },
  );
});
