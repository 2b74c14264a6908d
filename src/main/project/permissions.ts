import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Grant } from '../../shared/proposal.ts';
import type { Rule, RuleLayer } from '../../shared/protocol/permissions.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { reportProblems } from '../checkout/problems.ts';
import { writeWhole } from '../config/folder.ts';
import { packagePath } from '../config/paths.ts';
import type { SessionPermissions } from '../pipeline/run.ts';
import { combine, layered, parseRules, type RuleSet, type RulesFile } from '../policy/rules.ts';
import { rulesOf } from '../policy/verdict.ts';
import { aliases } from '../tools/aliases.ts';

/** Gathers a project's rules from their layers, and keeps what "always allow" has added. */
export class Permissions {
  private readonly bundled = readFileSync(packagePath('resources', 'permissions.json'), 'utf8');
  private readonly parsed = new Map<RuleLayer, { text: string; file: RulesFile }>();
  private readonly sessions = new Map<string, Rule[]>();
  private readonly listeners = new Set<() => void>();
  /** Kept outside the project, where neither a command nor a clone can put anything. */
  private readonly grantsFile: string;

  constructor(private readonly main: Pick<Checkout, 'id' | 'config' | 'dataFolder' | 'notify'>) {
    this.grantsFile = join(main.dataFolder, 'granted.json');
    main.config.onChange(() => {
      // Reading the files again takes back the notice of a mistake that has been fixed.
      if ([...this.parsed.values()].some(({ file }) => file.problems.length > 0)) this.files();
      this.tellListeners();
    });
  }

  rules(session?: string): RuleSet {
    return combine(this.files(session), this.main.config.trusted);
  }

  of(session = ''): SessionPermissions {
    return {
      rules: () => this.rules(session),
      grant: (grant, scope) => this.grant(grant, scope, session),
      onChange: (listener) => {
        this.listeners.add(listener);
        return () => this.listeners.delete(listener);
      },
    };
  }

  /** In the order of their layers. */
  files(session = ''): RulesFile[] {
    const { userFiles, projectFiles, home } = this.main.config;
    return [
      this.parse('bundled', 'resources/permissions.json', this.bundled),
      this.parse('user', join(home, 'permissions.json'), userFiles.get('permissions.json')),
      this.parse('project', '.tenon/permissions.json', projectFiles.get('.tenon/permissions.json')),
      this.granted(),
      { rules: this.sessions.get(session) ?? [], problems: [], broken: false },
    ];
  }

  private grant(grant: Grant, scope: 'session' | 'project', session: string): void {
    if (scope === 'project') this.save([...this.granted().rules, ...rulesOf(grant, 'granted')]);
    else this.sessions.set(session, [...(this.sessions.get(session) ?? []), ...rulesOf(grant, 'session')]);
    this.changed();
  }

  revoke({ key, pattern, layer }: Pick<Rule, 'key' | 'pattern' | 'layer'>, session = ''): void {
    const others = (rules: Rule[] = []) => rules.filter((rule) => rule.key !== key || rule.pattern !== pattern);
    if (layer === 'granted') this.save(others(this.granted().rules));
    else this.sessions.set(session, others(this.sessions.get(session)));
    this.changed();
  }

  private granted(): RulesFile {
    return this.parse(
      'granted',
      this.grantsFile,
      existsSync(this.grantsFile) ? readFileSync(this.grantsFile, 'utf8') : '',
    );
  }

  private save(rules: Rule[]): void {
    const keys = new Map<string, Record<string, string>>();
    for (const { key, pattern = '*', policy } of layered(rules)) keys.set(key, { ...keys.get(key), [pattern]: policy });
    writeWhole(this.grantsFile, `${JSON.stringify(Object.fromEntries(keys), null, 2)}\n`);
  }

  private parse(layer: RuleLayer, name: string, text = ''): RulesFile {
    const known = this.parsed.get(layer);
    if (known?.text === text) return known.file;
    const file = parseRules(text, layer, name, aliases);
    this.parsed.set(layer, { text, file });
    reportProblems(this.main, `rules of ${layer}`, file.problems);
    return file;
  }

  private tellListeners(): void {
    for (const listener of this.listeners) listener();
  }

  private changed(): void {
    this.tellListeners();
    this.main.notify('settings/changed', { workspace: this.main.id });
  }
}
