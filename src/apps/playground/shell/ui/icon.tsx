/** @jsxImportSource preact */
import type { JSX } from 'preact';

const PATHS = {
  add: 'M8 3v10M3 8h10',
  import: 'M8 10V2.5M5 5.5l3-3 3 3M3 10.5v3h10v-3',
  export: 'M8 2.5V10M5 7l3 3 3-3M3 10.5v3h10v-3',
  save: 'M3 2.5h8l2.5 2.5v8.5h-11v-11zM5 13.5v-4h6v4M5.5 2.5v3h4',
  rename: 'M2.5 13.5l.7-3 8-8 2.3 2.3-8 8zM9.7 4l2.3 2.3',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  reload: 'M13 8a5 5 0 1 1-1.6-3.7L13 5.8M13 2.5v3.3H9.7',
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  close: 'M4 4l8 8M12 4l-8 8',
};

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  showLabel?: boolean;
  disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, showLabel, ...rest }: ButtonProps): JSX.Element {
  const naming = showLabel ? {} : { class: 'quiet', title: label, 'aria-label': label };
  return (
    <button type="button" {...naming} {...rest}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={PATHS[icon]} />
      </svg>
      {showLabel && label}
    </button>
  );
}
