// Where an element is, and why a step can't use it.

/** A position in CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

/** Why a step can't use an element now. It is returned, not thrown. `detail` is text from the page. */
export interface ActionabilityError {
  notActionable:
    | 'gone'
    | 'changed'
    | 'hidden'
    | 'covered'
    | 'error-overlay'
    | 'inert'
    | 'inner-controls'
    | 'moving'
    | 'disabled'
    | 'read-only'
    | 'unfocused'
    | 'no-field'
    | 'no-toggle'
    | 'no-option'
    | 'twin-options'
    | 'format'
    | 'waiting-form'
    | 'person-only';
  detail?: string;
}
