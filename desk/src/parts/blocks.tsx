import { Center, Group, Loader, Stack, Text, Title } from "@mantine/core";
import type { TablerIcon } from "@tabler/icons-react";
import { type ReactNode, useId } from "react";
import type { Tone } from "./tag.js";

interface Titled {
  title: string;
  children?: ReactNode;
}

export function Card({ title, aside, children }: Titled & { aside?: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <Group justify="space-between" gap="xs" mb="sm">
        <Title order={2} id={id} className="written">
          {title}
        </Title>
        {aside}
      </Group>
      {children}
    </section>
  );
}

/** A whole page that scrolls under the bar. */
export function Page({ title, aside, children }: Titled & { aside?: ReactNode }): ReactNode {
  return (
    <div className="scroller">
      <Stack className="page">
        <Group justify="space-between">
          <Title order={1} className="written">
            {title}
          </Title>
          {aside}
        </Group>
        {children}
      </Stack>
    </div>
  );
}

export function Notice({ tone, title, children }: Titled & { tone: Tone }): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === "red" ? "alert" : "status"}>
      <strong>{title}</strong>
      <div className="written">{children}</div>
    </div>
  );
}

export function Failure({ error, title = "That did not work" }: { error: Error | null; title?: string }): ReactNode {
  return (
    error && (
      <Notice tone="red" title={title}>
        {error.message}
      </Notice>
    )
  );
}

/** Stands in for data that has not come. */
export function Pending({ error }: { error?: Error | null }): ReactNode {
  return (
    <Center p="xl" flex={1}>
      {error ? (
        <Failure error={error} title="Could not load this" />
      ) : (
        <Loader size="sm" role="status" aria-label="Loading" />
      )}
    </Center>
  );
}

export function Empty({ icon: Icon, title, children }: Titled & { icon: TablerIcon }): ReactNode {
  return (
    <Stack align="center" justify="center" gap={4} p="xl" flex={1} ta="center">
      <Icon size={32} stroke={1.4} color="var(--muted)" aria-hidden />
      <Text fw={600}>{title}</Text>
      <Muted>{children}</Muted>
    </Stack>
  );
}

export function Muted({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text span c="dimmed" fz={13} className="written">
      {children}
    </Text>
  );
}
