/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { USES } from '../../../check/inspection.js';
import { CallButton } from '../button.js';
import { dataUrl } from '../result.js';
import { TextBox } from '../text-box.js';
import { linesOfConsole, nextOffsetIn, textsOf } from './answers.js';
import type { Look, Looks, Sight } from './use-looks.js';
import { Withheld } from './withheld.js';

interface LookProps {
  look?: Look;
  hiddenBy?: string;
}

interface PaneProps extends LookProps {
  sight: Sight;
  /** Stands beside the title. */
  extra?: ComponentChildren;
  /** Shown once there is an answer that is no error. */
  children: ComponentChildren;
}

const TITLES: Record<Sight, string> = { reading: 'Reading', screenshot: 'Screenshot', console: 'Console' };
/** Not every browser lets a keyboard reach a box only because it scrolls. */
const SCROLLS = { tabIndex: 0 };

export function ReadingPane({ readFrom, ...props }: LookProps & Pick<Looks, 'readFrom'>): VNode {
  const { offsets = [], isBusy } = props.look ?? {};
  const text = textOf(props.look);
  const next = nextOffsetIn(text);
  const pager = (offsets.length > 0 || next) && (
    <div class="actions">
      <span class="muted" role="status">
        Part {offsets.length + 1}
      </span>
      <CallButton isBusy={isBusy} run={offsets.length ? () => readFrom(offsets.slice(0, -1)) : undefined}>
        Previous
      </CallButton>
      <CallButton isBusy={isBusy} run={next ? () => readFrom([...offsets, next]) : undefined}>
        Next
      </CallButton>
    </div>
  );
  return (
    <Pane sight="reading" extra={pager} {...props}>
      {/* Another part begins at its top. */}
      <TextBox key={offsets.length} text={text} />
    </Pane>
  );
}

export function ScreenshotPane(props: LookProps): VNode {
  const image = props.look?.result?.content.find(({ type }) => type === 'image');
  return (
    <Pane sight="screenshot" {...props}>
      {image?.type === 'image' && <img alt="What the tab's window shows" src={dataUrl(image)} />}
    </Pane>
  );
}

export function ConsolePane(props: LookProps): VNode {
  const lines = linesOfConsole(textOf(props.look));
  const counts = (['error', 'warning'] as const).map((level) => {
    const count = lines.filter((line) => line.level === level).length;
    return count > 0 && <span key={level} class={`badge ${level}`}>{`${count} ${level}${count > 1 ? 's' : ''}`}</span>;
  });
  return (
    <Pane sight="console" extra={counts} {...props}>
      <ol {...SCROLLS}>
        {lines.map(({ level, text }, index) => (
          <li key={index} class={level}>
            {level && <span>{level}</span>}
            <samp>{text}</samp>
          </li>
        ))}
      </ol>
    </Pane>
  );
}

function Pane({ sight, look, hiddenBy, extra, children }: PaneProps): VNode {
  const result = look?.result;

  function body(): ComponentChildren {
    if (hiddenBy) return <Withheld what="This tool" flag={hiddenBy} needs="read" />;
    if (!result) return <p class="waiting muted">Waiting for the page…</p>;
    return result.isError ? <p class="problem">{textsOf(result)[0]}</p> : children;
  }

  return (
    <section class={`pane ${sight}`} aria-label={TITLES[sight]} aria-busy={look?.isBusy}>
      <div class="heading">
        <h3>{TITLES[sight]}</h3>
        <code class="muted">{USES[sight]}</code>
        {extra}
      </div>
      {body()}
    </section>
  );
}

/** Empty where the tool has not answered, or has failed. */
function textOf({ result }: Look = {}): string {
  return result && !result.isError ? (textsOf(result)[0] ?? '') : '';
}
