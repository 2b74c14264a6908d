import { createContext, createElement, Fragment, type ReactNode, use } from 'react';
import { findPlaces, type Place } from '../../shared/places.ts';
import { openPrintedPlace } from '../state/layout.ts';

/** Links are not nested. */
export const InsideLink = createContext(false);

/** Past this many, the rest of a text stays plain, so that a huge output is still drawn quickly. */
const mostLinks = 500;

export function FileLink({ place, children }: { place: Place; children?: ReactNode }) {
  if (use(InsideLink)) return children;
  return (
    <button type="button" className="file-link" onClick={() => openPrintedPlace(place)}>
      {children}
    </button>
  );
}

/** The text, with each `path:line` in it as a link to the Files pane. */
export function withLinks(text: string): ReactNode {
  const places = findPlaces(text).slice(0, mostLinks);
  if (places.length === 0) return text;
  const parts = places.flatMap((place, index) => [
    text.slice(places[index - 1]?.end ?? 0, place.start),
    createElement(FileLink, { place }, text.slice(place.start, place.end)),
  ]);
  return createElement(Fragment, null, ...parts, text.slice(places.at(-1)?.end));
}
