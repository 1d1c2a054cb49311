// The cards and replies of Ancient's protocol. They mirror wasm/card, which a test checks.

export type Intent =
  | "operational_awareness"
  | "coordination_awareness"
  | "topology_inspection"
  | "replay_inspection"
  | "capability_inspection"
  | "governance_inspection"
  | "workflow_state_analysis"
  | "coordination_proposal_review"
  | "constitutional_inspection"
  | "advisory_synthesis"
  | "execution_request"
  | "mutation_request"
  | "dangerous_mutation_request"
  | "unknown"
  | "pending_approvals"
  | "lich_decision"
  | "lich_syntax_help"
  | "conversational_assent";

/** The router's reading of one message. It names a path and grants nothing. */
export interface Route {
  intent: Intent;
  reason: string;
  matched_terms: string[];
  execution_authority: "none" | "governed";
  mutation_authority: "none" | "governed";
  decided_by: string;
  /** In per cent; a rule has 100. */
  confidence: number;
  /** Set only by a registered phrase that matched the whole message. */
  capability?: string;
  params?: Param[];
  also?: Intent[];
  observations?: string[];
  topic?: string;
  suggestions?: string[];
  /** Filled only by `explain`. */
  trace?: string[];
}

export interface Param {
  name: string;
  value: string;
}

/** What one installation adds to the router. It comes with the catalog. */
export interface Vocabulary {
  phrases?: Phrase[];
  execution_terms?: string[];
  mutation_terms?: string[];
  danger_terms?: string[];
  examples?: { intent: Intent; text: string }[];
  subjects?: { name: string; description: string; terms?: string[] }[];
}

export interface Phrase {
  capability: string;
  pattern: string;
  read_only?: boolean;
  slots?: { name: string; digits?: boolean; verbatim?: boolean }[];
}

export interface Reply {
  route: Route;
  executed: boolean;
  mutated: boolean;
  narration: string;
  cards: Card[];
  evidence: { core: string; policy: string; checkpoint: string };
}

/** A newer host may send other kinds. Title and text are enough to show any of them. */
export type Card = Action | Review | Queue | Refusal | Unavailable | Catalog | Timeline | Report;

export interface Header {
  kind: string;
  version: number;
  title: string;
  text: string;
  /** Set on every card while the evidence log is broken. */
  warning?: string;
}

export type State =
  "awaiting_lich" | "approved" | "executing" | "completed" | "declined" | "expired" | "unavailable" | "failed";

export type Outcome =
  "" | "observed" | "reported" | "error" | "unknown" | "cancelled" | "revoked" | "deadline" | "not_run";

export type Mode = "auto_execute" | "require_lich";

export interface Action extends Header {
  kind: "action";
  id: string;
  capability: string;
  state: State;
  outcome: Outcome;
  /** Exactly what the last step returned: pass it through `visible` before showing it. */
  result: string;
  detail?: string;
  authority_mode: Mode;
  requester: string;
  channel: string;
  objective?: string;
  /** The id of the latest review. */
  review?: string;
  steps?: StepStatus[];
  run_command?: string;
  created_at: string;
  updated_at: string;
  expires_at?: string;
  /** Higher on each later state, so replies and events merge in any order. */
  revision: number;
}

export interface StepStatus {
  summary: string;
  state: "pending" | "running" | "done" | "failed";
  reported?: string;
  observed?: string;
  progress?: string;
  percent?: number;
}

/** A surface that cannot show all of a review must withhold Approve. */
export interface Review extends Header {
  kind: "review";
  id: string;
  action: string;
  review_kind: "plan_review" | "implementation_authorization";
  state: "pending" | "approved" | "declined" | "expired" | "superseded" | "void";
  capability: string;
  requester: string;
  channel: string;
  objective: string;
  plan_hash: string;
  created_at: string;
  expires_at: string;
  on_approve: "record" | "release";
  effect: string;
  note?: string;
  changes?: Change[];
  steps_done?: number;
  steps: PlannedStep[];
  approve_command: string;
  decline_command: string;
  /** Given only to those who may decide, while they may. */
  approve_binding?: string;
  decline_binding?: string;
}

export interface PlannedStep {
  summary: string;
  capability: string;
  params?: Param[];
  facts?: Param[];
  via?: Param[];
  targets?: string[];
  diff?: string;
  undo?: string;
}

export interface Change {
  subject: string;
  was: string;
  now: string;
}

export interface Queue extends Header {
  kind: "queue";
  /** False when storage cannot be read, which is not an empty queue. */
  available: boolean;
  total: number;
  cursor?: string;
}

export interface Refusal extends Header {
  kind: "refusal";
  code: string;
}

export interface Unavailable extends Header {
  kind: "unavailable";
  requirement: string;
  missing: string;
  remediation: string;
}

export interface Catalog extends Header {
  kind: "catalog";
  capabilities: Capability[];
  plugins?: Plugin[];
  vocabulary: Vocabulary;
}

export interface Capability {
  name: string;
  description: string;
  adapter: string;
  provider?: string;
  authority_mode: Mode;
  read_only?: boolean;
  release?: boolean;
  plan_review?: boolean;
  phrases?: string[];
  /** The JSON Schema of the parameters, as JSON text. */
  schema?: string;
  missing?: string;
  remediation?: string;
}

export interface Plugin {
  name: string;
  description?: string;
  hash?: string;
  capabilities?: string[];
  grants?: { access: string; granted: boolean }[];
  problem?: string;
}

export interface Timeline extends Header {
  kind: "timeline";
  size: number;
  records: EvidenceRecord[];
  cursor?: string;
}

export interface EvidenceRecord {
  index: number;
  at: string;
  kind: string;
  subject?: string;
  summary: string;
  hash?: string;
}

export interface Report extends Header {
  kind:
    | "authority"
    | "readiness"
    | "topology"
    | "workflow"
    | "replay"
    | "capability"
    | "ontology"
    | "governance"
    | "coordination"
    | "constitution"
    | "advisory"
    | "focus"
    | "preview"
    | "observation"
    | "help"
    | "model"
    | "notice";
  summary?: string;
  sections?: Section[];
  nodes?: TopologyNode[];
  /** Messages to offer next. None of them is a decision. */
  suggestions?: string[];
}

export interface Section {
  title?: string;
  rows: Row[];
}

export interface Row {
  label?: string;
  value: string;
  tone?: "good" | "warning" | "bad";
}

export interface TopologyNode {
  name: string;
  layer: string;
  detail?: string;
  /** Absent when the component is ready. */
  problem?: string;
  uses?: string[];
}
