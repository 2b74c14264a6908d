import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startLanguages } from '../../../../e2e/support/languages.ts';
import { available, needs } from '../../../../e2e/support/needs.ts';
import { type Files, makeProject, tempFolder } from '../../../../e2e/support/project.ts';

interface Sample {
  /** What must be on the PATH: the server, or the program that Tenon installs it with. */
  needs: string;
  /** Servers of the other tests, which are hidden so that Tenon installs its own. */
  installs?: string[];
  /** The first file defines `total`, and uses it on its last line that has the word. */
  files: Files;
  breaks: [string, string];
  /** What the server leaves to the fallback. */
  lacks?: string[];
  /** The project's name, for a server that cannot open a path with an accent. */
  folder?: string;
}

const samples: Record<string, Sample> = {
  typescript: {
    installs: ['tsc', 'typescript-language-server'],
    needs: 'npm',
    files: { 'a.ts': 'export function total() {\n  return 1;\n}\ntotal();\n' },
    breaks: ['return 1', 'return cost'],
  },
  python: {
    installs: ['pyright-langserver'],
    needs: 'npm',
    files: { 'a.py': 'def total():\n    return 1\n\ntotal()\n' },
    breaks: ['return 1', 'return cost'],
  },
  go: {
    installs: ['gopls'],
    needs: 'go',
    files: { 'a.go': 'package a\n\nfunc total() int { return 1 }\n\nvar Sum = total()\n', 'go.mod': 'module a\n' },
    breaks: ['return 1', 'return cost'],
  },
  c: {
    installs: ['clangd'],
    needs: 'micromamba',
    files: { 'a.c': 'int total(void) { return 1; }\nint main(void) { return total(); }\n' },
    breaks: ['return 1', 'return cost'],
  },
  rust: {
    needs: 'rust-analyzer',
    files: {
      'src/lib.rs': 'fn total() -> i32 {\n    1\n}\npub fn report() -> i32 {\n    total()\n}\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    },
    breaks: ['    1', '    cost'],
  },
  java: {
    needs: 'micromamba',
    files: { 'Cart.java': 'class Cart {\n  int total() { return 1; }\n  int report() { return total(); }\n}\n' },
    breaks: ['return 1', 'return cost'],
  },
  lua: {
    needs: 'micromamba',
    files: { 'a.lua': 'local function total()\n  return 1\nend\nprint(total())\n' },
    breaks: ['return 1', 'return (1'],
  },
  bash: {
    needs: 'shellcheck',
    files: { 'a.sh': 'total() {\n  echo 1\n}\ntotal\n' },
    breaks: ['echo 1', 'if then fi ('],
  },
  yaml: {
    needs: 'npm',
    files: { 'a.yaml': 'total: &total 1\nreport: *total\n' },
    breaks: ['report: ', 'report: [ '],
    lacks: ['lsp_references'],
  },
  php: {
    needs: 'intelephense',
    files: { 'a.php': '<?php\nfunction total() {\n  return 1;\n}\necho total();\n' },
    breaks: ['return 1', 'return cost()'],
  },
  vue: {
    needs: 'npm',
    files: {
      'A.vue': '<script lang="ts">\nfunction total() {\n  return 1;\n}\ntotal();\n</script>\n',
      'tsconfig.json': '{ "include": ["*.vue"] }',
    },
    lacks: ['lsp_symbols'],
    breaks: ['return 1', 'return cost'],
  },
  astro: {
    needs: 'npm',
    files: { 'a.astro': '---\nfunction total() {\n  return 1;\n}\n---\n<p>{total()}</p>\n' },
    breaks: ['return 1', 'return cost'],
  },
  dart: {
    needs: 'dart',
    files: { 'a.dart': 'int total() {\n  return 1;\n}\nvoid main() => total();\n', 'pubspec.yaml': 'name: shop\n' },
    breaks: ['return 1', 'return cost'],
  },
  kotlin: {
    needs: 'kotlin-language-server',
    folder: 'shop',
    lacks: ['lsp_references'],
    files: { 'a.kt': 'fun total(): Int {\n  return 1\n}\nfun report() = total()\n' },
    breaks: ['return 1', 'return cost'],
  },
  gleam: {
    needs: 'gleam',
    files: {
      'src/shop.gleam': 'fn total() {\n  1 + 1\n}\n\npub fn main() {\n  total()\n}\n',
      'gleam.toml': 'name = "shop"\nversion = "1.0.0"\n',
    },
    breaks: ['1 + 1', '1 + cost'],
  },
};

/** Each folder of the PATH that has one of the programs is replaced by one with links to all else in it. */
function pathWithout(programs: string[] = []) {
  const folders = (process.env.PATH ?? '').split(delimiter).map((folder) => {
    if (!programs.some((program) => existsSync(join(folder, program)))) return folder;
    const links = tempFolder('bin');
    for (const name of readdirSync(folder)) {
      if (!programs.includes(name)) symlinkSync(join(folder, name), join(links, name));
    }
    return links;
  });
  return folders.join(delimiter);
}

/** rustup keeps a `rust-analyzer` on the PATH even when it has not installed one. */
const has = (program: string) =>
  program === 'rust-analyzer' ? available(program, spawnSync(program, ['--version']).status === 0) : needs(program);

for (const [language, sample] of Object.entries(samples)) {
  describe.runIf(has(sample.needs))(language, () => {
    test('is installed if need be, navigates, and finds what an edit breaks', { timeout: 900_000 }, async () => {
      const { files, breaks, lacks = [] } = sample;
      const [path = '', source] = Object.entries(files)[0] ?? [];
      const lines = String(source).split('\n');
      const [declared, used] = [lines.findIndex, lines.findLastIndex].map(
        (find) => find.call(lines, (line) => line.includes('total')) + 1,
      );
      const PATH = pathWithout(sample.installs);
      const location = sample.folder && makeProject(files, { name: sample.folder });
      const tenon = await startLanguages(files, { location, trust: true, env: { TENON_NO_DOWNLOAD: '', PATH } });
      const { client, workspace, text, edit } = tenon;
      await client.request('lsp/install', { workspace, language });
      if (sample.installs) expect(await tenon.status(language)).toMatchObject({ source: 'tenon' });
      const diagnostics = () => text('lsp_diagnostics', { path });
      await expect.poll(diagnostics, { timeout: 70_000, interval: 1000 }).toContain('lsp_used: true');

      for (const [tool, args, line] of [
        ['lsp_symbols', { path }, declared],
        ['lsp_definition', { path, symbol: 'total', line: used }, declared],
        ['lsp_references', { path, symbol: 'total', line: used }, used],
      ] as const) {
        const result = await text(tool, args);
        expect.soft(result).toContain(`${path}:${line}:`);
        expect.soft(result).toContain(`lsp_used: ${!lacks.includes(tool)}`);
      }
      expect.soft((await edit(path, ...breaks)).text).toMatch(/\d new errors?:/);
      expect.soft((await edit(path, breaks[1], breaks[0])).text).toMatch(/no new errors/i);
      expect.soft((await edit(path, String(source), `${source}\n`)).text).toMatch(/no new errors/i);
    });
  });
}
