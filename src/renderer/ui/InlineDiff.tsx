import { memo } from 'react';
import { changedParts } from '../../shared/changed-parts.ts';
import type { FileDiff, Hunk } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { Highlighted } from './Code.tsx';

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-stat">
      {added > 0 && <span className="toned" data-tone="success">{`+${added}`}</span>}
      {removed > 0 && <span className="toned" data-tone="danger">{`−${removed}`}</span>}
    </span>
  );
}

function HunkLines({ hunk, language }: { hunk: Hunk; language?: string }) {
  let { oldStart: before, newStart: after } = hunk;
  const lines = hunk.lines.map(revealed);
  const parts = changedParts(lines);
  return (
    <div className="diff-hunk">
      {lines.map((line, index) => {
        const key = `${before}:${after}`;
        const Text = line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : 'span';
        const number = Text === 'del' ? before : after;
        if (Text !== 'ins') before++;
        if (Text !== 'del') after++;
        return (
          <div key={key} className="diff-line" data-tone={{ ins: 'success', del: 'danger', span: undefined }[Text]}>
            <span className="diff-number">{number}</span>
            <span className="diff-sign">{{ ins: '+', del: '−', span: '' }[Text]}</span>
            <Text>
              <Highlighted code={line.slice(1)} language={language} marked={parts[index]} />
            </Text>
          </div>
        );
      })}
    </div>
  );
}

function firstLines(hunks: Hunk[], most: number): Hunk[] {
  let left = most;
  return hunks.flatMap((hunk) => {
    const lines = hunk.lines.slice(0, Math.max(left, 0));
    left -= hunk.lines.length;
    return lines.length > 0 ? [{ ...hunk, lines }] : [];
  });
}

/** A light diff with no editor behind it. It says so when lines are left out. */
export const InlineDiff = memo(function InlineDiff({ diff, maxLines = 400 }: { diff: FileDiff; maxLines?: number }) {
  const hidden = diff.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0) - maxLines;
  const language = diff.path.split(/[./]/).at(-1);
  return (
    <div className="diff mono">
      {firstLines(diff.hunks, maxLines).map((hunk) => (
        <HunkLines key={`${hunk.oldStart}:${hunk.newStart}`} hunk={hunk} language={language} />
      ))}
      {diff.binary && <p className="diff-note">Binary file</p>}
      {diff.cut && <p className="diff-note">The change continues after these lines</p>}
      {!diff.cut && hidden > 0 && <p className="diff-note">{count(hidden, 'more line')}</p>}
    </div>
  );
});
