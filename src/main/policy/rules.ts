import type { Rule } from '../../shared/protocol/permissions.ts';
import { builtInKeys } from '../../shared/tool-labels.ts';

export interface RulesFile {
  name: string;
  rules: Rule[];
  problems: string[];
  /** Some of it could not be read, so what it forbids is unknown. */
  broken: boolean;
}

export interface RuleSet extends Omit<RulesFile, 'name'> {
  /** The rules of each file that counts only where it is stricter than the outcome of the others. */
  tightening: Rule[][];
}

export const untilFixed = 'Until it is fixed, everything but reading asks.';

export function nameOf({ key, pattern, listed }: Pick<Rule, 'key' | 'pattern' | 'listed'>): string {
  if (listed) return JSON.stringify(listed);
  return pattern === undefined ? JSON.stringify(key) : `${JSON.stringify(key)}: ${JSON.stringify(pattern)}`;
}

export const identityOf = ({ key, pattern, mode }: Pick<Rule, 'key' | 'pattern' | 'mode'>) =>
  JSON.stringify([key, pattern, mode]);

/** `added` are the tools of plugins and of the embedding program. */
export function isKnownKey(key: string, added: readonly string[]): boolean {
  return builtInKeys.includes(key) || added.includes(key) || /^mcp__|^[\w-]*\*[\w*-]*$/.test(key);
}

/** Later rules replace earlier ones of the same key, pattern and work mode. A card's "always" never replaces a deny. */
export function layered(rules: Rule[]): Rule[] {
  const byIdentity = new Map<string, Rule>();
  for (const rule of rules) {
    const earlier = byIdentity.get(identityOf(rule));
    const fromCard = rule.layer === 'granted' || rule.layer === 'session';
    const stays =
      (fromCard && earlier?.policy === 'deny') ||
      (earlier?.listed && earlier.policy !== 'allow' && rule.policy !== 'deny');
    if (!stays) byIdentity.set(identityOf(rule), rule);
  }
  return [...byIdentity.values()];
}

/** A restriction under a key that names nothing may be a misspelling, so the file counts as broken. */
function withKeysChecked(file: RulesFile, added: readonly string[]): RulesFile {
  const unknown = file.rules.filter(
    ({ key, layer }) => layer !== 'granted' && layer !== 'session' && !isKnownKey(key, added),
  );
  const restricts = (key: string) => unknown.some((rule) => rule.key === key && rule.policy !== 'allow');
  const keys = [...new Set(unknown.map(({ key }) => key))];
  const problems = keys.map(
    (key) =>
      `${file.name}: there is no tool or group "${key}". ${restricts(key) ? untilFixed : 'Its rule does nothing.'}`,
  );
  return { ...file, problems: [...file.problems, ...problems], broken: file.broken || keys.some(restricts) };
}

/** `files` are in the order of their layers. */
export function combine(files: RulesFile[], projectTrusted: boolean, added: readonly string[] = []): RuleSet {
  const checked = files.map((file) => withKeysChecked(file, added));
  const onlyRestricts = ({ layer }: Rule) =>
    layer === 'inherited' || layer === 'claude' || (layer === 'project' && !projectTrusted);
  return {
    rules: layered(files.flatMap(({ rules }) => rules.filter((rule) => !onlyRestricts(rule)))),
    tightening: files.map(({ rules }) => rules.filter(onlyRestricts)).filter((rules) => rules.length > 0),
    problems: checked.flatMap(({ problems }) => problems),
    broken: checked.some(({ broken }) => broken),
  };
}
