import { useLocalStorage, useWindowEvent } from "@mantine/hooks";

/** Speech input types letters, so single-key shortcuts can be switched off. */
export function useShortcutsSwitch(): [boolean, (on: boolean) => void] {
  const [on, setOn] = useLocalStorage({ key: "banister shortcuts", defaultValue: true });
  return [on, setOn];
}

/** Runs a handler when its key is pressed outside any form or dialog. */
export function useShortcuts(handlers: Record<string, (() => void) | undefined>): void {
  const [on] = useShortcutsSwitch();
  useWindowEvent("keydown", (event) => {
    const handler = handlers[event.key];
    const busy =
      event.target instanceof Element && event.target.closest("form, input, select, [role=dialog], [role=menu]");
    if (!on || !handler || busy || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    handler();
  });
}
