import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { startChecks } from '../../../../e2e/support/checks.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { packagePath } from '../../config/paths.ts';

/** A line that ends in a rule's name breaks that rule, and no other line breaks any. */
const samples = {
  'a.py': `import hashlib, os, pickle, requests, subprocess, tempfile, yaml
def view(request, db, text):
    eval(text)  # python-eval
    eval("1 + 1")
    subprocess.run(text, shell=True)  # python-shell-injection
    subprocess.run(["ls", text])
    db.execute(f"select {text}")  # python-sql-injection
    db.execute("select ?", [text])
    yaml.load(text)  # python-unsafe-yaml
    pickle.loads(text)  # python-pickle
    requests.get(text, verify=False)  # python-tls-unverified
    open(request.GET["name"])  # python-request-to-sink
    open(os.path.basename(request.GET["name"]))
    hashlib.md5(text)  # python-weak-hash
    hashlib.md5(text, usedforsecurity=False)
    tempfile.mktemp()  # python-temporary-name
`,
  'b.ts': `import { exec } from "node:child_process";
export function view(req, res, text: string) {
  eval(text); // js-eval
  exec(text); // js-shell-injection
  exec("ls");
  /a/.exec(text);
  db.query("select " + text); // js-sql-injection
  db.query("select ?", [text]);
  connect({ rejectUnauthorized: false }); // js-tls-unverified
  res.redirect(req.query.next); // js-request-to-sink
  crypto.createHash("md5"); // js-weak-hash
  body.innerHTML = text; // js-html-injection
  body.innerHTML = "";
}
`,
  'c.go': `package c
func view(r *http.Request, text string) {
	exec.Command("sh", "-c", text) // go-shell-injection
	exec.Command("ls", text)
	db.Query("select " + text) // go-sql-injection
	db.Query("select ?", text)
	_ = tls.Config{InsecureSkipVerify: true} // go-tls-unverified
	os.Open(r.FormValue("name")) // go-request-to-sink
	md5.New() // go-weak-hash
}
`,
  'd.rb': 'eval(text) # ruby-eval\n',
  'e.rs': 'fn f() {\n    builder.danger_accept_invalid_certs(true); // rust-tls-unverified\n}\n',
  'f.ini': `key = AKIA${'A'.repeat(16)} # committed-secret\n`,
};

describe.runIf(needs('semgrep'))('sast_run', () => {
  test('deep: each bundled rule finds its fault, and leaves the safe form alone', async () => {
    const marked = Object.entries(samples).flatMap(([path, text]) =>
      text.split('\n').flatMap((line, index) => {
        const rule = /(?:#|\/\/) ([a-z-]+)$/.exec(line)?.[1];
        return rule ? `${path}:${index + 1} [${rule}]` : [];
      }),
    );
    const rules = ['quick', 'deep'].map((name) => readFileSync(packagePath(`resources/semgrep/${name}.yml`), 'utf8'));
    expect(marked).toHaveLength(rules.join('').split('- id: ').length - 1);
    const { rows } = await (await startChecks(samples)).check('sast_run', { submode: 'deep' });
    expect(rows.map((row) => row.slice(0, row.indexOf(']') + 1)).sort()).toEqual(marked.sort());
  });

  test('rules on the network ask first, and the local ones are used when they cannot be fetched', async () => {
    const rule = { id: 'no-print', languages: ['python'], severity: 'ERROR', pattern: 'print(...)', message: 'Quiet.' };
    const { url } = await serve((request, response) =>
      request.url === '/rules.yml' ? response.end(JSON.stringify({ rules: [rule] })) : response.writeHead(404).end(),
    );
    const { call, cards } = await startCalls({
      files: { 'a.py': 'print(1)\neval(text)\n' },
      settings: { approval: 'auto' },
    });
    expect((await call('sast_run', { config: `${url}/rules.yml` })).text).toBe(
      'semgrep: 1 error\na.py:1:1 [no-print] Quiet.',
    );
    expect(cards.map(({ proposal }) => proposal.network)).toEqual([true]);
    expect((await call('sast_run', { config: `${url}/gone.yml` })).text).toMatch(
      /^semgrep \(local rules, as .* is out of reach\): 1 error\na.py:2:1 \[python-eval\]/,
    );
  });
});
