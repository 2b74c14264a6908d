import type { WorkMode } from '../../shared/modes.ts';
import type { ToolPermission } from '../../shared/protocol/permissions.ts';
import { toolLabel } from '../../shared/tool-labels.ts';
import { workOptions } from '../composer/Modes.tsx';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Select } from '../ui/Menu.tsx';
import { SettingsSection } from '../ui/Setting.tsx';
import { layerWords, policyOptions, type RuleId, setRule } from './policies.ts';

/** The tool's own rule where it has one, and otherwise a new one of the user's. */
function ruleIdOf({ tool, source }: ToolPermission): RuleId {
  const own = typeof source === 'object' && source.key === tool ? source : undefined;
  return { ...own, key: tool, layer: own?.layer === 'project' ? 'project' : 'user' };
}

function ToolRow({ permission, mode }: { permission: ToolPermission; mode: WorkMode }) {
  const { approval } = useSettings().settings;
  const { tool, policy, source } = permission;
  const modes = { table: `Approval mode: ${approval}`, mode: `Not in ${mode} mode` };
  return (
    <li className="row">
      <span className="grow truncate">{toolLabel(tool)}</span>
      <span className="small faint truncate">
        {typeof source === 'string' ? modes[source] : `${layerWords[source.layer]}: ${toolLabel(source.key)}`}
      </span>
      <Select
        label={toolLabel(tool)}
        variant="ghost"
        size="small"
        value={policy}
        options={policyOptions}
        disabled={source === 'mode'}
        onChange={(next) => attempt(setRule(ruleIdOf(permission), next))}
      />
    </li>
  );
}

interface ToolsProps {
  tools: ToolPermission[];
  mode: WorkMode;
  onMode(mode: WorkMode): void;
}

export function Tools({ tools, mode, onMode }: ToolsProps) {
  return (
    <SettingsSection
      title="Tools"
      description="What each tool’s usual call gets now, and why. Choosing here makes a rule."
      action={<Select label="Show for work mode" size="small" value={mode} options={workOptions} onChange={onMode} />}
    >
      {[...new Set(tools.map(({ group }) => group))].map((group) => (
        <div key={group} className="tool-group">
          <h3 className="small muted">{toolLabel(group)}</h3>
          <ul className="grow">
            {tools
              .filter((permission) => permission.group === group)
              .map((permission) => (
                <ToolRow key={permission.tool} permission={permission} mode={mode} />
              ))}
          </ul>
        </div>
      ))}
    </SettingsSection>
  );
}
