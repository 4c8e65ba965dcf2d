import { Button, Group, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Ticket } from "../../../src/review/ticket.js";
import { type Field, fieldsOf, fromInput, toInput, withValue } from "../lib/form-fields.js";
import { visible } from "../lib/segments.js";
import { Card, Muted } from "../parts/blocks.js";
import { Change, isSame } from "./change.js";
import { type Decision, DecisionFailure, DecisionForm } from "./decision.js";

interface EditProps {
  ticket: Ticket;
  decision: Decision;
  onCancel(): void;
}

export function EditText(props: EditProps): ReactNode {
  const { ticket, decision } = props;
  const [text, setText] = useState(ticket.text ?? "");
  const submit = (): void => decision.mutate({ verb: "approve", text });
  return (
    <EditCard
      {...props}
      title="Edit the text"
      before={ticket.text}
      after={text}
      valid={text.trim() !== ""}
      onSubmit={submit}
    >
      <Textarea
        aria-label="Text"
        rows={6}
        resize="vertical"
        autoFocus
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </EditCard>
  );
}

export function EditArguments(props: EditProps): ReactNode {
  const { ticket, decision } = props;
  const [inputs, setInputs] = useState<Record<number, string>>({});
  const rows = fieldsOf(ticket.schema, ticket.args).map((field, index) => {
    const input = inputs[index] ?? toInput(field, field.original);
    return { field, index, input, ...fromInput(field, input) };
  });
  const args = rows
    .filter(({ index, error }) => index in inputs && !error)
    .reduce<unknown>((edited, { field, value }) => withValue(edited, field.path, value), ticket.args);

  // The gate's own schema is the judge; what it found wrong is shown until the next keystroke.
  const refusalOf = ({ name }: Field): string | undefined =>
    decision.error?.problems.find(({ field }) => field === name || field.startsWith(`${name}.`))?.message;
  const first = rows.find(({ field }) => ticket.reasons.some(({ argument }) => argument === field.path[0])) ?? rows[0];
  const valid = rows.every(({ error }) => !error);
  return (
    <EditCard
      {...props}
      title={ticket.kind === "call" ? "Edit the action" : "Edit the fields"}
      before={ticket.args}
      after={args}
      valid={valid}
      onSubmit={() => decision.mutate({ verb: "approve", args })}
    >
      {rows.map(({ field, index, input, error }) => (
        <FieldInput
          key={index}
          field={field}
          value={input}
          error={error ?? refusalOf(field)}
          autoFocus={index === first?.index}
          onInput={(typed) => {
            if (decision.isError) decision.reset();
            setInputs({ ...inputs, [index]: typed });
          }}
        />
      ))}
    </EditCard>
  );
}

interface FieldProps {
  field: Field;
  value: string;
  error: string | undefined;
  autoFocus: boolean;
  onInput(value: string): void;
}

function FieldInput({ field, onInput, ...state }: FieldProps): ReactNode {
  const { kind, name, hint, required, choices, original } = field;
  const shared = {
    ...state,
    label: visible(name),
    description: hint || undefined,
    required,
    errorProps: { role: "alert" },
    onChange: ({ target }: { target: { value: string } }) => onInput(target.value),
  };
  if (kind === "number") return <TextInput {...shared} inputMode="decimal" autoComplete="off" />;
  if (kind === "choice") {
    const values = new Map(
      [original, ...choices, ...(required ? [] : [undefined])].map((each) => [toInput(field, each), each]),
    );
    const data = [...values].map(([value, each]) => ({
      value,
      label: typeof each === "string" ? each : value || "(left out)",
    }));
    return <NativeSelect {...shared} data={data} />;
  }
  // A one-line input would drop any line breaks in the value.
  const lines = state.value.split("\n").reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / 45)), 0);
  return <Textarea {...shared} rows={Math.min(lines, 10)} spellCheck={kind === "text"} />;
}

interface EditCardProps extends EditProps {
  title: string;
  before: unknown;
  after: unknown;
  valid: boolean;
  onSubmit(): void;
  children: ReactNode;
}

function EditCard({
  ticket,
  decision,
  title,
  before,
  after,
  valid,
  onSubmit,
  onCancel,
  children,
}: EditCardProps): ReactNode {
  const changed = !isSame(before, after);
  return (
    <Card title={title}>
      <DecisionForm onSubmit={onSubmit} onCancel={onCancel}>
        <Stack gap="sm">
          {children}
          <section className="origin" aria-label="Your change">
            {changed ? <Change before={before} after={after} /> : <Muted>Nothing is changed yet.</Muted>}
          </section>
          <DecisionFailure decision={decision} ticket={ticket} />
          <Group gap="xs">
            <Button type="submit" disabled={!changed || !valid} loading={decision.isPending}>
              Approve with changes
            </Button>
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
          </Group>
        </Stack>
      </DecisionForm>
    </Card>
  );
}
