/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { type FieldChoice, type FormField, isFieldBlank } from './fields.js';
import type { FormInputError } from './read.js';

interface FieldListProps {
  fields: FormField[];
  problem: FormInputError | undefined;
  onChange(fields: FormField[]): void;
}

interface FieldProps extends Pick<FieldListProps, 'problem'> {
  field: FormField;
  onChange(field: FormField): void;
}

const MAX_ROWS = 12;

/** The controls of the inspector's form for a tool's input, one for each field. */
export function FieldList({ fields, problem, onChange }: FieldListProps): VNode {
  return (
    <>
      {fields.map((field, index) => (
        <FieldView
          key={field.name}
          field={field}
          problem={problem}
          onChange={(next) => onChange(fields.with(index, next))}
        />
      ))}
    </>
  );
}

function FieldView({ field, problem, onChange }: FieldProps): VNode {
  const { name, kind, schema, isRequired, choices, picked, fields } = field;
  const id = useId();
  const isAtFault = problem?.field === field;
  const enter = (entry: Partial<FormField>): void => onChange({ ...field, ...entry, blank: undefined });
  const marks = { id, 'aria-describedby': `${id}-notes`, 'aria-invalid': isAtFault };
  const caption = (
    <>
      <code>{name}</code> {isRequired && <span class="muted">required</span>}
    </>
  );
  const notes = (
    <div id={`${id}-notes`} class="field-notes">
      {isAtFault && (
        <p class="problem" role="alert">
          {problem.message}
        </p>
      )}
      {typeof schema.description === 'string' && <p class="muted">{schema.description}</p>}
    </div>
  );
  if (kind !== 'group' && kind !== 'choices') {
    return (
      <div class="field">
        <label for={id}>{caption}</label>
        {control(field, marks, enter)}
        <EmptyValueOptions field={field} onChange={onChange} />
        {notes}
      </div>
    );
  }
  const toggle = (choice: FieldChoice): void =>
    enter({ picked: choices.filter((each) => picked.includes(each) !== (each === choice)) });
  return (
    <fieldset class="fields" tabIndex={-1} {...marks}>
      <legend>{caption}</legend>
      {notes}
      <FieldList fields={fields} problem={problem} onChange={(next) => enter({ fields: next })} />
      {choices.map((choice, index) => (
        <label key={index}>
          <input type="checkbox" checked={picked.includes(choice)} onChange={() => toggle(choice)} /> {choice.label}
        </label>
      ))}
      <EmptyValueOptions field={field} onChange={onChange} />
    </fieldset>
  );
}

/**
 * Checkboxes that send `""`, `null` or the like for a blank field. They keep their space once it is filled in, so that
 * nothing moves.
 */
function EmptyValueOptions({ field, onChange }: Omit<FieldProps, 'problem'>): VNode | null {
  const { name, blanks, blank } = field;
  if (!blanks.length) return null;
  return (
    <div class={isFieldBlank(field) ? 'blanks' : 'blanks unused'}>
      {blanks.map((choice) => (
        <label key={choice.label}>
          <input
            type="checkbox"
            aria-label={`Send ${choice.label} for ${name}`}
            checked={choice === blank}
            onChange={() => onChange({ ...field, blank: choice === blank ? undefined : choice })}
          />
          Send <code>{choice.label}</code>
        </label>
      ))}
    </div>
  );
}

function control(field: FormField, marks: object, enter: (entry: Partial<FormField>) => void): VNode {
  const { kind, schema, choices, picked, text, blank } = field;
  const fallback = 'default' in schema ? `Default: ${JSON.stringify(schema.default)}` : '';
  const hint = blank?.label ?? fallback;
  if (kind === 'choice') {
    const onChange = ({ currentTarget: { selectedIndex } }: { currentTarget: HTMLSelectElement }): void =>
      enter({ picked: choices.filter((_, index) => index === selectedIndex - 1) });
    return (
      <select {...marks} value={picked[0] ? choices.indexOf(picked[0]) : ''} onChange={onChange}>
        <option value="">{hint || 'Not set'}</option>
        {choices.map(({ label }, index) => (
          <option key={index} value={index}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  const shared = {
    ...marks,
    value: text,
    spellcheck: false,
    autocomplete: 'off',
    autocapitalize: 'off' as const,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => enter({ text: currentTarget.value }),
  };
  // A browser's own number field hides what it can't read, and takes 1,5 for 15.
  if (kind === 'number') return <input {...shared} type="text" placeholder={hint || 'A number'} />;
  const placeholder = hint || (kind === 'text' ? '' : schema.type === 'array' ? 'A JSON array' : 'JSON');
  return <textarea {...shared} rows={Math.min(text.split('\n').length, MAX_ROWS)} placeholder={placeholder} />;
}
