import { Button, Code, Group, Modal, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { KeyInfo } from "../../../src/server/access/api-keys.js";
import { call, get } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { visible } from "../lib/segments.js";
import { Card, Failure, Muted, Notice } from "../parts/blocks.js";
import { Tag } from "../parts/tag.js";

const ROLES = [
  { value: "reviewer", label: "Reviewer: decides tickets" },
  { value: "agent", label: "Agent: can never approve" },
  { value: "auditor", label: "Auditor: reads and exports" },
  { value: "admin", label: "Admin: everything" },
];

export function Keys(): ReactNode {
  const [draft, setDraft] = useState({ name: "", role: "reviewer" });
  const [doomed, setDoomed] = useState<KeyInfo>();
  const list = useQuery({
    queryKey: ["keys"],
    queryFn: () => get<{ keys: KeyInfo[] }>("keys"),
    refetchInterval: false,
  });
  const create = useMutation({
    mutationFn: () => call<KeyInfo & { key: string }>("POST", "keys", draft),
    onSuccess: () => {
      setDraft({ ...draft, name: "" });
      list.refetch();
    },
  });
  const revoke = useMutation({
    mutationFn: () => call("DELETE", `keys/${doomed?.id}`),
    onSettled: () => {
      setDoomed(undefined);
      list.refetch();
    },
  });
  return (
    <Card title="Keys" aside={<Muted>decisions are recorded under a key's name</Muted>}>
      <Stack gap="sm">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            create.mutate();
          }}
        >
          <Group gap="xs" align="end">
            <TextInput
              label="Name"
              flex="1 1 12rem"
              value={draft.name}
              onChange={({ target }) => setDraft({ ...draft, name: target.value })}
            />
            <NativeSelect
              label="Role"
              flex="1 1 12rem"
              data={ROLES}
              value={draft.role}
              onChange={({ target }) => setDraft({ ...draft, role: target.value })}
            />
            <Button type="submit" disabled={!draft.name.trim()} loading={create.isPending}>
              Create key
            </Button>
          </Group>
        </form>
        {create.data && (
          <Notice tone="green" title={`Copy ${visible(create.data.name)}'s key now. It is not shown again.`}>
            <Code style={{ userSelect: "all" }}>{create.data.key}</Code>
          </Notice>
        )}
        <Failure error={create.error ?? revoke.error ?? list.error} />
        <ul className="plain-list">
          {list.data?.keys.map((key) => (
            <Group component="li" key={key.id} className="reason" gap="xs">
              <Text fz="sm" fw={600} className="written">
                {visible(key.name)}
              </Text>
              <Tag tone="grey">{key.role}</Tag>
              <Muted>
                {key.id} · {moment(key.createdAt)}
              </Muted>
              <Group ml="auto">
                {key.revokedAt === undefined ? (
                  <Button
                    size="compact-sm"
                    variant="default"
                    aria-label={`Revoke ${key.name}`}
                    onClick={() => setDoomed(key)}
                  >
                    Revoke
                  </Button>
                ) : (
                  <Tag tone="red">revoked</Tag>
                )}
              </Group>
            </Group>
          ))}
        </ul>
      </Stack>
      <Modal opened={doomed !== undefined} onClose={() => setDoomed(undefined)} title="Revoke this key?">
        <Text className="written" fz="sm" mb="md">
          <strong>{doomed?.name}</strong> is signed out, and the key never works again.
        </Text>
        <Button color="red.9" loading={revoke.isPending} onClick={() => revoke.mutate()}>
          Revoke the key
        </Button>
      </Modal>
    </Card>
  );
}
