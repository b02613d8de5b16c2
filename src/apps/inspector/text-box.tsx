/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Text in a box of limited height. Not every browser lets a keyboard reach a box only because it scrolls. */
export function TextBox({ text }: { text: string }): VNode {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const pre = box.current as HTMLPreElement;
    const observer = new ResizeObserver(() => {
      if (pre.scrollHeight > pre.clientHeight) pre.tabIndex = 0;
      else pre.removeAttribute('tabindex');
    });
    observer.observe(pre);
    return () => observer.disconnect();
  }, [text]);
  return <pre ref={box}>{text}</pre>;
}
