import { Check } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';

interface MenuItem {
  readonly label: string;
  readonly hint?: string;
  /** Makes it one of several choices. */
  readonly checked?: boolean;
  readonly disabled?: boolean;
  onSelect(): void;
}

interface MenuProps {
  /** The button's accessible name. */
  readonly label: string;
  readonly className: string;
  readonly heading?: string;
  readonly disabled?: boolean;
  readonly items: readonly MenuItem[];
  readonly children: ReactNode;
}

const GAP = 6;

/** Below the button if there is room, and always inside the window. */
function place(panel: HTMLElement, button: HTMLElement): void {
  const { top, bottom, left } = button.getBoundingClientRect();
  const fits = bottom + panel.offsetHeight + 2 * GAP < innerHeight;
  panel.style.top = `${fits ? bottom + GAP : Math.max(GAP, top - GAP - panel.offsetHeight)}px`;
  panel.style.left = `${Math.max(GAP, Math.min(left, innerWidth - panel.offsetWidth - GAP))}px`;
}

const itemsOf = (panel: HTMLElement): HTMLElement[] => [...panel.querySelectorAll<HTMLElement>('button:enabled')];

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.key === 'Tab') event.currentTarget.hidePopover();
  const items = itemsOf(event.currentTarget);
  const at = items.findIndex((item) => item.matches(':focus'));
  const to = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  items.at(to)?.focus();
}

/** A button that opens a list of actions or choices. */
export function Menu({ label, className, heading, disabled, items, children }: MenuProps): ReactElement {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!open || !panel.current || !button.current) return;
    place(panel.current, button.current);
    const all = itemsOf(panel.current);
    (all.find((item) => item.ariaChecked === 'true') ?? all[0])?.focus();
  }, [open]);
  return (
    <>
      <button
        ref={button}
        type="button"
        className={className}
        aria-label={label}
        aria-haspopup="menu"
        disabled={disabled}
        popoverTarget={id}
      >
        {children}
      </button>
      <div
        ref={panel}
        id={id}
        popover="auto"
        className="menu"
        role="menu"
        aria-label={heading ?? label}
        onToggle={({ newState }) => setOpen(newState === 'open')}
        onKeyDown={moveFocus}
      >
        {open && heading && <p aria-hidden="true">{heading}</p>}
        {open &&
          items.map(({ label: text, hint, checked, disabled: off, onSelect }, index) => (
            <button
              key={index}
              type="button"
              {...(checked === undefined ? { role: 'menuitem' } : { role: 'menuitemradio', 'aria-checked': checked })}
              disabled={off}
              onClick={() => {
                panel.current?.hidePopover();
                onSelect();
              }}
            >
              <span>
                {text}
                {hint && <small>{hint}</small>}
              </span>
              {checked && <Check />}
            </button>
          ))}
      </div>
    </>
  );
}
