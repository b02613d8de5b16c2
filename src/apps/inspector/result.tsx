/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Content, ToolResult } from '../../hub/content.js';
import { parseToolResultText } from '../../util/json.js';
import { TextBox } from './text-box.js';

/** Shows a tool's result or error in the inspector. */
export function ResultView({ result: { content, structuredContent, isError } }: { result: ToolResult }): VNode {
  return (
    <section class={isError ? 'result failed' : 'result'} aria-label="Result">
      <h3>{isError ? 'Error' : 'Result'}</h3>
      {content.length ? content.map(partView) : <p class="muted">The tool returned nothing.</p>}
      {structuredContent && (
        <details>
          <summary>Structured content</summary>
          <TextBox text={JSON.stringify(structuredContent, null, 2)} />
        </details>
      )}
    </section>
  );
}

/** Only data that came with the result is shown. An address stays text, so that nothing is ever fetched. */
function partView(part: Content): VNode {
  switch (part.type) {
    case 'text':
      return <TextBox text={indented(part.text)} />;
    case 'image':
      return <img alt="Returned by the tool" src={dataUrl(part)} />;
    case 'audio':
      // biome-ignore lint/a11y/useMediaCaption: a tool's sound comes without captions
      return <audio controls src={dataUrl(part)} />;
    case 'resource_link':
      return <TextBox text={`${part.name}\n${part.uri}`} />;
    case 'resource':
      return (
        <TextBox text={`${part.resource.uri}\n${'text' in part.resource ? part.resource.text : '(binary data)'}`} />
      );
  }
}

/** A `data:` URL for base64 content from a tool. The MIME type is cut at its first unsafe character. */
export function dataUrl({ mimeType, data }: { mimeType: string; data: string }): string {
  return `data:${mimeType.replace(/[^\w/+.-].*/s, '')};base64,${data}`;
}

function indented(text: string): string {
  const value = parseToolResultText(text);
  return typeof value === 'object' ? JSON.stringify(value, null, 2) : text;
}
