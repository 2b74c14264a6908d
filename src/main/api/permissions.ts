import { UsageError } from '../../shared/errors.ts';
import {
  permissionRequests,
  type Rule,
  type RuleView,
  type ToolPermission,
} from '../../shared/protocol/permissions.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { parseJsonc, patchJsonc } from '../config/jsonc.ts';
import type { Engine } from '../engine/engine.ts';
import { verdictFor } from '../pipeline/authorize.ts';
import { keyOf, patternOf } from '../policy/rule-syntax.ts';
import { identityOf, isKnownKey } from '../policy/rules.ts';
import { parseRules, rulePatch } from '../policy/rules-file.ts';
import { usualDecision } from '../policy/verdict.ts';
import { aliases } from '../tools/aliases.ts';
import { builtInGroups } from '../tools/catalog.ts';
import { restrictionFor } from '../tools/shell/read-only.ts';
import { subject } from './subject.ts';

/** The plugins are read first, because rules may name their tools. */
async function locate(where: { workspace: string; session?: string }, engine: Pick<Engine, 'project' | 'session'>) {
  const project = await engine.project(where.workspace);
  const session = where.session ? await engine.session(where.session) : undefined;
  await project.extensions.ready();
  return { project, session, settings: (session ?? project.config).settings };
}

export default subject(permissionRequests, {
  async 'permissions/list'({ mode, ...where }, engine) {
    const { project, session, settings } = await locate(where, engine);
    const { permissions, extensions } = project;
    const rules = permissions.rules(session);
    const groups = await Promise.all(
      builtInGroups.map(async ({ name, tools }) => (await tools()).map((tool) => ({ tool: tool.name, group: name }))),
    );
    const tools = groups.flat().map((caller): ToolPermission => {
      const { policy, rule } = usualDecision(caller, { approval: settings.approval, mode, rules });
      return { ...caller, policy, source: rule ?? (policy === 'deny' ? 'mode' : 'table') };
    });

    function whyInactive(rule: Rule): RuleView['inactive'] {
      const { key, pattern = '', policy, layer } = rule;
      if (layer === 'granted' || layer === 'session') {
        if (key.startsWith('mcp__') && !extensions.servers.identitiesFor(key).includes(pattern)) return 'otherServer';
      } else if (!isKnownKey(key, permissions.addedTools(session))) return 'unknown';
      if (!rules.tightening.flat().includes(rule)) return rules.rules.includes(rule) ? undefined : 'replaced';
      return policy !== 'allow' ? undefined : layer === 'inherited' ? layer : 'untrusted';
    }

    const written = permissions.files(session).flatMap((file) => file.rules);
    return {
      rules: written.map((rule) => ({ ...rule, inactive: whyInactive(rule) })),
      tools,
      problems: rules.problems,
    };
  },

  async 'permissions/set'({ policy, layer, mode, key: typed, pattern: written, ...where }, engine) {
    const { project, session } = await locate(where, engine);
    const { config, permissions } = project;
    if (layer === 'granted' || layer === 'session') {
      if (policy) throw new UsageError('Only a card adds to what is always allowed.');
      return permissions.revoke({ key: typed, pattern: written, layer }, session);
    }
    const key = keyOf(typed, aliases);
    if (policy && !isKnownKey(key, permissions.addedTools(session)))
      throw new UsageError(`There is no tool or group "${typed}". Choose one from the list.`);
    const pattern = written && policy ? patternOf(key, written, policy) : written;
    if (written && !pattern)
      throw new UsageError(`Nothing can match the pattern "${written}" here. Give one command, path or host.`);

    await config.refresh();
    const name = 'permissions.json';
    const text = (layer === 'user' ? config.userFiles.get(name) : config.projectFiles.get(`.tenon/${name}`)) ?? '';
    const rule = { key, pattern, mode };
    const patch = rulePatch(parseJsonc(text, name), rule, policy, aliases);
    const { rules } = parseRules(patchJsonc(text, patch, name), layer, name, { aliases });
    if (rules.some((left) => identityOf(left) === identityOf(rule) && left.policy !== policy))
      throw new UsageError(`This rule is written in a way that cannot be changed here. Edit ${name} itself.`);
    await config.update(layer, patch, name);
  },

  async 'permissions/try'({ mode, command, ...where }, engine) {
    const { project, session, settings: inEffect } = await locate(where, engine);
    const settings = { ...inEffect, mode };
    const plain = await shellOf(project.main).propose({ line: command });
    const restriction = await restrictionFor(plain, {
      checkout: project.main,
      settings,
      signal: AbortSignal.timeout(10_000),
    });
    const proposal = { ...plain, readOnly: Boolean(restriction) };
    return verdictFor(
      proposal,
      { tool: 'run_command', group: 'shell' },
      { checkout: project.main, permissions: project.permissions.of(session), settings },
    );
  },
});
