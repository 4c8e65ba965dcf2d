import { Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconDownload, IconShieldCheck } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Removed } from "../../../src/audit/retention.js";
import type { Verification } from "../../../src/audit/verify.js";
import { call, download } from "../lib/api.js";
import { amount } from "../lib/format.js";
import { useCan } from "../lib/queries.js";
import { Card, Failure, Muted, Notice, Page } from "../parts/blocks.js";
import { Keys } from "./keys.js";

export function AdminPage(): ReactNode {
  const isAdmin = useCan("administer");
  return (
    <Page title="Admin">
      {isAdmin && <Keys />}
      <div className="cards">
        <Labels />
        <Verify />
        {isAdmin && <Erase />}
      </div>
    </Page>
  );
}

function Labels(): ReactNode {
  const { mutate, error } = useMutation({
    mutationFn: (format: string) => download(`labels?format=${format}`, `labels.${format}`),
  });
  return (
    <Card title="Labelled decisions">
      <Stack gap="sm">
        <Muted>Each decision on flagged text, masked, as a row for banister eval and banister train.</Muted>
        <Group gap="xs">
          {["jsonl", "csv"].map((format) => (
            <Button
              key={format}
              variant="default"
              leftSection={<IconDownload size={16} />}
              onClick={() => mutate(format)}
            >
              {format.toUpperCase()}
            </Button>
          ))}
        </Group>
        <Failure error={error} />
      </Stack>
    </Card>
  );
}

function Verify(): ReactNode {
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: () => call<Verification>("POST", "audit/verify"),
  });
  return (
    <Card title="Audit log">
      <Stack gap="sm">
        <Muted>Finds any entry that was changed, removed or added without the store's key.</Muted>
        <Button
          variant="default"
          mr="auto"
          leftSection={<IconShieldCheck size={16} />}
          loading={isPending}
          onClick={() => mutate()}
        >
          Verify the log
        </Button>
        {data && (
          <Notice
            tone={data.ok ? "green" : "red"}
            title={data.ok ? `All ${amount(data.events)} entries are sound` : "The log is damaged"}
          >
            {data.problems.join("\n")}
          </Notice>
        )}
        <Failure error={error} />
      </Stack>
    </Card>
  );
}

function Erase(): ReactNode {
  const [user, setUser] = useState("");
  const [confirming, confirm] = useDisclosure();
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: () => call<Removed>("POST", "audit/erase", { user }),
    onSettled: confirm.close,
  });
  return (
    <Card title="Erase a user">
      <Stack gap="sm">
        <Muted>Removes their conversations, tickets and masked values. The log still verifies.</Muted>
        <Group gap="xs" align="end">
          <TextInput label="User id" flex={1} value={user} onChange={({ target }) => setUser(target.value)} />
          <Button variant="default" disabled={!user.trim()} onClick={confirm.open}>
            Erase…
          </Button>
        </Group>
        {data && (
          <Notice
            tone={data.events > 0 ? "green" : "amber"}
            title={data.events + data.conversations > 0 ? "Erased" : "Nothing is stored under that id"}
          >
            Conversations: {amount(data.conversations)}. Log entries: {amount(data.events)}.
          </Notice>
        )}
        <Failure error={error} />
      </Stack>
      <Modal opened={confirming} onClose={confirm.close} title="Erase this user?">
        <Text className="written" fz="sm" mb="md">
          Everything stored about <strong>{user}</strong> is removed. This cannot be undone.
        </Text>
        <Button color="red.9" loading={isPending} onClick={() => mutate()}>
          Erase for good
        </Button>
      </Modal>
    </Card>
  );
}
