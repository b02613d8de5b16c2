// Form fields and comments, whose text is no part of a page's content.

/** The parts of PDF.js's untyped annotation data that are read. */
export interface Annotation {
  subtype: string;
  rect: [number, number, number, number];
  hidden?: boolean;
  contentsObj?: { str: string };
  fieldType?: string;
  fieldName?: string;
  /** A field's tooltip, which is meant for people where its name is not. */
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  password?: boolean;
  checkBox?: boolean;
  radioButton?: boolean;
  /** The `fieldValue` that checks this checkbox. `buttonValue` is the same for a radio button. */
  exportValue?: string;
  buttonValue?: string;
  options?: { exportValue: string; displayValue: string }[];
}

/** A field in the form of a snapshot's controls, without a reference since no step can reach it, or a comment. */
export function describeAnnotation(annotation: Annotation): string | undefined {
  const { subtype, hidden, contentsObj } = annotation;
  if (hidden || subtype === 'Link' || subtype === 'Popup') return undefined;
  if (subtype === 'Widget') return describeField(annotation);
  const text = contentsObj?.str.trim();
  return text && (subtype === 'FreeText' ? text : `(Comment: ${text})`);
}

function describeField(field: Annotation): string | undefined {
  const { fieldType, fieldValue, options } = field;
  const name = JSON.stringify(field.alternativeText || field.fieldName || '');
  if (field.checkBox || field.radioButton) {
    const isChecked = fieldValue && fieldValue !== 'Off' && fieldValue === (field.exportValue ?? field.buttonValue);
    return `[${field.checkBox ? 'checkbox' : 'radio'} ${name}${isChecked ? ' checked' : ''}]`;
  }
  if (fieldType === 'Sig') return `[signature ${name}]`;
  if (fieldType !== 'Tx' && fieldType !== 'Ch') return undefined;
  const value = [fieldValue ?? []]
    .flat()
    .map((each) => options?.find(({ exportValue }) => exportValue === each)?.displayValue ?? each)
    .join(', ');
  if (field.password) return `[textbox ${name} password${value && ' filled'}]`;
  return `[${fieldType === 'Tx' ? 'textbox' : 'combobox'} ${name}${value && ` value=${JSON.stringify(value)}`}]`;
}
