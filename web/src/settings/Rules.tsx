import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { api } from "../api/clients";
import { allPages } from "../api/queries";
import { useMember } from "../app/member";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import type { Context } from "../gen/scribe/v1/context_pb";
import { Button, IconButton } from "../theme";
import { Remove, Section, Table } from "./Section";

const OPERATORS = new Map([
  ["eq", "is"],
  ["neq", "is not"],
  ["contains", "contains"],
  ["starts_with", "starts with"],
  ["ends_with", "ends with"],
]);

const DESCRIBED = ["title", "collection", "identifier", "rights", "language"];

function createRule(fields: Fields): Promise<unknown> {
  const [operators, values] = [fields.all("operator"), fields.all("value")];
  const conditions = fields.all("field").map((field, at) => ({
    field,
    operator: operators[at],
    value: values[at],
  }));
  return api.contexts.createSelectionRule({
    rule: {
      contextId: fields.id("context"),
      priority: Number(fields.text("priority")),
      conditions,
    },
  });
}

function NewRule({ contexts }: { contexts: Context[] }): ReactNode {
  const [rows, setRows] = useState([0]);
  const fieldsId = useId();
  return (
    <FormDialog title="New rule" verb="Create" submit={createRule}>
      <fieldset>
        <legend>When an item meets all of these</legend>
        {rows.map((row) => (
          <div key={row} className="condition">
            <input
              className="input"
              aria-label="Field"
              placeholder="Field"
              name="field"
              list={fieldsId}
              required
            />
            <select className="input" aria-label="Comparison" name="operator">
              {Array.from(OPERATORS, ([id, label]) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
            <input
              className="input"
              aria-label="Value"
              placeholder="Value"
              name="value"
              required
            />
            <IconButton
              icon={X}
              label="Remove the condition"
              disabled={rows.length === 1}
              onClick={() => setRows(rows.filter((other) => other !== row))}
            />
          </div>
        ))}
        <datalist id={fieldsId}>
          {DESCRIBED.map((field) => (
            <option key={field} value={field} />
          ))}
        </datalist>
        <small className="muted">
          A field is {DESCRIBED.join(", ")}, the name of any other from
          “Describe”, or a key of the metadata that a program sends.
        </small>
        <div>
          <Button
            icon={Plus}
            onClick={() => setRows([...rows, Math.max(...rows) + 1])}
          >
            Add a condition
          </Button>
        </div>
      </fieldset>
      <div className="pair">
        <Select
          label="Use the context"
          name="context"
          options={contexts.map(({ id, name }) => ({ id, label: name }))}
        />
        <Input
          label="Priority"
          hint="The highest match wins."
          name="priority"
          type="number"
          min={-(2 ** 31)}
          max={2 ** 31 - 1}
          defaultValue={0}
          required
        />
      </div>
    </FormDialog>
  );
}

export function Rules({ contexts }: { contexts: Context[] }): ReactNode {
  const { release } = useMember().rights;
  const query = useQuery({
    queryKey: ["rules"],
    queryFn: async () =>
      (await allPages(api.contexts.listSelectionRules)).flatMap(
        ({ rules }) => rules,
      ),
  });
  const add = release && {
    label: "New rule",
    dialog: <NewRule contexts={contexts} />,
  };
  return (
    <Section
      title="Rules"
      about="Rules choose a context from an item’s description, or from the metadata that a program sends with it."
      add={add}
    >
      <Loaded query={query}>
        {(rules) => (
          <Table
            columns={["When", "Context", "Priority"]}
            empty="There are no rules, so the default context is used."
          >
            {rules
              .toSorted((one, other) => other.priority - one.priority)
              .map(({ id, conditions, contextId, priority }) => (
                <tr key={id}>
                  <td>
                    {conditions.map(({ field, operator, value }, at) => (
                      <div key={at}>
                        {at > 0 && "and "}
                        <code>{field}</code> {OPERATORS.get(operator)}{" "}
                        <q>
                          <bdi>{value}</bdi>
                        </q>
                      </div>
                    ))}
                  </td>
                  <td>
                    <bdi>
                      {
                        contexts.find((context) => context.id === contextId)
                          ?.name
                      }
                    </bdi>
                  </td>
                  <td>{priority}</td>
                  <td>
                    {release && (
                      <Remove
                        verb="Delete"
                        name="this rule"
                        remove={() =>
                          api.contexts.deleteSelectionRule({ ruleId: id })
                        }
                      >
                        Items that are already here are not affected.
                      </Remove>
                    )}
                  </td>
                </tr>
              ))}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
