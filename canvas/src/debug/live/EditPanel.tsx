import { Lock } from "lucide-react";
import { isInsideParent } from "../../editing/actions";
import { Inspector } from "../../inspector/Inspector";
import { cardAt, plannedFor } from "../../model/children";
import { split } from "../../model/paths";
import { planLink } from "../../studio/overlay";
import { useStudio } from "../../studio/store";
import { usePlans } from "../../studio/unfolded";
import { Empty } from "../../ui/controls";

/** The inspector, unless all that is selected lies inside a parent, where nothing can be edited. */
export function EditPanel() {
  const [selection, plans] = [useStudio((state) => state.selection), usePlans()];
  const first = selection.edge?.target ?? selection.steps[0];
  if (!first || !isInsideParent(selection)) return <Inspector />;
  const parent = split(first)[0].slice(0, -1);
  if (cardAt(plans, null, parent)?.is_graph) {
    const place = cardAt(plans, null, first)?.node?.place;
    return (
      <Empty icon={Lock} title="This graph is read-only here">
        It is your Python code{place ? `, and this node is at ${place}` : ""}. Change it in your editor, and the canvas
        follows. Breakpoints, pins and edits of the state work here.
      </Empty>
    );
  }
  const file = plannedFor(plans, parent)?.file;
  return (
    <Empty icon={Lock} title={`This is part of the plan that #${parent} runs`}>
      You can set breakpoints and pins on its steps here. Edits are made in that plan.
      {file && (
        <a className="pb-run-link" href={planLink(file)} target="_blank" rel="noreferrer">
          Edit {file}
        </a>
      )}
    </Empty>
  );
}
