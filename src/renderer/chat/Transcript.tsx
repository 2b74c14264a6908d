import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import {
  type MouseEvent,
  type RefObject,
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { rowsOf, waitingCards } from '../../shared/rows.ts';
import { Boundary } from '../app/Boundary.tsx';
import { useSends } from '../composer/send.ts';
import { useNavigation } from '../state/navigation.ts';
import { useSession } from '../state/session.ts';
import { Button } from '../ui/Button.tsx';
import { ActivityLine } from './Activity.tsx';
import { FindBar, useFinding } from './FindBar.tsx';
import { RowView } from './RowView.tsx';

/** Within this many pixels of the end, the reader is at the end. */
const slack = 4;

/**
 * Keeps a scroller at its end for as long as the reader leaves it there. Only scrolling up stops this,
 * because growing content also moves the end away for a moment.
 */
function useFollowing(scroller: RefObject<HTMLElement | null>, initially: boolean) {
  const [following, setShown] = useState(initially);
  const state = useRef({ following: initially, top: 0 });

  const keepUp = useCallback(() => {
    const element = scroller.current;
    if (!element || !state.current.following) return;
    element.scrollTop = element.scrollHeight;
    state.current.top = element.scrollTop;
  }, [scroller]);

  const setFollowing = useCallback(
    (next: boolean) => {
      state.current.following = next;
      setShown(next);
      keepUp();
    },
    [keepUp],
  );

  useLayoutEffect(keepUp);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const atEnd = () => element.scrollHeight - element.scrollTop - element.clientHeight <= slack;
    const onScroll = () => {
      if (atEnd()) setFollowing(true);
      else if (element.scrollTop < state.current.top) setFollowing(false);
      state.current.top = element.scrollTop;
    };
    const resizes = new ResizeObserver(() => (atEnd() ? setFollowing(true) : keepUp()));
    for (const watched of [element, ...element.children]) resizes.observe(watched);
    element.addEventListener('scroll', onScroll, { passive: true });
    return () => {
      resizes.disconnect();
      element.removeEventListener('scroll', onScroll);
    };
  }, [scroller, keepUp, setFollowing]);

  return [following, setFollowing] as const;
}

const usualHeight = 56;

export function TranscriptView() {
  const items = useSession(({ transcript }) => transcript.items);
  const pending = useSession(({ live }) => live.pending);
  const finding = useFinding(({ open }) => open);
  const cards = useMemo(() => waitingCards(pending), [pending]);
  const rows = useMemo(() => rowsOf(items, pending).concat(cards), [items, pending, cards]);
  const reveal = useNavigation((visit) => visit.reveal);
  const scroller = useRef<HTMLDivElement>(null);

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: () => usualHeight,
    initialOffset: rows.length * usualHeight,
    paddingStart: 16,
    overscan: 8,
  });
  const [following, setFollowing] = useFollowing(scroller, reveal === undefined);

  const showRow = useCallback(
    (index: number) => {
      setFollowing(false);
      list.scrollToIndex(index, { align: 'center' });
    },
    [list, setFollowing],
  );
  const revealed = reveal === undefined ? -1 : rows.findLastIndex(({ seq }) => seq <= reveal);
  useEffect(() => {
    if (revealed >= 0) showRow(revealed);
  }, [revealed, showRow]);
  useEffect(() => useSends.subscribe(() => setFollowing(true)), [setFollowing]);

  /** What the reader unfolds stays under the pointer. */
  const onClick = ({ target }: MouseEvent) => {
    const unfolds = target instanceof Element && target.closest('[aria-expanded="false"]:not([aria-haspopup])');
    if (unfolds) setFollowing(false);
  };

  return (
    <div className="transcript">
      <section ref={scroller} className="transcript-scroller" aria-label="Conversation" onClickCapture={onClick}>
        <div className="column transcript-rows" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const row = rows[index];
            return (
              <div
                key={key}
                ref={list.measureElement}
                className="transcript-row"
                data-index={index}
                data-kind={row?.kind}
                data-revealed={index === revealed || undefined}
                style={{ top: start }}
              >
                <Boundary>{row && <RowView row={row} />}</Boundary>
              </div>
            );
          })}
        </div>
        <ActivityLine />
      </section>
      {finding && <FindBar rows={rows} scroller={scroller} showRow={showRow} />}
      {!following && (
        <Button
          className="jump"
          size="small"
          variant={cards.length > 0 ? 'primary' : 'secondary'}
          icon={ArrowDown}
          onClick={() => setFollowing(true)}
        >
          {cards.length > 0 ? 'Waiting for you' : 'Latest'}
        </Button>
      )}
    </div>
  );
}
