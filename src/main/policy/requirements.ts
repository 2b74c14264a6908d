import { isIP } from 'node:net';
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { ApprovalMode } from '../../shared/modes.ts';
import type { ChangesProposal, OutsideProposal, Proposal } from '../../shared/proposal.ts';
import { routineReasons } from '../../shared/wording.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import type { Requirement } from './decide.ts';
import { wildcard } from './decide.ts';
import { hostRequirements } from './hosts.ts';
import { outsideReadRequirement } from './outside.ts';
import { type ActionKind, actionOf, type Caller, tablePolicy } from './table.ts';

export interface CallerWithApproval extends Caller {
  approval: ApprovalMode;
}

/** The keys that cover an action whichever tool proposes it. */
const actionKeys: Partial<Record<ActionKind, Requirement['keys']>> = {
  edit: [{ key: 'edit', rank: 1 }],
  delete: [
    { key: 'delete_file', rank: 2 },
    { key: 'edit', rank: 1 },
  ],
  eval: [{ key: 'eval', rank: 2 }],
};

/** A row of the table, with the rules of the tool and its group. */
export function baseRequirement(
  { tool, group, approval }: CallerWithApproval,
  action: ActionKind,
  more: Partial<Requirement> = {},
): Requirement {
  const own = [
    { key: tool, rank: 2 },
    { key: group, rank: 1 },
  ];
  return {
    keys: [...(action === 'eval' ? [] : own), ...(actionKeys[action] ?? [])],
    matches: (pattern) => pattern.trim() === '*',
    fallback: tablePolicy(action, approval),
    reason: routineReasons[action],
    remedy: { key: actionKeys[action]?.[0]?.key ?? tool, safe: action !== 'eval' },
    ...more,
  };
}

/** A rule is matched against every file of a project. */
const compiledGlobs = new Map<string, (path: string) => boolean>();

/** A pattern without a slash goes by the file's name, and one that names a folder covers what is in it. */
export function pathMatcher(inProject: string): Requirement['matches'] {
  return (pattern, policy, prefix) => {
    const path = prefix ? posix.join(prefix, inProject) : inProject;
    const glob = pattern.trim().replace(/^[.~]?\/+|\/$/g, '');
    const anywhere = pattern.includes('/') ? glob : `**/${glob}`;
    if (glob === path || glob === '*') return true;
    if (glob === '') return false;
    const [key, options] = [`${policy} ${anywhere}`, { dot: true, nocase: policy !== 'allow' }];
    const matches = compiledGlobs.get(key) ?? picomatch([anywhere, `${anywhere}/**`], options);
    compiledGlobs.set(key, matches);
    return matches(path);
  };
}

/** Windows ignores dots and spaces at the end of a name, and knows `.git` as `GIT~1` too. */
function isProtected(path: string): boolean {
  return /(?:^|\/)(?:\.git|git~1|\.tenon|\.agents|\.claude)[. ]*(?:[/:]|$)|^(?:\.mcp\.json|lsp\.(?:yaml|json))[. ]*(?::|$)/i.test(
    path,
  );
}

