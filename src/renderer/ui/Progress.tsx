import { LoaderCircle } from 'lucide-react';

/** Show it only while something runs: an idle window animates nothing. */
export function Spinner() {
  return <LoaderCircle className="spinner" />;
}

export function ProgressBar({ label, fraction }: { label: string; fraction?: number }) {
  const percent = fraction === undefined ? undefined : Math.round(fraction * 100);
  return (
    <div className="progress small">
      <div className="row muted">
        <span className="grow truncate">{label}</span>
        {percent === undefined ? <Spinner /> : <span>{percent}%</span>}
      </div>
      <progress aria-label={label} max={100} value={percent ?? 0} />
    </div>
  );
}
