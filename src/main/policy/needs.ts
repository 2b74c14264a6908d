import picomatch from 'picomatch';
import type { ApprovalMode } from '../../shared/modes.ts';
import type { ChangesProposal, OutsideProposal, Proposal } from '../../shared/proposal.ts';
import { routineReasons } from '../../shared/wording.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import type { Need } from './decide.ts';
import { type Action, type Caller, tablePolicy } from './table.ts';
import { wildcard } from './wildcard.ts';

export interface Asker extends Caller {
  approval: ApprovalMode;
}

/** The keys that cover an action whichever tool proposes it. */
const actionKeys: Partial<Record<Action, Need['keys']>> = {
  edit: [{ key: 'edit', rank: 1 }],
  delete: [
    { key: 'delete_file', rank: 2 },
    { key: 'edit', rank: 1 },
  ],
  eval: [{ key: 'eval', rank: 2 }],
};

/** A row of the table, with the rules of the tool and its group. */
export function ordinaryNeed({ tool, group, approval }: Asker, action: Action, more: Partial<Need> = {}): Need {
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

/** A pattern without a slash goes by the file's name, and one that names a folder covers what is in it. */
export function pathMatcher(path: string): Need['matches'] {
  return (pattern, policy) => {
    const glob = pattern.trim().replace(/^\.?\/|\/$/g, '');
    const anywhere = pattern.includes('/') ? glob : `**/${glob}`;
    if (glob === path || glob === '*') return true;
    return (
      glob !== '' && picomatch.isMatch(path, [anywhere, `${anywhere}/**`], { dot: true, nocase: policy !== 'allow' })
    );
  };
}

/** Windows ignores dots and spaces at the end of a name, and knows `.git` as `GIT~1` too. */
function isProtected(path: string): boolean {
  return /(?:^|\/)(?:\.git|git~1|\.tenon|\.agents)[. ]*(?:[/:]|$)|^(?:\.mcp\.json|lsp\.(?:yaml|json))[. ]*(?::|$)/i.test(
    path,
  );
}

function protectedNeed(path: string, reason: string): Need {
  return {
    keys: [{ key: 'protected', rank: 2 }],
    matches: pathMatcher(path),
    fallback: 'ask',
    reason,
    remedy: { key: 'protected', pattern: path, safe: !isProtected(path) && !/[*?[{(!]/.test(path) },
  };
}

export function secretNeeds(paths: string[]): Need[] {
  return paths.filter(isSecretFile).map((path) => protectedNeed(path, `${path} may hold secrets.`));
}

export function settingsNeeds(paths: string[]): Need[] {
  return paths.filter(isProtected).map((path) => protectedNeed(path, `${path} controls what git or Tenon runs.`));
}

function changeNeeds(asker: Asker, { files }: ChangesProposal): Need[] {
  const moved = new Set(files.flatMap(({ movedFrom }) => movedFrom ?? []));
  const deleted = files.flatMap(({ path, after }) => (after === null && !moved.has(path) ? path : []));
  const paths = [...new Set([...files.map(({ path }) => path), ...moved])];
  const need = (path: string) =>
    ordinaryNeed(asker, deleted.includes(path) ? 'delete' : 'edit', { matches: pathMatcher(path) });
  return [...settingsNeeds(paths), ...(paths.length > 0 ? paths.map(need) : [ordinaryNeed(asker, 'edit')])];
}

function outsideNeeds(asker: Asker, { service, target, privateAddress }: OutsideProposal): Need[] {
  const host = (text: string) => text.trim().toLowerCase().replace(/\.$/, '');
  const need = ordinaryNeed(asker, service === 'web' ? 'web' : 'extension', {
    matches: (pattern) => wildcard(host(pattern), host(target)),
    remedy: { key: asker.tool, ...(service === 'web' && { pattern: target }), safe: true },
  });
  if (!privateAddress) return [need];
  const byName: Need = {
    ...need,
    keys: need.keys.map((key) => ({ ...key, patternsOnly: true })),
    matches: (pattern) => host(pattern) === host(target),
    fallback: 'ask',
    reason: `${target} is on this computer or a private network.`,
  };
  return [byName, need];
}

export function needsOf(asker: Asker, proposal: Exclude<Proposal, { kind: 'command' }>): Need[] {
  switch (proposal.kind) {
    case 'read': {
      const paths = proposal.paths ?? [];
      const each = paths.map((path) => ordinaryNeed(asker, 'read', { matches: pathMatcher(path) }));
      return [...secretNeeds(paths), ...(each.length > 0 ? each : [ordinaryNeed(asker, 'read')])];
    }
    case 'changes':
      return changeNeeds(asker, proposal);
    case 'outside':
      return outsideNeeds(asker, proposal);
    case 'eval':
      return [ordinaryNeed(asker, 'eval')];
  }
}
