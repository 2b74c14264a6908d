import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import { Button } from './Button.tsx';
import { Callout } from './Callout.tsx';
import { composing } from './keys.ts';
import { OverlayRoot } from './Overlays.tsx';
import { Spinner } from './Progress.tsx';

export const useDialog = create<{ dialog?: ReactNode }>(() => ({}));

/** Shows a `Dialog` in place of any other, until `closeDialog`. */
export function showDialog(dialog: ReactNode) {
  useDialog.setState({ dialog });
}

export function closeDialog() {
  useDialog.setState({ dialog: undefined });
}

interface ModalProps {
  onClose(): void;
  wide?: boolean;
  children: ReactNode;
}

/** The bare frame of a dialog. It is open while it is rendered, and gives the focus back when it goes. */
export function Modal({ label, onClose, wide, children }: ModalProps & { label: string }) {
  const [opener] = useState(document.activeElement);
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  // Radix would do this after a timer, and a key typed before that would be lost.
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    },
    [opener],
  );
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          ref={setFrame}
          className="dialog"
          data-wide={wide}
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => composing(event) && event.preventDefault()}
        >
          <Radix.Title hidden>{label}</Radix.Title>
          <OverlayRoot value={frame}>{children}</OverlayRoot>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps extends ModalProps {
  title: string;
  /** Buttons, the main one last. */
  actions?: ReactNode;
  /** Called by Enter in a field and by a button with `type="submit"`. */
  onSubmit?(): void;
}

export function Dialog({ title, actions, onSubmit, children, ...modal }: DialogProps) {
  return (
    <Modal label={title} {...modal}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <h2 className="dialog-head">{title}</h2>
        <div className="dialog-body stack">{children}</div>
        {actions && <div className="dialog-actions row">{actions}</div>}
      </form>
      <Button
        className="icon-button dialog-close"
        variant="ghost"
        size="small"
        icon={X}
        aria-label="Close"
        onClick={modal.onClose}
      />
    </Modal>
  );
}

interface FormDialogProps {
  title: string;
  /** The name of the main button. */
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  submit(): Promise<unknown>;
  /** Called by the Cancel button, and not by Esc. */
  onCancel?(): void;
  children: ReactNode;
}

/** For `showDialog`. It closes once `submit` has worked; otherwise it shows why, and keeps what was typed. */
export function FormDialog({ title, verb, danger, disabled, wide, submit, onCancel, children }: FormDialogProps) {
  const [{ working, problem }, setState] = useState<{ working?: boolean; problem?: string }>({});
  const onSubmit = () => {
    setState({ working: true });
    submit().then(closeDialog, (error) => setState({ problem: messageOf(error) }));
  };
  const actions = (
    <>
      <Button
        onClick={() => {
          onCancel?.();
          closeDialog();
        }}
      >
        Cancel
      </Button>
      <Button type="submit" variant={danger ? 'danger' : 'primary'} disabled={disabled || working}>
        {working && <Spinner />}
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} wide={wide} actions={actions} onSubmit={onSubmit} onClose={closeDialog}>
      {children}
      {problem && (
        <div role="alert">
          <Callout tone="danger">{problem}</Callout>
        </div>
      )}
    </Dialog>
  );
}
