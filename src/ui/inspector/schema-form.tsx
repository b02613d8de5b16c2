/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/tool.js';
import { portableSchema } from '../../schema/portable.js';
import { type Field, fieldsOf, readFields, readJson } from './fields.js';

interface SchemaFormProps {
  schema: JsonObject;
  onSubmit(input: JsonObject): void;
  /** The form's buttons. */
  children: ComponentChildren;
}

/** A form for the schema that agents are given, with plain JSON for whatever a form can't say. */
export function SchemaForm({ schema, onSubmit, children }: SchemaFormProps): VNode {
  const schemaText = JSON.stringify(schema);
  const portable = useMemo(() => portableSchema(JSON.parse(schemaText)), [schemaText]);
  const fields = fieldsOf(portable.schema);
  const form = useRef<HTMLFormElement>(null);
  /** Present while the input is edited as JSON. */
  const [json, setJson] = useState<string>();
  const [problem, setProblem] = useState('');

  function withInput(use: (input: JsonObject) => void): void {
    try {
      setProblem('');
      if (json === undefined) use(portable.restore(readFields(fields, new FormData(form.current ?? undefined))));
      else use(readJson(json.trim() || '{}', 'The input') as JsonObject);
    } catch (cause) {
      setProblem(messageOf(cause));
    }
  }

  function submit(event: Event): void {
    event.preventDefault();
    withInput(onSubmit);
  }

  function toggleJson(): void {
    if (json === undefined) withInput((input) => setJson(JSON.stringify(input, null, 2)));
    else setJson(undefined);
  }

  return (
    <form ref={form} class="trial" noValidate onSubmit={submit}>
      <div key={schemaText} class="fields" hidden={json !== undefined}>
        {fields.length ? fields.map(fieldView) : <p class="muted">This tool takes no input.</p>}
      </div>
      {json !== undefined && (
        <textarea
          aria-label="Input as JSON"
          rows={8}
          spellcheck={false}
          value={json}
          onInput={({ currentTarget }) => setJson(currentTarget.value)}
        />
      )}
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      <div class="actions">
        {children}
        <button type="button" class="quiet" onClick={toggleJson}>
          {json === undefined ? 'Edit as JSON' : 'Back to the form'}
        </button>
      </div>
    </form>
  );
}

function fieldView(field: Field): VNode {
  const { name, key, kind, schema, isRequired, choices, fields } = field;
  const caption = (
    <>
      <code>{name}</code> {isRequired && <span class="muted">required</span>}
    </>
  );
  const help = typeof schema.description === 'string' && (
    <p id={`${key}-help`} class="muted">
      {schema.description}
    </p>
  );
  if (kind !== 'group' && kind !== 'choices') {
    return (
      <div key={key} class="field">
        <label for={key}>{caption}</label>
        {control(field)}
        {help}
      </div>
    );
  }
  return (
    <fieldset key={key} class="fields">
      <legend>{caption}</legend>
      {help}
      {fields.map(fieldView)}
      {choices.map(({ label }, index) => (
        <label key={label}>
          <input type="checkbox" name={key} value={index} /> {label}
        </label>
      ))}
    </fieldset>
  );
}

function control({ key, kind, schema, choices }: Field): VNode {
  const shared = { id: key, name: key, 'aria-describedby': `${key}-help` };
  const fallback = 'default' in schema ? `Default: ${JSON.stringify(schema.default)}` : '';
  if (kind === 'number') return <input {...shared} type="number" step="any" placeholder={fallback} />;
  if (kind === 'text') return <input {...shared} type="text" autocomplete="off" placeholder={fallback} />;
  if (kind === 'json') {
    const placeholder = fallback || (schema.type === 'array' ? 'A JSON array' : 'JSON');
    return <textarea {...shared} rows={2} spellcheck={false} placeholder={placeholder} />;
  }
  return (
    <select {...shared}>
      <option value="">{fallback || 'Not set'}</option>
      {choices.map(({ label }, index) => (
        <option key={label} value={index}>
          {label}
        </option>
      ))}
    </select>
  );
}
