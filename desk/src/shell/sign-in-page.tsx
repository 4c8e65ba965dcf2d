import { Button, Center, Code, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { ApiError } from "../lib/api.js";
import { Brand } from "./brand.js";

interface SignInProps {
  onKey(key: string): void;
  busy: boolean;
  error: Error | null;
}

export function SignInPage({ onKey, busy, error }: SignInProps): ReactNode {
  const [key, setKey] = useState("");
  useDocumentTitle("Sign in · Banister");
  const wrong = error instanceof ApiError && error.status === 401;
  return (
    <Center component="main" mih="100dvh" p="md">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onKey(key);
        }}
      >
        <Stack className="card" p="xl" maw={400}>
          <Brand />
          <Title order={1}>Sign in to the review desk</Title>
          <TextInput
            type="password"
            label="Your key"
            autoComplete="current-password"
            autoFocus
            required
            withAsterisk={false}
            value={key}
            onChange={({ target }) => setKey(target.value)}
            error={wrong ? "That key is wrong, or was revoked." : error?.message}
            errorProps={{ role: "alert" }}
          />
          <Button type="submit" loading={busy}>
            Sign in
          </Button>
          <Text c="dimmed" fz={13}>
            Your decisions are recorded under the key's name. Ask an admin for one, or use the token that{" "}
            <Code>banister serve</Code> printed.
          </Text>
        </Stack>
      </form>
    </Center>
  );
}
