import { UsageError } from '../../shared/errors.ts';
import { toolGroups } from '../../shared/modes.ts';
import {
  permissionRequests,
  type Rule,
  type RuleView,
  type ToolPermission,
} from '../../shared/protocol/permissions.ts';
import { reachLabels } from '../../shared/tool-labels.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { parseJsonc } from '../config/jsonc.ts';
import { verdictFor } from '../pipeline/authorize.ts';
import { type RuleSet, rulePatch } from '../policy/rules.ts';
import { usualDecision } from '../policy/verdict.ts';
import { aliases } from '../tools/aliases.ts';
import { builtInGroups } from '../tools/catalog.ts';
import { restrictionFor } from '../tools/shell/read-only.ts';
import { subject } from './subject.ts';

export default subject(permissionRequests, {
  async 'permissions/list'({ workspace: id, session, mode }, engine) {
    const { config, permissions } = await engine.project(id);
    const rules = permissions.rules(session);
    const groups = await Promise.all(
      builtInGroups.map(async ({ name, tools }) => (await tools()).map((tool) => ({ tool: tool.name, group: name }))),
    );
    const tools = groups.flat().map((caller): ToolPermission => {
      const { policy, rule } = usualDecision(caller, { approval: config.settings.approval, mode, rules });
      return { ...caller, policy, source: rule ?? (policy === 'deny' ? 'mode' : 'table') };
    });
    const written = permissions.files(session).flatMap((file) => file.rules);
    return {
      rules: written.map((rule) => ({ ...rule, inactive: whyInactive(rule, rules) })),
      tools,
      problems: [...rules.problems, ...unknownKeys(written, tools)],
    };
  },

  async 'permissions/set'({ workspace: id, session, policy, ...rule }, engine) {
    const { config, permissions } = await engine.project(id);
    if (rule.layer === 'granted' || rule.layer === 'session') {
      if (policy) throw new UsageError('Only a card adds to what is always allowed.');
      return permissions.revoke(rule, session);
    }
    const name = 'permissions.json';
    const text = rule.layer === 'user' ? config.userFiles.get(name) : config.projectFiles.get(`.tenon/${name}`);
    await config.update(rule.layer, rulePatch(parseJsonc(text ?? '', name), rule, policy, aliases), name);
  },

  async 'permissions/try'({ workspace: id, session = '', mode, command }, engine) {
    const { config, permissions, main } = await engine.project(id);
    const settings = { ...config.settings, mode };
    const plain = await shellOf(main).propose({ line: command });
    const restriction = await restrictionFor(plain, { checkout: main, settings, signal: AbortSignal.timeout(10_000) });
    const proposal = { ...plain, readOnly: Boolean(restriction) };
    return verdictFor(
      proposal,
      { tool: 'run_command', group: 'shell' },
      { checkout: main, permissions: permissions.of(session), settings },
    );
  },
});

function whyInactive(rule: Rule, { rules, tightening }: RuleSet): RuleView['inactive'] {
  if (tightening.includes(rule)) return rule.policy === 'allow' ? 'untrusted' : undefined;
  return rules.includes(rule) ? undefined : 'replaced';
}

function unknownKeys(rules: Rule[], tools: ToolPermission[]): string[] {
  const known = new Set([...tools.map(({ tool }) => tool), ...toolGroups, ...Object.keys(reachLabels)]);
  const unknown = new Set(rules.map(({ key }) => key).filter((key) => !known.has(key) && !/^mcp__|\*/.test(key)));
  return [...unknown].map(
    (key) => `"${key}" is not a built-in tool or group. Unless a plugin adds it, its rule does nothing.`,
  );
}
