import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import type { Grant } from '../../shared/proposal.ts';
import type { Rule, RuleLayer } from '../../shared/protocol/permissions.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { decode } from '../checkout/files/encoding.ts';
import { reportProblems } from '../checkout/problems.ts';
import { claudeSettings, isClaudesAbove } from '../checkout/settings-folder.ts';
import { writeWhole } from '../config/folder.ts';
import { isRecord, isUnread, parseJsonc } from '../config/jsonc.ts';
import { packagePath } from '../config/paths.ts';
import { assistantFolders } from '../extensions/agents-folder.ts';
import type { Extensions } from '../extensions/extensions.ts';
import type { SessionPermissions } from '../pipeline/run.ts';
import { combine, isKnownKey, layered, type RuleSet, type RulesFile, untilFixed } from '../policy/rules.ts';
import { parseRules } from '../policy/rules-file.ts';
import { rulesOf } from '../policy/verdict.ts';
import { aliases } from '../tools/aliases.ts';

/** What a session adds to its project's rules. */
export interface SessionRules {
  /** What "always allow" has added for it. Setting it stores it. */
  granted: Rule[];
  readonly addedTools: ReadonlyMap<string, unknown>;
}

const slashed = (path: string) => path.replaceAll('\\', '/');

/** Rules that were put among the settings would otherwise forbid nothing. */
function misplacedRules(name: string, text: string): RulesFile {
  const file = { name, rules: [], problems: [], broken: false };
  try {
    if (parseJsonc(text, name).permissions === undefined) return file;
    return { ...file, problems: [`${name}: rules belong in permissions.json. ${untilFixed}`], broken: true };
  } catch {
    // The settings report that, and fall back to manual.
    return file;
  }
}

/** The `deny` and `ask` lists in a settings file of Claude Code, as the text of a rules file. */
function claudeRestrictions(name: string, text: string): string {
  const { permissions } = /"(deny|ask)"/.test(text) ? parseJsonc(text, name) : {};
  return JSON.stringify(isRecord(permissions) ? { deny: permissions.deny, ask: permissions.ask } : {});
}

function textIfReadable(path: string): string {
  try {
    return statSync(path, { throwIfNoEntry: false }) ? decode(readFileSync(path)) : '';
  } catch {
    // The extensions report a file that cannot be read.
    return '';
  }
}

/** Gathers a project's rules from their layers, and keeps what "always allow" has added. */
export class Permissions {
  private readonly bundled = readFileSync(packagePath('resources', 'permissions.json'), 'utf8');
  private readonly parsed = new Map<string, { text: string; file: RulesFile }>();
  private readonly listeners = new Set<() => void>();
  private hadProblems = false;
  /** Kept outside the project, where neither a command nor a clone can put anything. */
  private readonly grantsFile: string;

  constructor(
    private readonly main: Checkout,
    private readonly extensions: Extensions,
  ) {
    this.grantsFile = join(main.dataFolder, 'granted.json');
    main.config.onChange(() => {
      // Reading the files again takes back the notice of a mistake that has been fixed.
      if (this.hadProblems) this.rules();
      this.tellListeners();
    });
    this.bindOldGrants();
  }

  rules(session?: SessionRules): RuleSet {
    const rules = combine(this.files(session), this.main.config.trusted, this.addedTools(session));
    reportProblems(this.main, 'rules', rules.problems);
    this.hadProblems = rules.problems.length > 0;
    return rules;
  }

  /** The tools that are not built in, and that a rule can name. */
  addedTools(session?: SessionRules): string[] {
    return [...this.extensions.pluginTools(), ...(session?.addedTools.keys() ?? [])];
  }

  of(session?: SessionRules): SessionPermissions {
    return {
      rules: () => this.rules(session),
      grant: (grant, scope) => this.grant(grant, scope === 'session' ? session : undefined),
      onChange: (listener) => {
        this.listeners.add(listener);
        return () => this.listeners.delete(listener);
      },
    };
  }