function protectedRequirement(path: string, reason: string): Requirement {
  return {
    keys: [{ key: 'protected', rank: 2 }],
    matches: pathMatcher(path),
    fallback: 'ask',
    reason,
    remedy: { key: 'protected', pattern: path, safe: !isProtected(path) && !/[*?[{(!]/.test(path) },
  };
}

/** The rules under `read` cover a file's content, whichever tool or command would show it. */
export function contentRequirement(path: string): Requirement {
  return {
    keys: [{ key: 'read', rank: 1, byName: true }],
    matches: pathMatcher(path),
    fallback: 'allow',
    reason: `It reads ${path}.`,
    remedy: { key: 'read', pattern: path, safe: false },
  };
}

/** What must be allowed for the content of these files to be shown. */
export function secretRequirements(paths: string[]): Requirement[] {
  const secrets = paths
    .filter(isSecretFile)
    .map((path) => ({ ...protectedRequirement(path, `${path} may hold secrets.`), secretFile: path }));
  return [...secrets, ...paths.map(contentRequirement)];
}

export function settingsRequirements(paths: string[]): Requirement[] {
  return paths
    .filter(isProtected)
    .map((path) => protectedRequirement(path, `${path} controls what git or Tenon runs.`));
}

function changeRequirements(caller: CallerWithApproval, { files, rehearsal }: ChangesProposal): Requirement[] {
  const { folded = [], folders = [] } = rehearsal ?? {};
  const moved = new Set(files.flatMap(({ movedFrom }) => movedFrom ?? []));
  const deleted = new Set([
    ...files.flatMap(({ path, after }) => (after === null && !moved.has(path) ? path : [])),
    ...folded.flatMap((row) => row.deleted),
    ...folders.flatMap(({ path, action }) => (action === 'delete' ? path : [])),
  ]);
  const written = [...[...files, ...folders].map(({ path }) => path), ...folded.flatMap((row) => row.written)];
  const paths = [...new Set([...written, ...moved, ...deleted])];
  const requirement = (path: string) =>
    baseRequirement(caller, deleted.has(path) ? 'delete' : 'edit', { matches: pathMatcher(path) });
  return [
    ...settingsRequirements(paths),
    ...(paths.length > 0 || rehearsal ? paths.map(requirement) : [baseRequirement(caller, 'edit')]),
  ];
}

/**
 * An address that the model composed, or a private one, must be allowed by `hosts` or by a pattern of the tool's own.
 * For any other, `hosts` can only deny.
 */
function addressRequirements({ destination, composed, privateAddress }: OutsideProposal, own: Requirement['keys']) {
  const requirements = destination ? hostRequirements(destination) : [];
  if (composed || privateAddress) {
    const why = privateAddress ? '' : ' The model composed this address, so it may carry text out.';
    return requirements.map((one) => ({ ...one, keys: [...one.keys, ...own], reason: one.reason + why }));
  }
  return requirements.map(
    (one): Requirement => ({
      ...one,
      keys: [{ key: 'hosts', rank: 2, patternsOnly: true }],
      matches: (pattern, policy) => policy === 'deny' && one.matches(pattern, policy),
      fallback: 'allow',
    }),
  );
}

function outsideRequirements(caller: CallerWithApproval, proposal: OutsideProposal): Requirement[] {
  const { target, identity, privateAddress } = proposal;
  const host = (text: string) => text.trim().toLowerCase().replace(/\.$/, '');
  const requirement = baseRequirement(caller, actionOf(proposal), {
    matches: (pattern) => pattern === identity || wildcard(host(pattern), host(target)),
    remedy: { key: caller.tool, pattern: identity ?? target, safe: true },
  });
  const byPattern = requirement.keys.map((key) => ({ ...key, patternsOnly: true }));
  const requirements = [requirement, ...addressRequirements(proposal, byPattern)];
  // A name that has resolved to a private address is allowed by no wildcard.
  if (!privateAddress || isIP(target) || /(^|\.)localhost$/.test(target)) return requirements;
  const byName: Requirement = {
    ...requirement,
    keys: byPattern,
    matches: (pattern) => host(pattern) === host(target),
    fallback: 'ask',
    reason: `${target} is on this computer or a private network.`,
  };
  return [byName, ...requirements];
}

export function requirementsOf(
  caller: CallerWithApproval,
  proposal: Exclude<Proposal, { kind: 'command' }>,
): Requirement[] {
  switch (proposal.kind) {
    case 'read': {
      const paths = proposal.paths ?? [];
      const each = paths.map((path) => baseRequirement(caller, 'read', { matches: pathMatcher(path) }));
      const outside = proposal.outside ? [outsideReadRequirement(proposal.outside)] : [];
      return [
        ...outside,
        ...secretRequirements(paths),
        ...(each.length > 0 ? each : [baseRequirement(caller, 'read')]),
      ];
    }
    case 'changes':
      return changeRequirements(caller, proposal);
    case 'outside':
      return proposal.service === 'host' ? hostRequirements(proposal.target) : outsideRequirements(caller, proposal);
    case 'eval':
      return [baseRequirement(caller, 'eval')];
  }
}
