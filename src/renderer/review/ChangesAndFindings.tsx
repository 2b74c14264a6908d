import { ScanSearch, Wrench, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { LineComment } from '../../shared/drafts.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { latestTurn } from '../../shared/turns.ts';
import GitFileDiff from '../git/GitFileDiff.tsx';
import { useBusy, useSession } from '../state/session.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Spinner } from '../ui/Progress.tsx';
import ChangesPane from './ChangesPane.tsx';
import { dismissComment } from './Comments.tsx';
import { fixFindings, reviewKeys, useFindings } from './findings.ts';
import './findings.css';

interface FindingsProps {
  session: string;
  findings: LineComment[];
}

function FixButton({ session, findings, label }: FindingsProps & { label: string }) {
  const [sending, setSending] = useState(false);
  function fix() {
    setSending(true);
    void attempt(fixFindings(session, findings)).then(() => setSending(false));
  }
  return (
    <Button once size="small" variant="ghost" icon={Wrench} disabled={sending} onClick={fix}>
      {label}
    </Button>
  );
}

/** The diff of one file, with every finding under it. Choosing one shows its file and line. */
function FindingsView({ session, findings }: FindingsProps) {
  const [against = 'HEAD'] = useStoredDraft<string>(session, reviewKeys.against);
  const [chosen, setChosen] = useState<LineComment>();
  const current = chosen && findings.some(({ id }) => id === chosen.id) ? chosen : findings[0];
  const path = current?.path;
  const comments = useMemo(() => findings.filter((finding) => finding.path === path), [findings, path]);
  if (!path) return null;
  return (
    <>
      <GitFileDiff key={`${against} ${path}`} file={{ path }} of={{ against }} comments={comments} reveal={current} />
      <ul className="review-findings" aria-label="Findings">
        {findings.map((finding) => (
          <li key={finding.id} aria-current={finding.id === current.id}>
            <div className="row">
              <button type="button" className="grow truncate mono file-link" onClick={() => setChosen({ ...finding })}>
                {revealed(`${finding.path}:${finding.line}`)}
              </button>
              <FixButton label="Fix" session={session} findings={[finding]} />
              <Button once size="small" variant="ghost" icon={X} onClick={() => dismissComment(finding.id)}>
                Dismiss
              </Button>
            </div>
            <Markdown text={finding.text} />
          </li>
        ))}
      </ul>
    </>
  );
}

/** The Changes pane. The reviewer's findings come first, as they may be about files that the session never changed. */
export default function ChangesAndFindings() {
  const session = useSession(({ id }) => id ?? '');
  const findings = useFindings();
  const [hidden, setHidden] = useStoredDraft<boolean>(session, reviewKeys.hidden);
  const busy = useBusy();
  const reviewed = useSession(({ events }) => latestTurn(events).some(({ bot }) => bot === 'reviewer'));
  const reviewing = reviewed && busy;
  const any = findings.length > 0;
  const result = any ? count(findings.length, 'finding') : 'No open findings. See the reviewer’s reply.';
  return (
    <>
      {(any || reviewed) && (
        <div className="toolbar findings-bar small">
          {reviewing ? <Spinner /> : <ScanSearch />}
          <span className="grow truncate" role="status">
            {reviewing ? 'The reviewer is reading…' : result}
          </span>
          {any && (
            <>
              <FixButton label="Fix all" {...{ session, findings }} />
              <Button size="small" variant="ghost" onClick={() => setHidden(hidden ? undefined : true)}>
                {hidden ? 'Show findings' : 'Show all changes'}
              </Button>
            </>
          )}
        </div>
      )}
      {any && !hidden ? <FindingsView key={session} {...{ session, findings }} /> : <ChangesPane />}
    </>
  );
}
