import { useState } from 'react';
import { FormDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';

interface SshDialogProps {
  title: string;
  initial?: string;
  onChoose(address: string): Promise<void>;
}

export default function SshDialog({ title, initial = '', onChoose }: SshDialogProps) {
  const [typed, setTyped] = useState(initial);
  const address = `ssh://${typed.trim().replace(/^ssh(?::\/\/|\s+)/i, '')}`;
  return (
    <FormDialog title={title} verb="Connect" disabled={!typed.trim()} submit={() => onChoose(address)}>
      <Field
        label="Address"
        hint="Tenon uses your own ssh, with its keys, agent and host names. /~/ is your home there."
      >
        <Input
          className="mono"
          placeholder="ssh://user@host/path/to/project"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
