import { useState } from 'react';

export const THEMES = ['System', 'Light', 'Dark'] as const;
type Theme = (typeof THEMES)[number];

const KEY = 'behalf.theme';
const stored = (): Theme => THEMES.find((theme) => theme === localStorage.getItem(KEY)) ?? 'System';

export function applyTheme(): void {
  document.documentElement.dataset.theme = stored().toLowerCase();
}

export function useTheme(): readonly [Theme, (theme: Theme) => void] {
  const [theme, setTheme] = useState(stored);
  function choose(chosen: Theme): void {
    localStorage.setItem(KEY, chosen);
    applyTheme();
    setTheme(chosen);
  }
  return [theme, choose];
}