  /** In the order of their layers. */
  files(session?: SessionRules): RulesFile[] {
    const { userFiles, projectFiles, inheritedFiles, home, env } = this.main.config;
    const ownClaudeFile = join(assistantFolders(env).claude, 'settings.json');
    const settings = (name: string, text = '') => this.cached(name, text, () => misplacedRules(name, text));
    return [
      this.parse('bundled', 'resources/permissions.json', this.bundled),
      this.parse('user', join(home, 'permissions.json'), userFiles.get('permissions.json')),
      settings(join(home, 'config.json'), userFiles.get('config.json')),
      ...[...inheritedFiles].map(([path, text]) => {
        if (isClaudesAbove(path)) return this.claude(path, text);
        return path.endsWith('/permissions.json') ? this.inherited(path, text, session) : settings(path, text);
      }),
      this.claude(ownClaudeFile, textIfReadable(ownClaudeFile)),
      ...claudeSettings.map((name) => this.claude(name, projectFiles.get(name))),
      this.parse('project', '.tenon/permissions.json', projectFiles.get('.tenon/permissions.json')),
      settings('.tenon/config.json', projectFiles.get('.tenon/config.json')),
      this.granted(),
      { name: 'this session', rules: session?.granted ?? [], problems: [], broken: false },
    ];
  }

  revoke({ key, pattern, layer }: Pick<Rule, 'key' | 'pattern' | 'layer'>, session?: SessionRules): void {
    const others = (rules: Rule[]) => rules.filter((rule) => rule.key !== key || rule.pattern !== pattern);
    if (layer === 'granted') this.save(others(this.granted().rules));
    else if (session) session.granted = others(session.granted);
    this.changed();
  }

  private grant(grant: Grant, session?: SessionRules): void {
    if (session) session.granted = layered([...session.granted, ...rulesOf(grant, 'session')]);
    else this.save([...this.granted().rules, ...rulesOf(grant, 'granted')]);
    this.changed();
  }

  /** 0.1.0 granted an MCP tool by its name alone. Such a grant goes to the server that has that name now. */
  private bindOldGrants(): void {
    const isOld = ({ key, pattern }: Rule) => key.startsWith('mcp__') && pattern === '*';
    if (!existsSync(this.grantsFile) || !this.granted().rules.some(isOld)) return;
    const bound = (rule: Rule) =>
      this.extensions.servers.identitiesFor(rule.key).map((pattern) => ({ ...rule, pattern }));
    this.save(this.granted().rules.flatMap((rule) => (isOld(rule) ? bound(rule) : rule)));
  }

  /** A link may lead to any file of the user's, and a problem reaches the model, so it quotes nothing. */
  private inherited(name: string, text: string, session?: SessionRules): RulesFile {
    const file = this.parse('inherited', name, text);
    const added = this.addedTools(session);
    const { problems, broken } = combine([file], false, added);
    if (problems.length === 0 || !name.startsWith('./') || isUnread(text)) return file;
    const problem = `${name} has a mistake.${broken ? ` ${untilFixed}` : ''}`;
    return { name, rules: file.rules.filter(({ key }) => isKnownKey(key, added)), problems: [problem], broken };
  }

  /** What the user or a project has restricted in Claude Code holds with no import. Rules for tools that Tenon lacks are left out. */
  private claude(name: string, text = ''): RulesFile {
    return this.cached(name, text, () => {
      try {
        const context = this.context(isClaudesAbove(name) ? name : undefined);
        const { rules } = parseRules(claudeRestrictions(name, text), 'claude', name, context);
        return { name, rules: rules.filter(({ key }) => isKnownKey(key, [])), problems: [], broken: false };
      } catch (error) {
        return { name, rules: [], problems: [`${messageOf(error)}. ${untilFixed}`], broken: true };
      }
    });
  }

  private granted(): RulesFile {
    const text = existsSync(this.grantsFile) ? readFileSync(this.grantsFile, 'utf8') : '';
    return this.parse('granted', this.grantsFile, text);
  }

  private save(rules: Rule[]): void {
    const keys = new Map<string, Record<string, string>>();
    for (const { key, pattern = '*', policy } of layered(rules)) keys.set(key, { ...keys.get(key), [pattern]: policy });
    writeWhole(this.grantsFile, `${JSON.stringify(Object.fromEntries(keys), null, 2)}\n`);
  }

  private parse(layer: RuleLayer, name: string, text = ''): RulesFile {
    return this.cached(name, text, () =>
      parseRules(text, layer, name, this.context(layer === 'inherited' ? name : undefined)),
    );
  }

  /** The paths in an `inherited` file start at its own project. */
  private context(inherited?: string) {
    const root = slashed(this.main.root);
    const base = inherited && posix.join(root, inherited, '../..');
    return { aliases, root, base, home: slashed(this.main.host.machine.home) };
  }

  private cached(name: string, text: string, read: () => RulesFile): RulesFile {
    const known = this.parsed.get(name);
    const file = known?.text === text ? known.file : read();
    this.parsed.set(name, { text, file });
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
