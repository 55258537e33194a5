/** The question before the first run of a plan from outside. Every way to start a run leads here, by `request`. */

import type { ContactView } from "../model/generated";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { useConsent } from "./consent";
import "./consent.css";

const STEPS_NAMED = 4;

export function ConsentDialog() {
  const asked = useConsent((state) => state.asked);
  if (!asked) return null;
  const { question, answer } = asked;
  return (
    <Dialog title="Allow this plan to send data?" width={540} onClose={() => answer(false)}>
      <p>
        This plan, or a part of it, was pasted or uploaded. It can send its inputs and whatever it reads to the places
        below. You are asked once.
      </p>
      <Contacts title="It reads" contacts={question.reads} />
      <Contacts title="It sends to" contacts={question.sends} />
      {/* The dialog gives the focus to the last button, so that a key that is still held allows nothing. */}
      <div className="pb-actions">
        <Button kind="primary" onClick={({ detail: clicks }) => clicks < 2 && answer(true)}>
          Allow and run
        </Button>
        <Button onClick={() => answer(false)}>Cancel</Button>
      </div>
    </Dialog>
  );
}

function Contacts({ title, contacts }: { title: string; contacts: ContactView[] }) {
  return (
    <section className="pb-contacts" aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {contacts.map(({ what, steps }) => (
          <li key={what}>
            <span>{what}</span>
            <small>
              {steps.slice(0, STEPS_NAMED).join(", ")}
              {steps.length > STEPS_NAMED && ` and ${steps.length - STEPS_NAMED} more`}
            </small>
          </li>
        ))}
        {!contacts.length && <li>no documents, and no tools of yours</li>}
      </ul>
    </section>
  );
}
