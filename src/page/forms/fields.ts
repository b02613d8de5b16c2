/** An `<input>`, `<select>` or `<textarea>`. Members that one kind lacks read as undefined, which callers allow for. */
export type FormControl = HTMLInputElement & Pick<HTMLSelectElement, 'options'>;

/** One parameter of a form's tool: a control, or the radio buttons or checkboxes that share a name. */
export interface FormField {
  name: string;
  /** The first control, which represents the group. */
  control: FormControl;
  controls: FormControl[];
  /** The options, radio buttons or checkboxes to choose from. Undefined for a free-form value. */
  choices?: (FormControl | HTMLOptionElement)[];
  isList: boolean;
}

/** The fields of a form that an agent may fill, following Chromium's rules. */
export function formFields(
  form: HTMLFormElement,
  nameOf = (control: FormControl): string => control.name,
): FormField[] {
  const groups = new Map<string, FormControl[]>();
  for (const control of form.elements as Iterable<FormControl>) {
    const name = nameOf(control);
    const isUsable =
      control.matches(':is(input,select,textarea):enabled:not([type=hidden]:not([toolparamdescription]))') &&
      !/file|submit|reset|button|image/.test(control.type);
    if (name && isUsable && !control.readOnly) groups.set(name, [...(groups.get(name) ?? []), control]);
  }
  return [...groups].flatMap(([name, controls]) => {
    const [control, another] = controls as [FormControl, FormControl?];
    const { type, options } = control;
    const isGroup = type === 'radio' || (type === 'checkbox' && another !== undefined);
    if (another && !(isGroup && controls.every((each) => each.type === type))) return [];
    const choices = isGroup ? controls : options && [...options];
    return { name, control, controls, choices, isList: choices !== undefined && /checkbox|multiple/.test(type) };
  });
}
