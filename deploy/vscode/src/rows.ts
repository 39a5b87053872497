// What each view of the side bar shows, as plain text.

import { Affected, IntentAnchor, Pack } from "./command";
import { counted } from "./text";

const MAX_FILES_OF_A_LEVEL = 200;
const LEVELS = [
  [1, "Direct users"],
  [2, "Through those users"],
] as const;

export interface Row {
  label: string;
  detail?: string;
  icon?: string;
  // From the top of the repository. A click opens it.
  file?: string;
  children?: Row[];
}

export function problemRow(message: string): Row {
  return { label: message, icon: "warning" };
}

export function roleRows(pack: Pack, file: string): Row[] {
  const card = pack.role_cards.find((each) => each.file === file);
  if (!card) return [problemRow(pack.reason ?? "This file has no role card.")];
  const exports = (card.key_exports ?? []).map((label) => ({ label }));
  const dependencies = (card.critical_dependencies ?? []).map((label) => ({ label, file: label }));
  return [
    { label: card.role === "unknown" ? "No sure role" : card.role, detail: file, icon: "tag" },
    ...(card.responsibility ? [{ label: card.responsibility, icon: "info" }] : []),
    ...group("Key exports", exports),
    ...group("Depends on", dependencies),
  ];
}

export function intentRows(pack: Pack, file: string): Row[] {
  if (pack.mode === "safe") return [problemRow(pack.reason ?? "Intents are unavailable.")];
  const isHere = (intent: IntentAnchor) => intent.binds?.some((place) => fileOf(place) === file);
  const rows = [
    ...group("About this file", pack.intent_anchors.filter(isHere).map(intentRow)),
    ...group("Also in force", pack.intent_anchors.filter((each) => !isHere(each)).map(intentRow)),
    ...more(pack.omitted.intents ?? 0, "more intent", "anchors intents"),
  ];
  return rows.length ? rows : [{ label: "No intent is in force here." }];
}

export function impactRows(impact: Affected[]): Row[] {
  const rows = LEVELS.flatMap(([level, title]) => {
    const symbols = new Map<string, string[]>();
    for (const { file, symbol } of impact.filter((entry) => entry.level === level)) {
      if (!symbols.has(file)) symbols.set(file, []);
      if (symbol) symbols.get(file)?.push(symbol);
    }
    const files = [...symbols].map(([file, names]) => ({ label: file, detail: names.join(", "), file }));
    return group(title, [
      ...files.slice(0, MAX_FILES_OF_A_LEVEL),
      ...more(files.length - MAX_FILES_OF_A_LEVEL, "more file", "anchors impact --all"),
    ]);
  });
  return rows.length ? rows : [{ label: "Nothing that the index can resolve depends on it." }];
}

function intentRow(intent: IntentAnchor): Row {
  const channel = intent.channel ? ` in ${intent.channel}` : "";
  const expiry = intent.expires_at ? `, until ${new Date(intent.expires_at).toLocaleString()}` : "";
  return {
    label: [intent.tag, ...(intent.like ?? [])].join(", "),
    detail: `${intent.status} from ${intent.source.replace("_", " ")}${channel}${expiry}`,
    icon: intent.source === "chat" ? "comment-discussion" : "git-commit",
    children: intent.binds?.map((place) => ({ label: place, file: fileOf(place) })),
  };
}

function fileOf(place: string): string | undefined {
  return place.split("::")[0];
}

function group(label: string, children: Row[]): Row[] {
  return children.length ? [{ label, children }] : [];
}

function more(count: number, noun: string, command: string): Row[] {
  return count > 0 ? [{ label: counted(count, noun), detail: `see ${command}` }] : [];
}
