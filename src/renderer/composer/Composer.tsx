import { ArrowUp, ImagePlus, Square } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { SessionStatus } from '../../shared/session.ts';
import { contributed, Slots } from '../app/features.ts';
import { focusComposer, useDraft } from '../state/draft.ts';
import { stop, useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Attachments, addImages, imageTypes } from './Attachments.tsx';
import { MessageBox } from './MessageBox.tsx';
import { Meter } from './Meter.tsx';
import { Modes } from './Modes.tsx';
import { isWritten, submitDraft } from './send.ts';
import './composer.css';

const queueing = 'Type to queue a message for the next step';

const placeholders: Record<SessionStatus, string> = {
  idle: 'Ask for anything. @ for files, / for commands',
  running: queueing,
  waiting: queueing,
  stopping: queueing,
  elsewhere: 'Another Tenon is running this session. You can write here once it ends',
};

/** Attaches files dropped anywhere in the window. Returns whether files are being dragged over it. */
function useDroppedImages(): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type === 'drop') void addImages(event.dataTransfer.files);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, []);
  return dragging;
}

function AttachImage() {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach an image" onClick={() => chooser.current?.click()} />
      <input
        ref={chooser}
        type="file"
        accept={imageTypes.join()}
        multiple
        hidden
        onChange={({ target }) => {
          void addImages(target.files);
          target.value = '';
        }}
      />
    </>
  );
}

function SendOrStop({ status, answers }: { status: SessionStatus; answers: boolean }) {
  const written = useDraft(isWritten);
  const act = (work: () => Promise<void>) => () => {
    focusComposer();
    void attempt(work);
  };
  if (status === 'idle' || status === 'elsewhere') {
    const look = { icon: ArrowUp, variant: 'primary', size: 'medium' } as const;
    return <IconButton {...look} label="Send" shortcut="Enter" disabled={!written} onClick={act(submitDraft)} />;
  }
  const look = { icon: Square, variant: 'secondary', size: 'medium', className: 'stop', once: true } as const;
  return (
    <>
      {written && <Button onClick={act(submitDraft)}>{answers ? 'Send as answer' : 'Queue'}</Button>}
      <IconButton {...look} label="Stop" shortcut="Escape" disabled={status === 'stopping'} onClick={act(stop)} />
    </>
  );
}

export function Composer() {
  const status = useSession(({ live }) => live.status);
  const dragging = useDroppedImages();
  const asked = useSession(({ live }) => live.pending.some(({ kind }) => kind === 'question')) && status === 'waiting';
  const answers = useDraft(({ images }) => images.length === 0) && asked;
  const placeholder = answers ? 'What you send now answers the question' : placeholders[status];
  return (
    <div className="column composer">
      <div className="strips">
        <Slots slots={contributed('strips')} />
      </div>
      <div className="composer-box" data-dragging={dragging}>
        <Attachments />
        <MessageBox placeholder={dragging ? 'Drop images here' : placeholder} />
        <div className="row composer-tools">
          <Modes />
          <Slots slots={contributed('toolbarItems')} />
          <span className="row composer-end">
            <AttachImage />
            <SendOrStop status={status} answers={answers} />
          </span>
        </div>
      </div>
      <div className="row composer-status">
        <Slots slots={contributed('statusItems')} />
        <span className="grow" />
        <Meter />
      </div>
    </div>
  );
}
