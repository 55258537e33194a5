import { Handle, type NodeProps, Position } from "@xyflow/react";
import { Brain, History, PowerOff, Repeat } from "lucide-react";
import { memo, useContext } from "react";
import { isTurn, outputLine, toolLabel } from "../agents/turns";
import { Marks } from "../evidence/Marks";
import { unmarkedEnd } from "../evidence/unmarked";
import { duration, inputLine, oneLine } from "../model/format";
import { asMapping } from "../model/json";
import { split } from "../model/paths";
import { cardTitle, type Port } from "../model/plan";
import { isActive, type StepRecord } from "../model/run";
import { Chip } from "../ui/controls";
import { Status, ToolIcon } from "../ui/icons";
import { Children } from "./Children";
import type { InputsNode, StepData, StepNode } from "./elements";
import { ExtrasContext } from "./extras";
import { portHandle, sharesRow } from "./geometry";
import "./cards.css";

const STREAM_TAIL = 160;

export const StepCard = memo(function StepCard({ id, data, isConnectable }: NodeProps<StepNode>) {
  const { badges, CardTools } = useContext(ExtrasContext);
  const { card, record, status, stale } = data;
  const isOutdated = stale && record !== null && !isActive(status);
  return (
    <div
      className="pb-card"
      data-step={id}
      data-open={data.well > 0}
      data-group={card.is_group}
      data-status={status}
      data-added={Boolean(record?.added)}
      data-off={Boolean(card.disabled)}
      data-outdated={isOutdated}
    >
      <div className="pb-card-edge">
        {badges?.map((Badge, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes
          <Badge key={index} step={id} />
        ))}
        <span className="pb-grow" />
        {record && record.lap > 1 && !isOutdated && <Chip>lap {record.lap}</Chip>}
        {data.isThinking && <Chip icon={Brain}>thinking</Chip>}
        {card.disabled ? (
          <Chip icon={PowerOff} tone={card.disabled === true ? "plain" : "warn"}>
            off
          </Chip>
        ) : isOutdated ? (
          <Chip icon={History}>out of date</Chip>
        ) : (
          status !== "pending" && <Status status={status} hold={record?.hold} />
        )}
      </div>
      <div className="pb-card-head" title={card.description || card.name}>
        <Handle
          type="target"
          id="in"
          position={Position.Left}
          isConnectable={isConnectable}
          isConnectableStart={false}
        />
        <div className="pb-card-title">{cardTitle(card)}</div>
        <div className="pb-card-caption">
          <ToolIcon tool={card.tool} origin={card.origin} />
          <span className="pb-clip">{toolLabel(card.tool)}</span>
          <b className="pb-clip pb-grow">#{card.id}</b>
          {record && !isOutdated && <span>{duration(record)}</span>}
        </div>
        <Handle type="source" id="output" position={Position.Right} isConnectable={isConnectable} title="Output" />
      </div>
      <Body {...data} record={isOutdated ? null : record} />
      {card.has_children && <Children name={id} well={data.well} isOutdated={isOutdated} />}
      {card.traits.length > 0 && (
        <div className="pb-card-traits pb-clip" data-shares-row={sharesRow(card)} title={card.traits.join(" · ")}>
          {card.traits.join(" · ")}
        </div>
      )}
      {card.ports.map((port) => (
        <PortRow key={port.id} port={port} data={data} isConnectable={isConnectable} />
      ))}
      {CardTools && data.isOwn && <CardTools step={id} />}
    </div>
  );
});

/** A card from so far away that only its status shows. */
export const StepTile = memo(function StepTile({ id, data: { card, record, stale, well } }: NodeProps<StepNode>) {
  return (
    <div
      className="pb-card pb-tile"
      title={cardTitle(card)}
      data-step={id}
      data-open={well > 0}
      data-status={record?.status ?? "pending"}
      data-outdated={stale && record !== null}
    />
  );
});

function Body({ card, record, stream, isThinking }: StepData) {
  const [kind, text] = stream
    ? [isThinking ? "thinking" : "stream", unmarkedEnd(stream, STREAM_TAIL)]
    : record?.status === "done" || (record?.hold === "after" && record.produced)
      ? ["output", outputLine(record)]
      : record?.error
        ? ["error", oneLine(record.error)]
        : [
            "arguments",
            (record && awaiting(record, card.is_group)) ||
              (isTurn(card)
                ? "The model is asked what to do next…"
                : card.summary || (card.node ? "" : "No arguments")),
          ];
  return (
    <div className="pb-card-body" data-shows={kind} title={text}>
      <span>
        {record && <Marks marks={record.marks} />}
        {text}
      </span>
    </div>
  );
}

/** What a person is to look at: a model's task, a question, or the filled-in arguments of a step that is held or waits. */
function awaiting({ calls, hold, args, tool, status }: StepRecord, isGroup?: boolean): string | null {
  const { task } = asMapping(args);
  const isAtWork = !hold && status !== "pending" && !calls[""]?.wait;
  if ((tool === "agent" || tool === "planner") && task && isAtWork) return oneLine(task);
  const wait = Object.values(calls).find((call) => call.wait)?.wait;
  if (wait?.question) return oneLine(wait.question);
  return wait?.args ? inputLine(wait.args) : hold || (status === "waiting" && !isGroup) ? inputLine(args) : null;
}

const times = (count: number) => (count === 1 ? "once" : `${count} times`);

function PortRow({ port, data, isConnectable }: { port: Port; data: StepData; isConnectable: boolean }) {
  const handle = portHandle(port.id);
  const count = data.counts?.[handle];
  return (
    <div className="pb-port" data-port={handle} data-taken={data.taken.includes(handle)}>
      {count !== undefined && <Chip tone={count ? "accent" : "warn"}>{count || "never taken"}</Chip>}
      <span className="pb-clip" title={port.label}>
        {port.label}
      </span>
      {port.repeat !== null && (
        <span className="pb-port-note" title={`Goes back, at most ${times(port.repeat)}`}>
          <Repeat />
          back, up to {port.repeat}×
        </span>
      )}
      {port.ends && <span className="pb-port-note">END</span>}
      <Handle type="source" id={handle} position={Position.Right} isConnectable={isConnectable} />
    </div>
  );
}

export const InputsCard = memo(function InputsCard({ id, data, isConnectable }: NodeProps<InputsNode>) {
  return (
    <div className="pb-card pb-inputs-card">
      <div className="pb-card-head">
        <div className="pb-card-title">Inputs</div>
      </div>
      {data.inputs.map(({ name, text }) => (
        <div key={name} className="pb-input-port" data-input={split(id)[0] + name}>
          <b className="pb-clip">#{name}</b>
          <span className="pb-clip">{text === null ? "required" : oneLine(text)}</span>
          <Handle type="source" id={name} position={Position.Right} isConnectable={isConnectable} />
        </div>
      ))}
    </div>
  );
});
