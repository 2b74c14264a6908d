import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Bot, BotDraft } from '../../shared/protocol/bots.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openFile } from '../state/layout.ts';
import { useProjectId } from '../state/projects.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { BotEditor } from './BotEditor.tsx';
import './bots.css';

const sources = { bundled: 'Built in', user: 'Yours', project: 'This project' };

const allowed = { build: 'allow', plan: 'allow', assess: 'allow' } as const;
const newBot: BotDraft = { name: '', description: '', instructions: '', tools: { files: allowed, search: allowed } };

function confirmDelete(name: string, then: () => void) {
  const submit = () => client.request('bots/delete', { name }).then(then);
  showDialog(
    <FormDialog title={`Delete @${name}?`} verb="Delete" danger submit={submit}>
      <p className="muted">Its file is deleted permanently. If it replaced a built-in bot, that one comes back.</p>
    </FormDialog>,
  );
}

function BotRow({ bot, onEdit, onDeleted }: { bot: Bot; onEdit(): void; onDeleted(): void }) {
  const { name, description, model, source } = bot;
  const label = (
    <>
      @{name}
      <Chip>{sources[source]}</Chip>
      {model && <Chip>{model}</Chip>}
    </>
  );
  return (
    <SettingRow label={label} description={description}>
      {source === 'user' && (
        <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => confirmDelete(name, onDeleted)} />
      )}
      {source === 'project' ? (
        <Button size="small" onClick={() => openFile(`.agents/bots/${name}.md`)}>
          Show file
        </Button>
      ) : (
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
      )}
    </SettingRow>
  );
}

export default function BotsPage() {
  const workspace = useProjectId();
  const { data, error, reload } = useRequest('bots/list', { workspace }, ['settings/changed']);
  const [editing, setEditing] = useState<BotDraft>();
  if (!data) return error && <Callout tone="danger">{error}</Callout>;

  if (editing) {
    const close = () => {
      setEditing(undefined);
      reload();
    };
    return <BotEditor bot={editing} taken={data.bots.map(({ name }) => name)} onClose={close} />;
  }
  return (
    <>
      {data.problems.map((problem) => (
        <Callout key={problem} tone="warning">
          {problem}
        </Callout>
      ))}
      <SettingsSection
        title="Your team"
        description="Begin a message with @name to address a bot. Bots can hand work to each other."
        action={
          <Button icon={Plus} onClick={() => setEditing(newBot)}>
            New bot
          </Button>
        }
      >
        {data.bots.map((bot) => (
          <BotRow key={bot.name} bot={bot} onEdit={() => setEditing(bot)} onDeleted={reload} />
        ))}
      </SettingsSection>
    </>
  );
}
