import type { ExtensionsStatus } from '../../shared/extensions.ts';
import { useRequest } from '../app/use-request.ts';
import { Chip } from '../ui/Chip.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';

const waitsForTrust = <Chip tone="warning">Waits for trust</Chip>;

function Source({ file }: { file: string }) {
  return (
    <span className="mono faint truncate" title={file}>
      {file}
    </span>
  );
}

export function Instructions({ workspace }: { workspace: string }) {
  const { data } = useRequest('extensions/instructions', { workspace }, ['extensions/changed', 'settings/changed']);
  return (
    <SettingsSection
      title="Instructions"
      description="Files that tell the model how you work. Those in a subfolder are added when its work gets there."
    >
      {data?.map(({ file, when, importedBy, sameAs, problem }) => (
        <SettingRow
          key={`${file} ${importedBy}`}
          label={<span className="mono">{file}</span>}
          description={
            problem ??
            (sameAs ? `The same text as ${sameAs}` : importedBy ? `${when}, imported by ${importedBy}` : when)
          }
        >
          {problem ? <Chip tone="warning">Not loaded</Chip> : sameAs && <Chip>Left out</Chip>}
        </SettingRow>
      ))}
      {data?.length === 0 && (
        <p className="extensions-none muted">
          Write an <code>AGENTS.md</code>, or type <code>/init</code>. <code>CLAUDE.md</code> and the rules of Cursor
          and Copilot work too.
        </p>
      )}
    </SettingsSection>
  );
}

export function Documents({ skills, commands, agents }: Pick<ExtensionsStatus, 'skills' | 'commands' | 'agents'>) {
  const rows = [
    ...skills.map((skill) => ({ ...skill, trusted: true })),
    ...commands.map((command) => ({ ...command, name: `/${command.name}`, trusted: true })),
    ...agents.map((agent) => ({ ...agent, name: `@${agent.name}` })),
  ];
  return (
    <SettingsSection
      title="Skills, commands and agents"
      description="Markdown that the model loads when needed, or that you send."
    >
      {rows.map(({ name, description, file, trusted }) => (
        <SettingRow
          key={file}
          label={
            <>
              {name} {!trusted && waitsForTrust}
            </>
          }
          description={description}
        >
          <Source file={file} />
        </SettingRow>
      ))}
      {rows.length === 0 && (
        <p className="extensions-none muted">
          Write <code>.agents/skills/NAME/SKILL.md</code> or <code>.agents/commands/NAME.md</code>. Those in{' '}
          <code>.claude</code> work too.
        </p>
      )}
    </SettingsSection>
  );
}

const hookChips = { off: <Chip>Off</Chip>, untrusted: waitsForTrust, unsupported: <Chip>Does not run</Chip> };

export function Hooks({ hooks }: Pick<ExtensionsStatus, 'hooks'>) {
  return (
    <SettingsSection title="Hooks" description="Commands that run around a call, a message or a turn.">
      {hooks.map(({ event, matcher, command, file, sandboxed, state, problem }) => (
        <SettingRow
          key={[event, matcher, command, problem].join()}
          label={
            <>
              {event} {matcher && <Chip>{matcher}</Chip>}
              {state === 'on' ? <Chip>{sandboxed ? 'Sandboxed' : 'No sandbox'}</Chip> : hookChips[state]}
            </>
          }
          description={
            problem ?? (
              <span className="mono extensions-command" title={command}>
                {command}
              </span>
            )
          }
        >
          <Source file={file} />
        </SettingRow>
      ))}
      {hooks.length === 0 && (
        <p className="extensions-none muted">
          Add them under <code>hooks</code> in <code>config.json</code> or <code>.claude/settings.json</code>.
        </p>
      )}
    </SettingsSection>
  );
}
