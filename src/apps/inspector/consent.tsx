/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { CallButton } from './button.js';
import { StepList, stepsOfConsentRequest } from './steps.js';
import { TextBox } from './text-box.js';
import type { ConsentSlot, ConsentSlots } from './use-consent-slots.js';

/** Sends the person's answer, and resolves to whether the server accepted it. */
type Answer = (id: string, allow: boolean) => Promise<boolean>;

export interface ConsentListProps extends ConsentSlots {
  answer: Answer;
}

/** The inspector's prompts in which the person approves or refuses an agent's calls. */
export function ConsentList({ slots, list, answer }: ConsentListProps): VNode {
  const lastWaiting = slots.findLastIndex(({ endedAt }) => endedAt === undefined);
  return (
    <div ref={list} class="questions">
      {slots.map((place, index) => (
        <ConsentPrompt key={place.request.id} {...place} hasNext={index < lastWaiting} answer={answer} />
      ))}
    </div>
  );
}

function ConsentPrompt({
  request,
  endedAt,
  hasNext,
  answer,
}: ConsentSlot & { hasNext: boolean; answer: Answer }): VNode {
  const { id, caller, tool, origin, description, input, submits, dialog } = request;
  const [said, setSaid] = useState<boolean>();
  const section = useRef<HTMLElement>(null);
  const steps = stepsOfConsentRequest(request);
  const isOver = endedAt !== undefined || said !== undefined;

  async function say(allow: boolean): Promise<void> {
    // The buttons are about to be removed, and the keyboard focus must not be lost with them.
    section.current?.focus({ preventScroll: true });
    setSaid(allow);
    if (!(await answer(id, allow))) setSaid(undefined);
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: it has no fields, and as a landmark it would need a name of its own
    <section
      ref={section}
      class={isOver ? 'consent over' : 'consent'}
      role="group"
      aria-label={`Allow ${tool}?`}
      tabIndex={-1}
    >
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
          The page asks: <q>{escapeControlCharacters(dialog)}</q>
        </p>
      )}
      {steps ? <StepList steps={steps} /> : <TextBox text={escapeControlCharacters(JSON.stringify(input, null, 2))} />}
      <div class="actions">
        {isOver ? (
          <p>
            {said === undefined ? 'No longer waiting.' : `You said ${said ? 'yes' : 'no'}.`}
            {hasNext && ' The next is below.'}
          </p>
        ) : (
          <>
            <CallButton inertWhen="new" run={() => say(false)}>
              {dialog === undefined ? 'Refuse' : 'Answer Cancel'}
            </CallButton>
            <CallButton class="primary" inertWhen="new" run={() => say(true)}>
              {dialog === undefined ? 'Allow once' : 'Answer OK'}
            </CallButton>
          </>
        )}
      </div>
    </section>
  );
}
