/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { PAGE_VIEW_TOOLS } from '../../../check/inspection.js';
import { CallButton } from '../button.js';
import { dataUrl } from '../result.js';
import { TextBox } from '../text-box.js';
import { parseConsoleLines, parseNextOffset, resultTexts } from './answers.js';
import type { PaneKind, PaneState, PanesState } from './use-panes.js';
import { WithheldNotice } from './withheld.js';

interface PaneStateProps {
  state?: PaneState;
  hiddenBy?: string;
}

interface PaneProps extends PaneStateProps {
  pane: PaneKind;
  /** Stands beside the title. */
  extra?: ComponentChildren;
  /** Shown once there is an answer that is no error. */
  children: ComponentChildren;
}

const TITLES: Record<PaneKind, string> = { reading: 'Reading', screenshot: 'Screenshot', console: 'Console' };
/** Not every browser lets a keyboard reach a box only because it scrolls. */
const SCROLLS = { tabIndex: 0 };

/** The pane of the Page view that shows the snapshot from `webmcp_read_page`, a part at a time. */
export function ReadingPane({ readFrom, ...props }: PaneStateProps & Pick<PanesState, 'readFrom'>): VNode {
  const { offsets = [], isBusy } = props.state ?? {};
  const text = textOf(props.state);
  const next = parseNextOffset(text);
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
    <Pane pane="reading" extra={pager} {...props}>
      {/* Another part begins at its top. */}
      <TextBox key={offsets.length} text={text} />
    </Pane>
  );
}

/** The pane of the Page view that shows the tab's screenshot. */
export function ScreenshotPane(props: PaneStateProps): VNode {
  const image = props.state?.result?.content.find(({ type }) => type === 'image');
  return (
    <Pane pane="screenshot" {...props}>
      {image?.type === 'image' && <img alt="What the tab's window shows" src={dataUrl(image)} />}
    </Pane>
  );
}

/** The pane of the Page view that shows the tab's console messages. */
export function ConsolePane(props: PaneStateProps): VNode {
  const lines = parseConsoleLines(textOf(props.state));
  const counts = (['error', 'warning'] as const).map((level) => {
    const count = lines.filter((line) => line.level === level).length;
    return count > 0 && <span key={level} class={`badge ${level}`}>{`${count} ${level}${count > 1 ? 's' : ''}`}</span>;
  });
  return (
    <Pane pane="console" extra={counts} {...props}>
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

function Pane({ pane, state, hiddenBy, extra, children }: PaneProps): VNode {
  const result = state?.result;

  function body(): ComponentChildren {
    if (hiddenBy) return <WithheldNotice what="This tool" flag={hiddenBy} needs="read" />;
    if (!result) return <p class="waiting muted">Waiting for the page…</p>;
    return result.isError ? <p class="problem">{resultTexts(result)[0]}</p> : children;
  }

  return (
    <section class={`pane ${pane}`} aria-label={TITLES[pane]} aria-busy={state?.isBusy}>
      <div class="heading">
        <h3>{TITLES[pane]}</h3>
        <code class="muted">{PAGE_VIEW_TOOLS[pane]}</code>
        {extra}
      </div>
      {body()}
    </section>
  );
}

/** Empty where the tool has not answered, or has failed. */
function textOf({ result }: PaneState = {}): string {
  return result && !result.isError ? (resultTexts(result)[0] ?? '') : '';
}
