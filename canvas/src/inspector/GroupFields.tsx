import { Plus, Ungroup } from "lucide-react";
import { open, ungroup } from "../editing/actions";
import { useViewOf } from "../editing/frames";
import { count } from "../model/format";
import type { GroupView } from "../model/generated";
import { Button } from "../ui/controls";
import { below } from "../ui/overlays";
import { OffersContext, Section } from "./fields";
import { change } from "./model";
import { ValueField } from "./ValueField";

/** What a group has in place of arguments. */
export function GroupFields({ step, group }: { step: string; group: GroupView }) {
  const cards = useViewOf(`${step}/`)?.cards ?? [];
  return (
    <Section title="Steps" note={count(cards.length, "step")}>
      <p className="pb-hint pb-prose">
        Its steps read the names around it, and only its result leaves it. Under Flow, they can run for each #item of a
        list.
      </p>
      <OffersContext value={group.offers}>
        <ValueField
          label="Group result"
          title="What it gives"
          placeholder="The last step's output"
          hint="Type # for a step's output."
          value={group.result}
          save={(value) => change({ op: "set_step", step, key: "result", value })}
        />
      </OffersContext>
      <div className="pb-row">
        <Button
          small
          icon={Plus}
          onClick={(event) => open({ kind: "palette", under: `${step}/`, at: below(event.currentTarget) })}
        >
          Add a step inside
        </Button>
        <Button small icon={Ungroup} onClick={() => ungroup(step)}>
          Ungroup
        </Button>
      </div>
    </Section>
  );
}
