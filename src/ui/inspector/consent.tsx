/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { printable } from '../../core/printable.js';
import type { ConsentRequest } from '../../hub/consents.js';
import { StepList, stepsOf } from './steps.js';

export interface ConsentProps {
  request: ConsentRequest;
  answer(allow: boolean): void;
}

export function ConsentPrompt({ request, answer }: ConsentProps): VNode {
  const { caller, tool, origin, description, input, submits, dialog } = request;
  const steps = stepsOf(request);
  // The second half of a double click would land on the next question, which has moved up.
  const allow = ({ detail: clicks }: MouseEvent): unknown => clicks > 1 || answer(true);
  return (
    <section class="consent" aria-label={`Allow ${tool}?`}>
      <p>
        <bdi>{caller}</bdi>{' '}
        {dialog !== undefined ? 'is calling' : submits ? 'wants to fill in and submit the form' : 'wants to call'}{' '}
        <code>{tool}</code> on <strong>{origin}</strong>
        {steps && input.page !== undefined && `, in page ${input.page}`}
      </p>
      {dialog === undefined ? (
        <p class="muted clamped">{steps ? 'It would do this in the page, as if you did it:' : description}</p>
      ) : (
        <p>
          The page asks: <q>{printable(dialog)}</q>
        </p>
      )}
      {steps ? <StepList steps={steps} /> : <pre>{printable(JSON.stringify(input, null, 2))}</pre>}
      <div class="actions">
        <button type="button" onClick={() => answer(false)}>
          {dialog === undefined ? 'Refuse' : 'Answer Cancel'}
        </button>
        <button type="button" class="primary" onClick={allow}>
          {dialog === undefined ? 'Allow once' : 'Answer OK'}
        </button>
      </div>
    </section>
  );
}
