import { ActionIcon, Button, Group, Menu, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useDisclosure, useDocumentTitle } from "@mantine/hooks";
import {
  IconChartBar,
  IconChevronDown,
  IconInbox,
  IconKeyboard,
  IconListDetails,
  IconLogout,
  IconMessageCircle,
  IconMoon,
  IconSettings,
  IconSun,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { DeskSession } from "../../../src/server/api/session.js";
import { call } from "../lib/api.js";
import { amount } from "../lib/format.js";
import { leave, useCan, useWaiting } from "../lib/queries.js";
import { go, href } from "../lib/route.js";
import { useShortcuts } from "../lib/shortcuts.js";
import { Tag } from "../parts/tag.js";
import { Brand } from "./brand.js";
import { ShortcutHelp } from "./shortcut-help.js";

export function Bar({ session, page }: { session: DeskSession; page: string }): ReactNode {
  const { data: waiting, isError } = useWaiting();
  const [helping, help] = useDisclosure();
  const dark = useComputedColorScheme() === "dark";
  // Without `keepTransitions` the library adds a style sheet that has no nonce.
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const signOut = useMutation({ mutationFn: () => call("DELETE", "session"), onSettled: leave });
  const pages = [
    { id: "tickets", label: "Queue", icon: IconInbox },
    { id: "activity", label: "Activity", icon: IconListDetails },
    { id: "overview", label: "Overview", icon: IconChartBar },
    ...(useCan("export") ? [{ id: "admin", label: "Admin", icon: IconSettings }] : []),
    ...(session.chat ? [{ id: "chat", label: "Chat", icon: IconMessageCircle }] : []),
  ];
  const label = pages.find(({ id }) => id === page)?.label ?? "Queue";
  useDocumentTitle(`${waiting?.total ? `(${waiting.total}) ` : ""}${label} · Banister`);
  useShortcuts({ "?": help.open, 1: () => go("tickets"), 2: () => go("activity"), 3: () => go("overview") });

  return (
    <header className="bar">
      <Brand />
      <nav aria-label="Pages">
        {pages.map(({ id, label, icon: Icon }) => (
          <a key={id} href={href(id)} className={`${id}-link`} aria-current={id === page ? "page" : undefined}>
            <Icon size={17} aria-hidden />
            {label}
            {id === "tickets" && waiting && waiting.total > 0 && (
              <Tag tone={waiting.overdue > 0 ? "red" : "green"}>{amount(waiting.total)}</Tag>
            )}
          </a>
        ))}
      </nav>
      <Group gap={4} wrap="nowrap">
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          visibleFrom="sm"
          aria-label="Keyboard shortcuts"
          onClick={help.open}
        >
          <IconKeyboard size={19} />
        </ActionIcon>
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          aria-label={dark ? "Use light colours" : "Use dark colours"}
          onClick={toggleColorScheme}
        >
          {dark ? <IconSun size={19} /> : <IconMoon size={19} />}
        </ActionIcon>
        <Menu position="bottom-end">
          <Menu.Target>
            <Button variant="default" size="xs" maw={160} rightSection={<IconChevronDown size={14} />}>
              {session.name}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Label>Role: {session.role}</Menu.Label>
            <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut.mutate()}>
              Sign out
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
      {isError && (
        <div className="offline" role="alert">
          The desk cannot reach its server, so what you see may be out of date. It keeps trying.
        </div>
      )}
      <ShortcutHelp opened={helping} onClose={help.close} />
    </header>
  );
}
