import { Pencil, Plus, Trash2 } from 'lucide-react';
import { appOwner } from '../../shared/drafts.ts';
import type { Bot, BotDraft, BrokenBot } from '../../shared/protocol/bots.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openFile } from '../state/layout.ts';
import { useProjectId } from '../state/projects.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { TextArea } from '../ui/Input.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { BotEditor, type BotForm } from './BotEditor.tsx';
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
  const { name, description, model, source, file } = bot;
  const label = (
    <>
      @{name}
      <Chip>{sources[source]}</Chip>
      {file && <Chip>{file}</Chip>}
      {model && <Chip>{model}</Chip>}
    </>
  );
  return (
    <SettingRow label={label} description={description}>
      {source === 'user' && !file && (
        <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => confirmDelete(name, onDeleted)} />
      )}
      {source === 'project' ? (
        <Button size="small" onClick={() => openFile(file ?? `.agents/bots/${name}.md`)}>
          Show file
        </Button>
      ) : (
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
      )}
    </SettingRow>
  );
}

function RepairDialog({ bot: { name, text }, onSaved }: { bot: BrokenBot; onSaved(): void }) {
  const [typed = text, setTyped] = useStoredDraft<string>(appOwner, `bot.file.${name}`);
  const discard = () => setTyped(undefined);
  const submit = () => client.request('bots/repair', { name, text: typed }).then(discard).then(onSaved);
  return (
    <FormDialog title={`Fix ${name}.md`} verb="Save" wide submit={submit} onCancel={discard}>
      <TextArea
        className="mono"
        aria-label="The bot’s file"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
    </FormDialog>
  );
}

function BrokenRow({ bot, onChanged }: { bot: BrokenBot; onChanged(): void }) {
  const { name, source, problem } = bot;
  const label = (
    <>
      @{name}
      <Chip>{sources[source]}</Chip>
      <Chip tone="danger">Has a mistake</Chip>
    </>
  );
  return (
    <SettingRow label={label} description={problem}>
      {source === 'project' ? (
        <Button size="small" onClick={() => openFile(`.agents/bots/${name}.md`)}>
          Show file
        </Button>
      ) : (
        <>
          <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => confirmDelete(name, onChanged)} />
          <IconButton
            icon={Pencil}
            label={`Fix ${name}`}
            onClick={() => showDialog(<RepairDialog bot={bot} onSaved={onChanged} />)}
          />
        </>
      )}
    </SettingRow>
  );
}

export default function BotsPage() {
  const workspace = useProjectId();
  const { data, error, reload } = useRequest('bots/list', { workspace }, ['settings/changed']);
  const [form, setForm] = useStoredDraft<BotForm>(appOwner, 'bot');
  if (!data) return error && <Callout tone="danger">{error}</Callout>;

  if (form) {
    const close = () => {
      setForm(undefined);
      reload();
    };
    return <BotEditor form={form} onChange={setForm} onClose={close} />;
  }
  return (
    <SettingsSection
      title="Your team"
      description="Begin a message with @name to address a bot. Bots can hand work to each other."
      action={
        <Button icon={Plus} onClick={() => setForm({ draft: newBot, isNew: true })}>
          New bot
        </Button>
      }
    >
      {data.bots.map((bot) => (
        <BotRow key={bot.name} bot={bot} onEdit={() => setForm({ draft: bot, isNew: false })} onDeleted={reload} />
      ))}
      {data.broken.map((bot) => (
        <BrokenRow key={`${bot.source} ${bot.name}`} bot={bot} onChanged={reload} />
      ))}
    </SettingsSection>
  );
}
