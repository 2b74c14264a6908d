import { Check, Copy } from 'lucide-react';
import { createElement, Fragment, memo, type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { CodeSpan, highlight } from '../../shared/highlighter.ts';
import { IconButton } from './Button.tsx';
import { withLinks } from './FileLink.tsx';

/** Highlighting longer code would delay a frame. */
const longestHighlighted = 20_000;

const useHighlighter = create<{ highlight?: typeof highlight }>(() => ({}));

function coloured(spans: CodeSpan[], from = 0, to = Infinity): ReactNode {
  let end = 0;
  const parts = spans.map(({ text, className }) => {
    const start = end;
    end += text.length;
    const part = text.slice(Math.max(from - start, 0), Math.max(to - start, 0));
    return part && className ? createElement('span', { className }, part) : part;
  });
  return createElement(Fragment, null, ...parts);
}

interface HighlightedProps {
  code: string;
  /** A name or a file extension. */
  language?: string;
  /** The characters to emphasise, from one offset up to another. */
  marked?: [from: number, to: number];
}

/** Plain text until the grammars have loaded. */
export const Highlighted = memo(function Highlighted({ code, language, marked }: HighlightedProps) {
  const { highlight } = useHighlighter();
  useEffect(() => {
    if (highlight || !language) return;
    void import('../../shared/highlighter.ts').then((loaded) =>
      useHighlighter.setState({ highlight: loaded.highlight }),
    );
  }, [highlight, language]);
  const colours = highlight && language && code.length < longestHighlighted;
  const spans = colours ? highlight(code, language) : [{ text: code }];
  if (!marked) return coloured(spans);
  return (
    <>
      {coloured(spans, 0, marked[0])}
      <span className="marked">{coloured(spans, ...marked)}</span>
      {coloured(spans, marked[1])}
    </>
  );
});

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={label}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}

/** A block in one of these, or in none, may hold a stack trace. */
const outputLanguages = /^(?:te?xt|plain(?:text)?|console|log|output|pytb|traceback)$/i;

export function CodeBlock({ code, language }: { code: string; language?: string }) {
  return (
    <div className="code-block">
      <pre>
        {!language || outputLanguages.test(language) ? (
          withLinks(code)
        ) : (
          <Highlighted code={code} language={language} />
        )}
      </pre>
      <CopyButton text={code} label="Copy code" />
    </div>
  );
}
