import { Kbd, Modal, Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { useShortcutsSwitch } from "../lib/shortcuts.js";

const SHORTCUTS = [
  ["j", "Next ticket"],
  ["k", "Previous ticket"],
  ["a", "Move to Approve; Enter confirms"],
  ["e", "Edit"],
  ["m", "Ask the customer"],
  ["r", "Reject"],
  ["Ctrl Enter", "Send the open form"],
  ["Esc", "Close the open form"],
  ["1 2 3", "Queue, activity, overview"],
  ["?", "This list"],
];

export function ShortcutHelp({ opened, onClose }: { opened: boolean; onClose(): void }): ReactNode {
  const [on, setOn] = useShortcutsSwitch();
  return (
    <Modal opened={opened} onClose={onClose} title="Keyboard shortcuts">
      <dl className="fields">
        {SHORTCUTS.map(([keys, meaning]) => (
          <div key={keys}>
            <dt>
              <Kbd>{keys}</Kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <Switch mt="lg" label="Use single-key shortcuts" checked={on} onChange={({ target }) => setOn(target.checked)} />
    </Modal>
  );
}
