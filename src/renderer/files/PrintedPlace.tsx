import { useEffect } from 'react';
import { revealed } from '../../shared/escape.ts';
import type { Place } from '../../shared/places.ts';
import { useRequest } from '../app/use-request.ts';
import { useCheckout } from '../state/checkout.ts';
import { openFile } from '../state/layout.ts';
import { Matches } from '../ui/Findings.tsx';

/** Opens the file that a link stands for, or asks which one is meant. */
export function PrintedPlace({ place }: { place: Place }) {
  const { data: paths, error } = useRequest('files/locate', { ...useCheckout(), path: place.path });
  const ambiguous = paths && paths.length > 1;
  useEffect(() => {
    if ((paths || error) && !ambiguous) openFile(paths?.[0] ?? place.path, place.line, place.column);
  }, [paths, error, ambiguous, place]);
  if (!ambiguous) return null;
  return (
    <>
      <p className="toolbar">
        <span className="truncate">Which {revealed(place.path)} is meant?</span>
      </p>
      <Matches matches={paths.map((path) => ({ path, line: place.line }))} />
    </>
  );
}
