/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { JsonObject } from '../../../util/json.js';
import { FieldList } from './field-view.js';
import { createFormFiller, type FormField } from './fields.js';
import { FormInputError, migrateFields, parseJsonInput, readDraft, readFields } from './read.js';

interface SchemaFormProps {
  schema: JsonObject;
  onSubmit(input: JsonObject): void;
  /** The form's buttons. */
  children: ComponentChildren;
}

/**
 * Edits a tool's input, as a form made from its schema or as JSON. JSON is sent even if it breaks the schema, to show
 * what an agent would be told.
 */
export function SchemaForm({ schema, onSubmit, children }: SchemaFormProps): VNode {
  const schemaText = JSON.stringify(schema);
  const fill = useMemo(() => createFormFiller(JSON.parse(schemaText)), [schemaText]);
  const [draft, setDraft] = useState<FormField[] | string>([]);
  const [problem, setProblem] = useState<FormInputError>();
  const form = useRef<HTMLFormElement>(null);
  const isJson = typeof draft === 'string';

  useLayoutEffect(() => setDraft((last) => (typeof last === 'string' ? last : migrateFields(last, fill))), [fill]);
  useLayoutEffect(() => {
    const control = form.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    control?.focus();
    control?.closest('.field')?.scrollIntoView({ block: 'nearest' });
  }, [problem]);

  function withInput(read: (fields: FormField[]) => JsonObject, use: (input: JsonObject) => void): void {
    try {
      use(isJson ? parseJsonInput(draft) : read(draft));
      setProblem(undefined);
    } catch (cause) {
      if (!(cause instanceof FormInputError)) throw cause;
      setProblem(cause);
    }
  }

  function submit(event: Event): void {
    event.preventDefault();
    withInput((fields) => readFields(fields, true), onSubmit);
  }

  function switchView(): void {
    withInput(readDraft, (input) => setDraft(isJson ? fill(input) : JSON.stringify(input, null, 2)));
  }

  function editJson(text: string): void {
    setDraft(text);
    setProblem(undefined);
  }

  const onKeyDown = (event: KeyboardEvent): unknown =>
    event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit(event);

  return (
    <form ref={form} class="trial" noValidate onSubmit={submit} onKeyDown={onKeyDown}>
      {isJson ? (
        <div class="field">
          <textarea
            aria-label="Input as JSON"
            aria-invalid={Boolean(problem)}
            rows={8}
            spellcheck={false}
            value={draft}
            onInput={({ currentTarget }) => editJson(currentTarget.value)}
          />
          {problem && (
            <p class="problem" role="alert">
              {problem.message}
            </p>
          )}
        </div>
      ) : (
        <div class="fields">
          <FieldList fields={draft} problem={problem} onChange={setDraft} />
          {!draft.length && <p class="muted">This tool takes no input.</p>}
        </div>
      )}
      <div class="actions">
        {children}
        <button type="button" class="quiet" onClick={switchView}>
          {isJson ? 'Back to the form' : 'Edit as JSON'}
        </button>
      </div>
    </form>
  );
}
