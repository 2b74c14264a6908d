import { useState } from 'react';
import { appOwner } from '../../shared/drafts.ts';
import type { McpServerStatus } from '../../shared/extensions.ts';
import { client } from '../app/client.ts';
import { currentProjectId } from '../state/projects.ts';
import { setStoredDraft, storedDraft } from '../state/stored-drafts.ts';
import { FormDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';

interface Form {
  name: string;
  address: string;
  keyField: string;
}

/** Adds a server to the user's settings, or edits `server`. */
export function ServerDialog({ server }: { server?: McpServerStatus }) {
  const draftKey = `server.${server?.name ?? ''}`;
  const saved = { name: server?.name ?? '', address: server?.address ?? '', keyField: server?.keyField ?? '' };
  const [form, setForm] = useState(storedDraft<Form>(appOwner, draftKey) ?? saved);
  const [key, setKey] = useState('');
  const isUrl = /^\s*https?:\/\//i.test(form.address);
  const discard = () => setStoredDraft(appOwner, draftKey, undefined);

  const bound = (part: keyof Form) => ({
    value: form[part],
    onChange({ target }: { target: { value: string } }) {
      const next = { ...form, [part]: target.value };
      setForm(next);
      // What follows an equals sign may be a key, and drafts are stored as plain text.
      setStoredDraft(appOwner, draftKey, { ...next, address: next.address.replace(/=[^\s&]+/g, '=') });
    },
  });

  const params = { ...form, key: key || undefined };
  const submit = () =>
    (server
      ? client.request('extensions/edit', { ...params, workspace: currentProjectId() })
      : client.request('extensions/add', params)
    ).then(discard);

  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : 'Add an MCP server'}
      verb={server ? 'Save' : 'Add'}
      disabled={!form.name.trim() || !form.address.trim()}
      submit={submit}
      onCancel={discard}
    >
      {!server && (
        <Field label="Name">
          <Input maxLength={64} placeholder="docs" {...bound('name')} />
        </Field>
      )}
      <Field
        label="Command or URL"
        hint="A command runs outside the sandbox, in every project. Add only what you trust."
      >
        <Input className="mono" placeholder="npx -y some-server, or https://example.com/mcp" {...bound('address')} />
      </Field>
      <div className="extensions-key">
        <Field label="Key">
          <Input
            type="password"
            placeholder={server?.keyField ? 'Unchanged' : 'If the server needs one'}
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </Field>
        <Field label={isUrl ? 'In the header' : 'In the variable'}>
          <Input className="mono" placeholder={isUrl ? 'Authorization' : 'API_TOKEN'} {...bound('keyField')} />
        </Field>
      </div>
    </FormDialog>
  );
}
